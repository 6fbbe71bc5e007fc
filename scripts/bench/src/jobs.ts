// What is measured beside peers, and the ratios that Cusp aims for.
import type { Asked } from "./dataset.js";

export interface Target {
  /** The best peer's median over Cusp's. */
  ratio: number;
  /** Only peers that rank by BM25 count. */
  ranked?: boolean;
}

export interface Job {
  title: string;
  /** A step of making the index, or a kind of query. */
  of: "start" | "build" | "memory" | "growth" | Asked;
  targets?: Target[];
}

const keyword = [{ ratio: 4 }, { ratio: 25, ranked: true }];
const times = (ratio: number) => [{ ratio }];

const all = {
  start: { title: "Load and start in Chromium", of: "start" },
  index: { title: "Index text", of: "build", targets: times(2) },
  memory: { title: "Memory, whole page", of: "memory", targets: times(2) },
  growth: { title: "Memory over an empty index", of: "growth", targets: times(2) },
  keyword: { title: "Keyword top 10", of: "keyword", targets: keyword },
  content: { title: "Keyword top 10, no short words", of: "content", targets: keyword },
  prefix: { title: "Prefix", of: "prefix", targets: times(3) },
  fuzzy: { title: "Fuzzy", of: "fuzzy", targets: times(3) },
  facets: { title: "Filter with facets", of: "facets", targets: times(3) },
  sort: { title: "Sort", of: "sort", targets: times(3) },
  hybrid: { title: "Hybrid", of: "hybrid", targets: times(3) },
  scan: { title: "Exact vector search", of: "scan", targets: times(5) },
  build: { title: "HNSW build", of: "build", targets: times(2) },
  hnsw: { title: "HNSW query", of: "vector", targets: times(2) },
  "go-index": { title: "From Go: index text", of: "build", targets: times(4) },
  "go-keyword": { title: "From Go: keyword top 10", of: "keyword", targets: times(4) },
  "go-content": { title: "From Go: keyword top 10, no short words", of: "content", targets: times(4) },
  "native-keyword": { title: "One thread: keyword top 10", of: "keyword", targets: times(1) },
  "native-content": { title: "One thread: keyword top 10, no short words", of: "content", targets: times(1) },
  "native-build": { title: "One thread: HNSW build", of: "build" },
  "native-hnsw": { title: "One thread: HNSW query", of: "vector", targets: times(1) },
  "wazero-start": { title: "wazero: start from the compiled cache", of: "start" },
  "wazero-index": { title: "wazero: index text", of: "build" },
  "wazero-keyword": { title: "wazero: keyword top 10", of: "keyword" },
} satisfies Record<string, Job>;

export type JobName = keyof typeof all;

export const jobs: Record<JobName, Job> = all;

export const isBuilt = ({ of }: Job) => ["start", "build", "memory", "growth"].includes(of);
