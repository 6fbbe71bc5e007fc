// The command line.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { aloneJobs } from "./alone/alone.js";
import { askedRows, type CorpusName, corpora } from "./data.js";
import { jobs } from "./jobs.js";
import { type Graph, libraries } from "./protocol.js";

const jobNames = [...Object.keys(jobs), ...aloneJobs];

export const usage = `Usage: make bench BENCH="--jobs keyword,scan --docs 10000"

  --part LIST     any of browser, native, alone (all)
  --jobs LIST     any of ${jobNames.join(", ")} (all)
  --only LIST     any of ${libraries.join(", ")} (all)
  --corpus LIST   wordnet, or sotu, which is held out of tuning (both; with --jobs or --only, wordnet)
  --docs LIST     sizes (1000,10000,100000). Beside wordnet, sotu runs only at the largest that it has
  --vectors LIST  sizes of the jobs with vectors (as --docs)
  --graphs LIST   the m/efConstruction that HNSW contenders try, such as 10/100,16/200 (by size)
  --recall R      the recall@10 that they must reach (0.99)
  --queries N     keyword and vector queries; slower jobs take a part (300)
  --rounds N      builds for each contender; queries get two rounds more (3)
  --patience S    seconds after which a contender's build is not repeated; queries get half (6)
  --site DIR      where cusp.js and cusp.wasm are (build/site)
  --cpu           count CPU time, which a busy machine disturbs less than the clock; not for cli, restart and http
  --profile       also save CPU profiles of Cusp beside its peers, as .cache/bench/JOB.cpuprofile or JOB.pprof
  --prepare       only fetch, embed and build what the chosen jobs need
  --glove         only fetch the vectors of make recall

CUSP_BENCH_DATA names the folder of downloads and embeddings (.cache/bench).`;

function refuse(message: string): never {
  console.error(`${message}\n\n${usage}`);
  process.exit(2);
}

function choices<T extends string>(name: string, given: string | undefined, all: readonly T[]): T[] {
  const chosen = (given?.split(",") ?? [...all]) as T[];
  const unknown = chosen.find((item) => !all.includes(item));
  return unknown === undefined ? chosen : refuse(`--${name} has no "${unknown}".`);
}

function whole(name: string, given: string, least: number, most = Number.MAX_SAFE_INTEGER): number {
  const n = Number(given);
  if (n > most) refuse(`--${name} must be at most ${most}.`);
  return Number.isInteger(n) && n >= least ? n : refuse(`--${name} must be a whole number from ${least}.`);
}

const sizes = (name: string, given: string) =>
  given
    .split(",")
    .map((size) => whole(name, size, 100))
    .sort((a, b) => a - b);

function graph(given: string): Graph {
  const [, m, efConstruction] =
    /^(\d+)\/(\d+)$/.exec(given) ?? refuse(`--graphs has "${given}", and not one like 10/100.`);
  return { m: Number(m), efConstruction: Number(efConstruction) };
}

function parse() {
  const [text, flag] = [{ type: "string" }, { type: "boolean", default: false }] as const;
  const or = (value: string) => ({ ...text, default: value });
  const options = {
    part: text,
    jobs: text,
    only: text,
    corpus: text,
    docs: or("1000,10000,100000"),
    vectors: text,
    graphs: text,
    recall: or("0.99"),
    queries: or("300"),
    rounds: or("3"),
    patience: or("6"),
    site: or("../../build/site"),
    cpu: flag,
    profile: flag,
    prepare: flag,
    glove: flag,
    help: flag,
  };
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return refuse((error as Error).message);
  }
}

export function readOptions() {
  const values = parse();
  const recall = Number(values.recall);
  if (!(recall > 0 && recall <= 1)) refuse("--recall must be above 0 and at most 1.");
  // Picking jobs or libraries is what tuning does, so that leaves the held-out corpus alone.
  const corpus = values.corpus ?? (values.jobs || values.only ? "wordnet" : undefined);
  return {
    ...values,
    part: choices("part", values.part, ["browser", "native", "alone"]),
    jobs: choices("jobs", values.jobs, jobNames),
    only: choices("only", values.only, libraries),
    corpus: choices("corpus", corpus, Object.keys(corpora) as CorpusName[]),
    docs: sizes("docs", values.docs),
    vectors: sizes("vectors", values.vectors ?? values.docs),
    graphs: values.graphs?.split(",").map(graph),
    queries: whole("queries", values.queries, 5, askedRows),
    site: resolve(values.site),
    method: {
      rounds: whole("rounds", values.rounds, 1),
      patience: 1000 * whole("patience", values.patience, 1),
      recall,
      profile: values.profile,
    },
  };
}

export type Options = ReturnType<typeof readOptions>;
