import type { Answer, Doc, Query, Setup } from "../protocol.js";

/** Vectors are typed arrays, as models give them. */
export type PageQuery = Query<Float32Array>;

/** One library behind the calls that the benchmark times. */
export interface Engine {
  build(docs: Doc[]): unknown;
  search(query: PageQuery): Answer | Promise<Answer>;
  tune?(setup: Setup): unknown;
}

export type Start = (setup: Setup) => Engine | Promise<Engine>;

export function unsupported(query: PageQuery): never {
  throw new Error(`This library has no ${query.kind} query.`);
}

export function found(docs: { id: string | number; body?: string }[]): Answer {
  return {
    ids: docs.map(({ id }) => String(id)),
    bodies: docs.reduce((sum, { body }) => sum + (body?.length ?? 0), 0),
  };
}
