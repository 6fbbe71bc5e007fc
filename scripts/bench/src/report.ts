// Turns measurements into Markdown tables.
import { pick } from "./data.js";
import { type JobName, jobs, type Target } from "./jobs.js";
import type { Library } from "./protocol.js";

export interface Row {
  job: string;
  title: string;
  corpus: string;
  /** How many documents were indexed. */
  size: number;
  contender: string;
  library: Library;
  unit: "ms" | "bytes" | "perSecond";
  samples: number[];
  /** The mean grade of the answers, which for vectors is recall@10. */
  right: number;
  /** Of a graph: whether its widest search fell short of the wanted recall. */
  missedRecall?: boolean;
  error?: string;
}

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

function median({ samples }: Row): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return (pick(sorted, (sorted.length - 1) >> 1) + pick(sorted, sorted.length >> 1)) / 2;
}

const short = (value: number, digits = 3) => value.toLocaleString("en", { maximumSignificantDigits: digits });
const isMeasured = (row: Row) => row.error === undefined && row.samples.length > 0;
const line = (cells: string[]) => `| ${cells.join(" | ")} |`;

function amount(value: number, unit: Row["unit"]): string {
  if (unit === "bytes") return `${short(value / 1e6)} MB`;
  if (unit === "perSecond") return `${short(value)}/s`;
  if (value < 1) return `${short(value * 1000)} µs`;
  return value < 1000 ? `${short(value)} ms` : `${short(value / 1000)} s`;
}

/** Gives the median, half the range as a share of it, and the grade if it is not full or is a graph's recall. */
function figure(row: Row): string {
  if (!isMeasured(row)) return "failed";
  const spread = (Math.max(...row.samples) - Math.min(...row.samples)) / 2 / median(row);
  const parts = [
    `${amount(median(row), row.unit)} ${row.samples.length > 1 ? `±${Math.round(100 * spread)}%` : "once"}`,
  ];
  if (row.missedRecall !== undefined) parts.push(`recall ${row.right.toFixed(3)}`);
  else if (row.right < 0.9995) parts.push(`${(100 * row.right).toFixed(1)}% right`);
  return parts.join(", ");
}

const named = (row: Row) => `${row.contender} ${figure(row)}`;

/** Returns the least of the rows that reached the recall, or else the one that came nearest. */
function best(rows: Row[]): Row | undefined {
  const sorted = rows.filter(isMeasured).sort((a, b) => median(a) - median(b));
  return sorted.find((row) => !row.missedRecall) ?? sorted.sort((a, b) => b.right - a.right)[0];
}

function groups(rows: Row[], key: (row: Row) => string): Row[][] {
  return [...new Set(rows.map(key))].map((wanted) => rows.filter((row) => key(row) === wanted));
}

function compared(rows: Row[], target?: Target): string {
  const { title, corpus, size } = pick(rows, 0);
  const cusp = best(rows.filter(({ library }) => library === "cusp"));
  const peer = best(rows.filter(({ library }) => library !== "cusp" && !(target?.ranked && library === "flexsearch")));
  const ratio = cusp && peer && median(peer) / median(cusp);
  const met = ratio && target && (ratio >= target.ratio && !cusp.missedRecall ? "yes" : "**no**");
  return line([
    target?.ranked ? `${title}, against BM25` : title,
    `${corpus}, ${size.toLocaleString("en")}`,
    cusp ? named(cusp).replace(/^Cusp /, "") : "",
    peer ? named(peer) : "",
    ratio ? short(ratio) : "",
    target ? String(target.ratio) : "",
    met || "",
    (target?.ranked ? [] : rows.filter((row) => row !== cusp && row !== peer)).map(named).join("; "),
  ]);
}

/** A line for each job, corpus, size and target. The ratio is the best peer's median over Cusp's. */
export function comparison(rows: Row[]): string {
  const lines = groups(rows, ({ job }) => job).flatMap((ofJob) => {
    const sizes = groups(ofJob, ({ corpus }) => corpus).flatMap((ofCorpus) =>
      groups(ofCorpus, ({ size }) => `${size}`),
    );
    const { targets = [undefined] } = jobs[pick(ofJob, 0).job as JobName];
    return targets.flatMap((target) => sizes.map((group) => compared(group, target)));
  });
  const head = line(["Job", "Data", "Cusp", "Best peer", "Ratio", "Target", "Met", "Others"]);
  return [head, "| --- | --- | ---: | --- | ---: | ---: | --- | --- |", ...lines].join("\n");
}

/** Time may grow this much faster than the input, as caches hold less of a larger one, before it is flagged. */
const tolerance = 1.5;

function growthOf(rows: Row[]): string {
  const [before, after] = rows.filter(isMeasured).slice(-2);
  if (!before || !after) return "";
  const [input, ratio] = [after.size / before.size, median(after) / median(before)];
  const time = after.unit === "perSecond" ? 1 / ratio : ratio;
  return `${short(time, 2)}x for ${short(input, 2)}x${time > tolerance * input ? ", **faster than its input**" : ""}`;
}

/** A line for each job, with a column for each size, and how its time grew between the last two. */
export function scaling(rows: Row[]): string {
  const sizes = [...new Set(rows.map(({ size }) => size))].sort((a, b) => a - b);
  const lines = groups(rows, ({ title }) => title).map((group) => {
    const cells = sizes.map((size) =>
      group
        .filter((row) => row.size === size)
        .map(figure)
        .join(),
    );
    return line([pick(group, 0).title, ...cells, growthOf(group)]);
  });
  const head = line(["Job", ...sizes.map((size) => size.toLocaleString("en")), "Growth"]);
  return [head, line(["---", ...sizes.map(() => "---:"), "---"]), ...lines].join("\n");
}
