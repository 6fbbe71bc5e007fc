import type { Dataset } from "../dataset.js";
import type { Method } from "../measure.js";
import type { Row } from "../report.js";
import type { Stage } from "../stage.js";

export interface Scene {
  stage: Stage;
  dataset: Dataset;
  method: Method;
}

/** One sample of a line of the table. */
export interface Outcome {
  title: string;
  value: number;
  unit?: Row["unit"];
  /** Whether the work gave what it should, or the share of its answers that did. */
  right: boolean | number;
}

export interface Bench extends Scene {
  /** Counts the rounds for which there is time. */
  rounds(): Iterable<number>;
  record(outcome: Outcome): void;
}

/** A job with no peer. It may fill several lines. */
export type Chore = (bench: Bench) => Promise<void>;

/** Returns the documents as a spreadsheet saves them. */
export function csv({ entries }: Dataset): string {
  const quoted = (text: string) => (/[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lines = entries.map(({ id, title, body, category, amount }) =>
    [id, quoted(title), quoted(body), quoted(category), amount].join(),
  );
  return ["id,title,body,category,amount", ...lines, ""].join("\r\n");
}
