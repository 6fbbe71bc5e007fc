// Runs one contender on its page's main thread.
import type { Answer, Bench, Doc, Library, Setup } from "../protocol.js";
import type { Engine, PageQuery, Start } from "./engine.js";

declare global {
  var bench: Bench;
}

const libraries: Partial<Record<Library, () => Promise<{ start: Start }>>> = {
  cusp: () => import("./cusp.js"),
  flexsearch: () => import("./flexsearch.js"),
  hnswlib: () => import("./hnswlib.js"),
  minisearch: () => import("./minisearch.js"),
  orama: () => import("./orama.js"),
};

let engine: Engine;
let setup: Setup;
let docs: Doc[];
let queries: PageQuery[];

async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function fetchDocs(): Promise<Doc[]> {
  const rows: Doc[] = await (await fetch("docs.json")).json();
  const { dimensions } = setup;
  if (!dimensions) return rows;
  const numbers = new Float32Array(await (await fetch("vectors.f32")).arrayBuffer());
  return rows.map((doc, i) => ({ ...doc, vector: numbers.subarray(i * dimensions, (i + 1) * dimensions) }));
}

globalThis.bench = {
  async start(chosen) {
    setup = chosen;
    const load = libraries[setup.library];
    if (!load) throw new Error(`${setup.library} does not run in a page.`);
    return timed(async () => {
      engine = await (await load()).start(setup);
    });
  },

  async load() {
    docs = await fetchDocs();
  },

  async pose(posed) {
    queries = posed.map((query) => ("vector" in query ? { ...query, vector: Float32Array.from(query.vector) } : query));
  },

  build: () =>
    timed(async () => {
      await engine.build(docs.splice(0));
      for (const query of queries.slice(0, 1)) await engine.search(query);
    }),

  async tune(tuned) {
    await engine.tune?.(tuned);
  },

  async ask(atLeast) {
    const answers: Answer[] = [];
    let elapsed = 0;
    let passes = 0;
    do {
      elapsed += await timed(async () => {
        for (const [i, query] of queries.entries()) {
          // A library that answers at once is spared the cost of awaiting.
          const answer = engine.search(query);
          answers[i] = answer instanceof Promise ? await answer : answer;
        }
      });
      passes++;
    } while (elapsed < atLeast);
    return { time: elapsed, passes, answers };
  },
};
