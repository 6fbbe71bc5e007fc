// What the driver and a contender say to each other. worker/worker.go and peers.py speak it too.

export const libraries = ["cusp", "flexsearch", "minisearch", "orama", "hnswlib", "bleve", "tantivy", "coder"] as const;

export type Library = (typeof libraries)[number];

/** A document of a corpus. Its id is its place there. */
export interface Entry {
  id: string;
  title: string;
  body: string;
  category: string;
  amount: number;
}

export type Doc = Partial<Entry> & { id: string; vector?: Float32Array };

export interface Graph {
  m: number;
  efConstruction: number;
}

/** What to index. Every contender of a suite gets the same fields. */
export interface Fields {
  /** Title and body are searchable. A catalog adds a category to facet on, and an amount to filter and sort by. */
  text?: "plain" | "catalog";
  dimensions?: number;
  /** Without it, vectors are scanned. */
  graph?: Graph;
  efSearch?: number;
  /** For a library that needs an index of another kind to match prefixes. */
  prefixes?: boolean;
}

export interface Setup extends Fields {
  library: Library;
  /** A page, a process of its own, or for Cusp also cusp.wasm in wazero or a server. */
  host: "chromium" | "native" | "wazero" | "http";
  /** Hits come without their documents. */
  idsOnly?: boolean;
  oneThread?: boolean;
  /** The fields in Azure's terms. */
  definition?: object;
  server?: { url: string; key: string };
}

export type Query<Vector = number[]> =
  | { kind: "keyword" | "prefix" | "fuzzy" | "sort"; text: string }
  | { kind: "facets"; text: string; least: number }
  /** floor is a cosine below which no query of the run has a wanted neighbor. Orama needs one. */
  | { kind: "vector"; vector: Vector; floor: number }
  | { kind: "hybrid"; text: string; vector: Vector; floor: number };

export interface Answer {
  ids: string[];
  /** The length of the hits' bodies in all, in UTF-16 units, which shows that the documents came with them. */
  bodies?: number;
  facets?: Record<string, number>;
}

/** A query, and how right an answer to it is, from 0 to 1. */
export interface Trial {
  query: Query;
  grade(answer: Answer): number;
}

/** Hits in an answer. */
export const top = 10;

/** Neighbors that the vector half of a hybrid query contributes. */
export const hybridDepth = 50;

/** Documents in one of Cusp's requests: Azure's most. */
export const batchSize = 1000;

/** What a contender does on request. Times are in milliseconds. */
export interface Bench {
  /** Loads the library, and for Cusp starts a service and creates the index. */
  start(setup: Setup): Promise<number>;
  /** Reads the documents in docs.json and vectors.f32. */
  load(): Promise<void>;
  /** Takes the queries of the next calls, so that passing them is never timed. */
  pose(queries: Query[]): Promise<void>;
  /** Indexes the documents and lets go of them. It answers one query too, so work that is put off still counts. */
  build(): Promise<number>;
  /** Takes another efSearch. */
  tune(setup: Setup): Promise<void>;
  /** Answers every query, then repeats them until some time has passed. Gives the time of all passes. */
  ask(atLeast: number): Promise<{ time: number; passes: number; answers: Answer[] }>;
}

/** What only a program in Go does. */
export interface GoBench extends Bench {
  /** Searches, or uploads single documents again, from several goroutines for some time. */
  crowd(load: { clients: number; time: number; write: boolean }): Promise<{
    perSecond: number;
    p99: number;
    answers: Answer[];
  }>;
  /** Starts a CPU profile, or with no file ends it. */
  profile(file: string): Promise<void>;
}
