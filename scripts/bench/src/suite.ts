// The contenders, grouped by the index that they need.
import { definition, leastEfSearch } from "./azure.js";
import { dimensions } from "./data.js";
import type { Asked } from "./dataset.js";
import { jobs as allJobs, isBuilt, type JobName } from "./jobs.js";
import type { Fields, Graph, Library, Setup } from "./protocol.js";

export interface Contender {
  name: string;
  setup: Setup;
  jobs: JobName[];
  /** The kinds of query that it can answer, whichever jobs are chosen. */
  kinds: Asked[];
  /** The search widths to try, narrowest first, until one reaches the wanted recall. */
  widths?: number[];
}

export interface Suite {
  title: string;
  /** Those that are alone have no peer. */
  part: "browser" | "native" | "alone";
  fields: Fields;
  /** The kind of query that checks an index. */
  checkedBy: Asked;
  contenders(size: number, graphs?: Graph[]): Contender[];
}

const names: Record<Library, string> = {
  cusp: "Cusp",
  flexsearch: "FlexSearch",
  minisearch: "MiniSearch",
  orama: "Orama",
  hnswlib: "hnswlib",
  bleve: "bleve",
  tantivy: "tantivy",
  coder: "coder/hnsw",
};

function enter(library: Library, jobs: JobName[], more: Partial<Setup> = {}, note = ""): Contender {
  const setup: Setup = { library, host: "chromium", ...more };
  const name = library === "hnswlib" && setup.host === "chromium" ? "hnswlib-wasm" : names[library];
  const kinds = jobs.flatMap((job) => (isBuilt(allJobs[job]) ? [] : (allJobs[job].of as Asked)));
  return { name: note ? `${name} (${note})` : name, setup, jobs, kinds };
}

/** Completes a contender's setup with the fields of its suite. */
export function withFields(setup: Setup, fields: Fields): Setup {
  const whole = { ...setup, ...fields };
  return { ...whole, definition: definition(whole) };
}

const widths = [10, 15, 20, 30, 40, 50, 60, 70, 80, 90, 100, 120, 140, 170, 200, 250, 300, 350, 400, 500, 700, 1000];

/** Azure's sparsest and densest graphs, at its least efConstruction, and hnswlib's default. */
const sparse = { m: 4, efConstruction: 100 };
const dense = { m: 10, efConstruction: 100 };
const usual = { m: 16, efConstruction: 200 };

/** Past this size a graph takes minutes, so fewer are tried. */
const manyVectors = 20_000;

const graphsFor = (size: number) => (size > manyVectors ? [dense] : [sparse, dense, usual]);

/** Enters each library once for each graph that it allows. */
function graphContenders(graphs: Graph[], jobs: JobName[], more: Partial<Setup>): Contender[] {
  return graphs.flatMap((graph) => {
    const note = `${graph.m}/${graph.efConstruction}`;
    const cusp = { ...enter("cusp", jobs, { ...more, graph }, note), widths: widths.filter((w) => w >= leastEfSearch) };
    const peer = { ...enter("hnswlib", jobs, { ...more, graph }, note), widths };
    return graph.m <= dense.m ? [cusp, peer] : [peer];
  });
}

const built: JobName[] = ["index", "memory", "growth"];
const words: JobName[] = ["keyword", "content"];
const oneThread = { host: "native", oneThread: true, idsOnly: true } as const;
const plain = { fields: { text: "plain" }, checkedBy: "content" } as const;
const vectors = { fields: { dimensions }, checkedBy: "vector" } as const;
const cuspAndOrama = (...jobs: JobName[]) => [enter("cusp", jobs), enter("orama", jobs)];

export const suites: Suite[] = [
  {
    title: "Text in Chromium",
    part: "browser",
    ...plain,
    contenders: () => [
      enter("cusp", [...built, ...words, "prefix", "fuzzy"]),
      enter("flexsearch", [...built, ...words]),
      enter("flexsearch", [...built, "prefix"], { prefixes: true }, "forward index"),
      enter("minisearch", [...built, ...words, "prefix", "fuzzy"]),
      enter("orama", [...built, ...words, "prefix", "fuzzy"]),
    ],
  },
  {
    title: "Facets and sorting in Chromium",
    part: "browser",
    fields: { text: "catalog" },
    checkedBy: "sort",
    contenders: () => cuspAndOrama("facets", "sort"),
  },
  {
    title: "Hybrid search in Chromium",
    part: "browser",
    fields: { text: "plain", dimensions, graph: sparse },
    checkedBy: "hybrid",
    contenders: () => cuspAndOrama("hybrid"),
  },
  {
    title: "Exact vector search in Chromium",
    part: "browser",
    fields: { dimensions },
    checkedBy: "scan",
    contenders: () => cuspAndOrama("scan"),
  },
  {
    title: "HNSW in Chromium",
    part: "browser",
    ...vectors,
    contenders: (size, graphs = graphsFor(size)) => graphContenders(graphs, ["build", "hnsw"], {}),
  },
  {
    title: "From Go, on every core",
    part: "native",
    ...plain,
    contenders: () =>
      (["cusp", "bleve"] as const).map((library) =>
        enter(library, ["go-index", "go-keyword", "go-content"], { host: "native" }),
      ),
  },
  {
    title: "Native text, on one thread",
    part: "native",
    ...plain,
    contenders: () =>
      (["cusp", "tantivy"] as const).map((library) => enter(library, ["native-keyword", "native-content"], oneThread)),
  },
  {
    title: "Native HNSW, on one thread",
    part: "native",
    ...vectors,
    contenders(size, graphs = graphsFor(size)) {
      const jobs: JobName[] = ["native-build", "native-hnsw"];
      // A wider search does not raise its recall.
      const coder = { ...enter("coder", jobs, { ...oneThread, graph: dense }, "10/100"), widths: [leastEfSearch] };
      return [...graphContenders(graphs, jobs, oneThread), ...(size > manyVectors ? [] : [coder])];
    },
  },
  {
    title: "Start-up and the wazero host",
    part: "alone",
    ...plain,
    contenders: (size) => [
      enter("cusp", ["wazero-start", "wazero-index", "wazero-keyword"], { host: "wazero" }),
      // Starting takes as long whatever is indexed after it.
      ...(size > 10_000 ? [] : [enter("cusp", ["start"])]),
    ],
  },
];
