// Measures Cusp beside other search libraries and alone, prints Markdown tables, and saves the raw figures.
import { mkdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { aloneGroups, measureAlone } from "./alone/alone.js";
import { type CorpusName, corpora, entries, prepareGlove } from "./data.js";
import { Dataset } from "./dataset.js";
import { measure } from "./measure.js";
import { type Options, readOptions, usage } from "./options.js";
import { comparison, type Row, scaling } from "./report.js";
import { Stage } from "./stage.js";
import { type Suite, suites } from "./suite.js";
import { output, remembered } from "./tools.js";

/** A table of the report, and the measurements that fill it. */
interface Section {
  title: string;
  /** The longest come last, so a run that is cut short loses the least. */
  isLong?: boolean;
  table(rows: Row[]): string;
  steps: { dataset: Dataset; prepare(): Promise<void>; run(): Promise<Row[]> }[];
}

function plan(options: Options, stage: Stage): Section[] {
  const { method } = options;
  const datasetOf = remembered((corpus: CorpusName) =>
    remembered((size: number) => new Dataset(corpus, size, options.queries)),
  );

  function datasets(hasVectors: boolean, isAlone: boolean): Dataset[] {
    return options.corpus.slice(0, isAlone ? 1 : undefined).flatMap((corpus) => {
      const most = hasVectors ? corpora[corpus].embedded : entries(corpus).length;
      const sizes = [...new Set((hasVectors ? options.vectors : options.docs).map((size) => Math.min(size, most)))];
      return sizes.slice(corpus === "sotu" && options.corpus.length > 1 ? -1 : 0).map(datasetOf(corpus));
    });
  }

  function stepOf(suite: Suite, dataset: Dataset) {
    const contenders = suite
      .contenders(dataset.size, options.graphs)
      .map((contender) => ({ ...contender, jobs: contender.jobs.filter((job) => options.jobs.includes(job)) }))
      .filter(({ jobs, setup }) => jobs.length > 0 && options.only.includes(setup.library));
    async function prepare() {
      dataset.trials(suite.checkedBy);
      for (const { setup } of contenders) await (await stage.open(setup)).close();
    }
    if (contenders.length === 0) return [];
    return { dataset, prepare, run: () => measure(contenders, { stage, suite, dataset, method }) };
  }

  const beside = suites
    .filter(({ part }) => options.part.includes(part))
    .map((suite) => ({
      title: suite.title,
      isLong: suite.checkedBy === "vector",
      table: suite.part === "alone" ? scaling : comparison,
      steps: datasets(Boolean(suite.fields.dimensions), suite.part === "alone").flatMap((data) => stepOf(suite, data)),
    }));
  const alone = aloneGroups
    .filter(() => options.part.includes("alone") && options.only.includes("cusp"))
    .map(({ title, chores }) => {
      const chosen = Object.entries(chores).filter(([job]) => options.jobs.includes(job));
      const steps = (chosen.length > 0 ? datasets(false, true) : []).map((dataset) => ({
        dataset,
        prepare: async () => undefined,
        run: () => measureAlone(chosen, { stage, dataset, method }),
      }));
      return { title, table: scaling, steps };
    });
  const sections: Section[] = [...beside, ...alone].filter(({ steps }) => steps.length > 0);
  return [...sections.filter(({ isLong }) => !isLong), ...sections.filter(({ isLong }) => isLong).reverse()];
}

function fail(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

/** Graphs miss some neighbors, and the checks split words more simply than any library does. */
const leastRight = 0.95;

function judge({ title, size, contender, library, right, error, missedRecall }: Row): void {
  const where = `"${title}" at ${size.toLocaleString("en")}`;
  if (error !== undefined) fail(`${contender} failed in ${where}: ${error}`);
  // A graph that misses the recall is one of several, and its table says so.
  else if (library === "cusp" && right < leastRight && !missedRecall) {
    fail(`Only ${(100 * right).toFixed(1)}% of Cusp's answers were right in ${where}.`);
  }
}

async function report(sections: Section[], options: Options, stage: Stage): Promise<void> {
  const started = new Date();
  const stem = `${output}/results/${started.toISOString().replace(/\D/g, "").slice(0, 14)}`;
  mkdirSync(`${output}/results`, { recursive: true });
  const browser = options.part.includes("browser") ? `, Chromium ${(await stage.browser).version}` : "";
  const machine = `${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}${browser}`;
  const [texts, rows]: [string[], Row[]] = [[options.cpu ? `${machine}. CPU time.` : `${machine}.`], []];
  console.log(`${texts[0]}\n`);
  for (const { title, table, steps } of sections) {
    const [first, place] = [rows.length, texts.length];
    for (const { dataset, run } of steps.toSorted((a, b) => a.dataset.size - b.dataset.size)) {
      const minutes = ((Date.now() - started.getTime()) / 60_000).toFixed(1);
      console.error(`${minutes} min: ${title}, ${dataset.title}, ${dataset.size.toLocaleString("en")}`);
      await run().then(
        (measured) => rows.push(...measured),
        (error) => fail(`"${title}" failed: ${error}`),
      );
      // Saved at every step, so a run that is stopped keeps what it has.
      texts[place] = `### ${title}\n\n${table(rows.slice(first))}`;
      writeFileSync(`${stem}.md`, `${texts.join("\n\n")}\n`);
      writeFileSync(`${stem}.json`, JSON.stringify({ machine, options, rows }, null, 1));
    }
    console.log(`${texts[place]}\n`);
  }
  rows.forEach(judge);
  console.error(`The tables are in ${stem}.md, and every sample is in ${stem}.json`);
}

async function run(options: Options): Promise<void> {
  const stage = new Stage(options.site, options.cpu);
  try {
    const sections = plan(options, stage);
    if (sections.length === 0) fail("No job fits --part, --jobs and --only together.");
    else if (options.prepare) for (const step of sections.flatMap(({ steps }) => steps)) await step.prepare();
    else await report(sections, options, stage);
  } finally {
    await stage.close();
  }
}

const options = readOptions();
if (options.help) console.log(usage);
else if (options.glove) prepareGlove();
else await run(options);
