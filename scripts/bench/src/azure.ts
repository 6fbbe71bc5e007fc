// The benchmark's index and queries as Azure's requests, and a client that sends them through cusp.js.
import { type Answer, batchSize, type Fields, hybridDepth, type Query, top } from "./protocol.js";

export const indexPath = "/indexes/bench";

/** Azure allows no narrower search. The width also decides how early Cusp builds a graph. */
export const leastEfSearch = 100;

export function definition({ text, dimensions, graph, efSearch = leastEfSearch }: Fields) {
  const off = { searchable: false, filterable: false, sortable: false, facetable: false };
  const fields: object[] = [{ ...off, name: "id", type: "Edm.String", key: true }];
  if (text) fields.push(...["title", "body"].map((name) => ({ ...off, name, type: "Edm.String", searchable: true })));
  if (text === "catalog") {
    fields.push({ ...off, name: "category", type: "Edm.String", facetable: true });
    fields.push({ ...off, name: "amount", type: "Edm.Int32", filterable: true, sortable: true });
  }
  if (!dimensions) return { name: "bench", fields };
  const vector = { name: "vector", type: "Collection(Edm.Single)", searchable: true, retrievable: false };
  fields.push({ ...vector, dimensions, vectorSearchProfile: "profile" });
  const algorithm = graph
    ? { kind: "hnsw", hnswParameters: { ...graph, efSearch, metric: "cosine" } }
    : { kind: "exhaustiveKnn", exhaustiveKnnParameters: { metric: "cosine" } };
  const profiles = [{ name: "profile", algorithm: "algorithm" }];
  return { name: "bench", fields, vectorSearch: { algorithms: [{ name: "algorithm", ...algorithm }], profiles } };
}

const nearest = (vector: ArrayLike<number>, k: number) => [{ kind: "vector", fields: "vector", vector, k }];

export function searchBody(query: Query<ArrayLike<number>>): object {
  switch (query.kind) {
    case "keyword":
      return { search: query.text, top };
    case "prefix":
      return { search: `${query.text}*`, top };
    case "fuzzy":
      return { search: `${query.text}~1`, queryType: "full", top };
    case "sort":
      return { search: query.text, orderby: "amount desc", top };
    case "facets":
      return { search: query.text, filter: `amount ge ${query.least}`, facets: ["category,count:100"], top };
    case "vector":
      return { vectorQueries: nearest(query.vector, top) };
    case "hybrid":
      return { search: query.text, vectorQueries: nearest(query.vector, hybridDepth), top };
  }
}

export interface Results {
  value: { id: string; body?: string; "@search.highlights"?: Record<string, string[]> }[];
  "@search.facets"?: { category: { value: string; count: number }[] };
}

export function answerOf({ value, "@search.facets": facets }: Results): Answer {
  return {
    ids: value.map((hit) => hit.id),
    bodies: value.reduce((sum, hit) => sum + (hit.body?.length ?? 0), 0),
    facets: facets && Object.fromEntries(facets.category.map(({ value, count }) => [value, count])),
  };
}

interface Service {
  request<T>(method: string, path: string, body?: unknown): Promise<{ status: number; body: T }>;
  close(): void;
}

/** A service of the built cusp.js. */
export class Client {
  private constructor(readonly service: Service) {}

  static async open(library: string, worker: boolean): Promise<Client> {
    const { createService }: { createService(options: object): Promise<Service> } = await import(library);
    return new Client(await createService({ worker }));
  }

  async send<T>(method: string, path: string, request?: unknown): Promise<T> {
    const { status, body } = await this.service.request<T>(method, path, request);
    if (status > 204) throw new Error(`${method} ${path} gave ${status}: ${JSON.stringify(body).slice(0, 500)}`);
    return body;
  }

  async write(docs: object[]): Promise<void> {
    for (let i = 0; i < docs.length; i += batchSize) {
      await this.send("POST", `${indexPath}/docs/index`, { value: docs.slice(i, i + batchSize) });
    }
  }

  search(body: object): Promise<Results> {
    return this.send("POST", `${indexPath}/docs/search`, body);
  }
}
