// Runs one suite at one size. Contenders take turns in every round, so that a slow spell of the machine falls on all.
import { pick } from "./data.js";
import type { Asked, Dataset } from "./dataset.js";
import { isBuilt, type Job, type JobName, jobs } from "./jobs.js";
import type { Answer, Setup, Trial } from "./protocol.js";
import { mean, type Row } from "./report.js";
import type { Stage } from "./stage.js";
import { type Contender, type Suite, withFields } from "./suite.js";
import type { Tab } from "./tab.js";
import { output } from "./tools.js";

export interface Method {
  /** Builds for each contender. Queries are timed in two rounds more. */
  rounds: number;
  /** Milliseconds after which a contender's build is not repeated. Queries get half as long. */
  patience: number;
  recall: number;
  /** Whether to save CPU profiles of Cusp, from runs that are not counted. */
  profile: boolean;
}

/** The least milliseconds in a timed sample of queries. */
export const sampleTime = 100;

/** Samples until two in a row gain under 5% on the best before them, which is when the compiler has finished. */
export async function warmUp(first: number, sample: () => Promise<number>): Promise<void> {
  for (let [best, level] = [first, 0]; level < 2; ) {
    const time = await sample();
    level = time < 0.95 * best ? 0 : level + 1;
    best = Math.min(best, time);
  }
}

/** A pass this long needs no warm-up. */
const longPass = 700;

/** A step that takes longer has hung. */
const longestStep = 15 * 60_000;

/** Each round starts with the next contender. */
function inTurn<T>(items: T[], round: number): T[] {
  return items.map((_, i) => pick(items, (i + round) % items.length));
}

interface Scene {
  stage: Stage;
  suite: Suite;
  dataset: Dataset;
  method: Method;
}

/** Returns the mean grade. Where documents are due, an answer without them is wrong. */
export function grade(dataset: Dataset, { text, idsOnly }: Setup, trials: Trial[], answers: Answer[]): number {
  const isWhole = ({ ids, bodies }: Answer) => !text || idsOnly || bodies === dataset.bodies(ids);
  return mean(trials.map((trial, i) => (isWhole(pick(answers, i)) ? trial.grade(pick(answers, i)) : 0)));
}

class Entrant {
  readonly rows: Row[];
  readonly #spent = new Map<JobName | "builds", number>();
  #setup: Setup;
  #tab?: Tab;
  #posed?: Trial[];
  #failed = false;

  constructor(
    readonly contender: Contender,
    readonly scene: Scene,
  ) {
    const { dataset, suite } = scene;
    this.#setup = withFields(contender.setup, suite.fields);
    this.rows = contender.jobs.map((job) => ({
      job,
      title: jobs[job].title,
      corpus: dataset.title,
      size: dataset.size,
      contender: contender.name,
      library: contender.setup.library,
      unit: jobs[job].of === "memory" || jobs[job].of === "growth" ? "bytes" : "ms",
      samples: [],
      right: 0,
    }));
  }

  get tab(): Tab {
    if (!this.#tab) throw new Error(`${this.contender.name} has no index yet.`);
    return this.#tab;
  }

  get #builtRows(): Row[] {
    return this.rows.filter((row) => isBuilt(jobOf(row)));
  }

  get isTimedWhileBuilding(): boolean {
    return this.#builtRows.length > 0;
  }

