// The traffic and scale that the Schema, Advice, and Scale and cost views all measure with.
import type { FileReport } from "./build.js";
import { count } from "./format.js";
import { openView } from "./navigation.js";
import { slice } from "./slice.js";
import { notify } from "./state.js";

export const shapes = {
  steady: "All day",
  office: "Office hours",
  bursts: "Four bursts a day",
  nightly: "Half an hour a night",
};

/** A count of zero documents stands for those that are loaded. */
export const scale = slice("scale", { docCount: 0, queriesPerDay: 200_000, shape: "steady", typical: false }, "shared");

export interface WorkloadFile {
  name: string;
  requests: NonNullable<FileReport["requests"]>;
  total: number;
  notes: string[];
  /** Whether every request says when it comes, so that no rate applies. Only that of a recording can be changed. */
  timing?: "own" | "recorded";
}

/** It is never saved, since a recorded request can hold a secret. A rate of zero leaves a recording as it came. */
export const dropped = slice<{ file?: WorkloadFile; used: boolean; rate: number }>(
  "workload",
  { used: false, rate: 0 },
  "memory",
);

/** Takes a file that the engine has read as a workload. */
export function keepWorkload({ file, requests = [], total, notes }: FileReport): void {
  const timed = requests.every(({ time, perDay, times }) => time || perDay || times);
  const timing = !timed ? undefined : requests.some(({ times }) => times) ? "recorded" : "own";
  dropped.set({ file: { name: file.name, requests, total, notes, timing }, used: true, rate: 0 });
}

export function announceWorkload(report: FileReport): void {
  keepWorkload(report);
  notify({
    tone: "info",
    title: `${report.file.name} is a workload of ${count(report.total, "request")}. Advice and estimates now use it.`,
    lines: report.notes,
    actions: [{ label: "See the advice", run: () => openView("advice") }],
  });
}
