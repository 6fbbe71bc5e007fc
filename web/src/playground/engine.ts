// The page's one connection to the engine, which runs in a Web Worker.
import { createService, EngineStoppedError, type Models } from "../cusp.js";

/** An error as the page shows it. */
export interface Problem {
  message: string;
  /** The request parameter at fault, and an offset into its text in UTF-8 bytes. */
  place?: { parameter: string; offset: number };
  /** The place as an offset into the request's text, in UTF-16 units. */
  at?: number;
  /** The engine has to be started again. */
  stopped?: boolean;
}

/** How long work is cancelled and followed. */
export interface Job {
  signal?: AbortSignal;
  onProgress?: (progress: { done: number; total: number }) => void;
}

interface Failure {
  error?: { message: string; "@cusp.place"?: Problem["place"] };
}

/** An answer with an error status. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly place?: Problem["place"],
  ) {
    super(message);
  }
}

/** The models that run in this tab: none, until the user loads one. */
export const models: Models = {};

let service: ReturnType<typeof createService> | undefined;

const starters: (() => Promise<unknown>)[] = [];
let workerScript: Blob | undefined;
let used = false;
let prepared = false;

/** Registers work that gives each new engine what a snapshot does not hold, such as a cost profile. */
export function whenEngineStarts(starter: () => Promise<unknown>): void {
  starters.push(starter);
  if (prepared) starter().catch(reportError);
}

/** Runs the starters, once the engine has its indexes and the views have their slices. */
export async function prepareEngine(): Promise<void> {
  for (const starter of starters) await starter().catch(reportError);
  prepared = true;
}

/** Resolves once the present engine has started, or failed to. */
export const engineSettled = (): Promise<unknown> => Promise.allSettled([service]);

/** Keeps a copy of the worker's script, which a browser would ask the server for again at each start. */
export async function keepWorkerScript(): Promise<void> {
  const response = await fetch("cusp.js");
  if (response.ok) workerScript = new Blob([await response.text()], { type: "text/javascript" });
}

/** The engine's clock keeps the time of day, and can be wound forward. Only an empty engine can be given one. */
async function withOwnClock(engine: Awaited<ReturnType<typeof createService>>) {
  await engine.request("POST", "/cusp/clock", { simulate: true, running: true });
  return engine;
}

/** Starts an empty engine, in place of any that has been used. */
export async function startEngine(): Promise<void> {
  if (!service || used) {
    service?.then((old) => old.close()).catch(() => undefined);
    const workerURL = workerScript && URL.createObjectURL(workerScript);
    service = createService({ models, workerURL, images: true }).then(withOwnClock);
    used = prepared = false;
  }
  await service;
}

/** Sends a request, and throws a Refusal if the engine refuses it. */
export async function call<T>(
  method: string,
  path: string,
  body?: object | string,
  options?: Job & { headers?: Record<string, string> },
): Promise<{ status: number; headers: Record<string, string>; body: T }> {
  if (!service) throw new Error("The engine has not started.");
  used = true;
  const response = await (await service).request<T & Failure>(method, path, body, options);
  if (response.status < 400) return response;
  const error = response.body?.error;
  throw new Refusal(error?.message ?? `Status ${response.status}`, response.status, error?.["@cusp.place"]);
}

export function indexPath(name: string): string {
  return `/indexes/${encodeURIComponent(name)}`;
}

export function problemOf(error: unknown): Problem {
  return {
    message: error instanceof Error ? error.message : String(error),
    place: error instanceof Refusal ? error.place : undefined,
    stopped: error instanceof EngineStoppedError,
  };
}

/** Returns a progress handler that reports whole percentages, each once, so that the page redraws rarely. */
export function byPercent(report: (percent: number) => void): NonNullable<Job["onProgress"]> {
  let last = -1;
  return ({ done, total }) => {
    const percent = total > 0 ? Math.floor((100 * done) / total) : last;
    if (percent !== last) report(percent);
    last = percent;
  };
}