  #row(of: Job["of"]): Row | undefined {
    return this.rows.find((row) => jobOf(row).of === of);
  }

  /** Runs a step. A failure ends this contender's part, and no other's. */
  async guarded(step: () => Promise<void>): Promise<void> {
    if (this.#failed) return;
    const alarm = setTimeout(() => this.close(), longestStep);
    try {
      await step();
    } catch (error) {
      this.#failed = true;
      for (const row of this.rows) row.error = String(error);
      console.error(`${this.contender.name} failed: ${error}`);
    } finally {
      clearTimeout(alarm);
    }
  }

  async #pose(trials: Trial[]): Promise<void> {
    if (trials === this.#posed) return;
    await this.tab.call(
      "pose",
      trials.map(({ query }) => query),
    );
    this.#posed = trials;
  }

  async #attempt(trials: Trial[], atLeast: number) {
    await this.#pose(trials);
    let [time, passes] = [0, 0];
    let answers: Answer[] = [];
    // The tab goes by the clock, so on a busy machine one call may have too little CPU time.
    do {
      time += await this.scene.stage.timed(this.tab, async () => {
        const reply = await this.tab.call("ask", atLeast);
        passes += reply.passes;
        answers = reply.answers;
        return reply.time;
      });
    } while (time < 0.8 * atLeast);
    const right = grade(this.scene.dataset, this.#setup, trials, answers);
    return { time, each: time / passes / trials.length, right };
  }

  /** Replaces the tab with one that is ready to build, and returns what it took when empty. */
  async #open() {
    const { stage, dataset, suite } = this.scene;
    await this.close();
    this.#tab = await stage.open(this.#setup);
    const started = await this.tab.call("start", this.#setup);
    const empty = this.#row("growth") && (await this.tab.memory?.());
    await this.tab.call("load");
    await this.#pose(dataset.trials(suite.checkedBy).slice(0, 1));
    return { started, empty };
  }

  /** Builds the index in a fresh tab, unless there is one and no job has time left to measure that. */
  async build(): Promise<void> {
    const { stage, dataset, method } = this.scene;
    const spent = this.#spent.get("builds") ?? 0;
    if (this.#tab && (!this.isTimedWhileBuilding || spent >= method.patience)) return;
    // The first start fills the host's cache of compiled code.
    if (!this.#tab && this.#row("start")) await this.#open();
    const { started, empty = 0 } = await this.#open();
    const built = await stage.timed(this.tab, () => this.tab.call("build"));
    this.#spent.set("builds", spent + built);
    this.#row("start")?.samples.push(started);
    this.#row("build")?.samples.push(built);
    if (!this.#row("memory") && !this.#row("growth")) return;
    // Whatever a library makes on the first query of a kind is part of its index.
    for (const kind of this.contender.kinds) await this.#attempt(dataset.trials(kind).slice(0, 1), 0);
    const held = (await this.tab.memory?.()) ?? Number.NaN;
    this.#row("memory")?.samples.push(held);
    this.#row("growth")?.samples.push(held - empty);
  }

  /** Settles on the narrowest search that reaches the recall, and grades the index as built. */
  async check(): Promise<void> {
    const { dataset, suite, method } = this.scene;
    const { name, widths } = this.contender;
    const trials = dataset.trials(this.#setup.prefixes ? "prefix" : suite.checkedBy);
    let right = widths || !this.isTimedWhileBuilding ? 0 : (await this.#attempt(trials.slice(0, 50), 0)).right;
    for (const efSearch of widths ?? []) {
      await this.tab.call("tune", withFields(this.#setup, { efSearch }));
      ({ right } = await this.#attempt(trials, 0));
      const missedRecall = right < method.recall - 1e-9;
      for (const row of this.rows) Object.assign(row, { contender: name.replace(")", `/${efSearch})`), missedRecall });
      if (!missedRecall) break;
    }
    for (const row of this.#builtRows) row.right = right;
  }

  /** Takes a sample. Round 0 warms up instead, unless one pass is so long that no warm-up would show in it. */
  async ask(job: JobName, round: number): Promise<void> {
    const row = this.rows.find((row) => row.job === job);
    const spent = this.#spent.get(job) ?? 0;
    if (!row || (spent >= this.scene.method.patience / 2 && row.samples.length > 1)) return;
    const trials = this.scene.dataset.trials(jobs[job].of as Asked);
    const { time, each, right } = await this.#attempt(trials, sampleTime);
    this.#spent.set(job, spent + time);
    row.right = right;
    if (round > 0 || each * trials.length > longPass) row.samples.push(each);
    else if (this.#setup.host === "chromium")
      await warmUp(each, async () => (await this.#attempt(trials, sampleTime)).each);
  }

  async profile(): Promise<void> {
    // Queries come first, as a profiled build replaces the tuned index.
    for (const { job } of this.rows.filter((row) => !isBuilt(jobOf(row)))) {
      const trials = this.scene.dataset.trials(jobs[job as JobName].of as Asked);
      await this.#pose(trials);
      await this.tab.profile(`${output}/${job}`, () => this.tab.call("ask", 20 * sampleTime));
    }
    const built = this.#row("build");
    if (!built) return;
    await this.#open();
    await this.tab.profile(`${output}/${built.job}`, () => this.tab.call("build"));
  }

  async close(): Promise<void> {
    const tab = this.#tab;
    this.#tab = this.#posed = undefined;
    await tab?.close();
  }
}

const jobOf = (row: Row): Job => jobs[row.job as JobName];

export async function measure(contenders: Contender[], scene: Scene): Promise<Row[]> {
  const { stage, suite, dataset, method } = scene;
  stage.serve(dataset, suite.fields);
  const entrants = contenders.map((contender) => new Entrant(contender, scene));
  async function each(round: number, step: (entrant: Entrant) => Promise<void>) {
    for (const entrant of inTurn(entrants, round)) await entrant.guarded(() => step(entrant));
  }
  const untimed = entrants.filter((entrant) => !entrant.isTimedWhileBuilding);
  await Promise.all(untimed.map((entrant) => entrant.guarded(() => entrant.build())));
  for (let round = 0; round < method.rounds; round++) await each(round, (entrant) => entrant.build());
  await each(0, (entrant) => entrant.check());
  for (const job of new Set(contenders.flatMap(({ jobs }) => jobs))) {
    if (isBuilt(jobs[job])) continue;
    for (let round = 0; round <= method.rounds + 2; round++) await each(round, (entrant) => entrant.ask(job, round));
  }
  const profiled = method.profile && entrants.findLast(({ contender }) => contender.setup.library === "cusp");
  if (profiled) await profiled.guarded(() => profiled.profile());
  await Promise.all(entrants.map((entrant) => entrant.close()));
  return entrants.flatMap((entrant) => entrant.rows);
}
