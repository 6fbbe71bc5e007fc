// Builds indexes in the engine from recipes. It changes nothing on the page.
import { call, indexPath, type Job, Refusal } from "./engine.js";
import { sampleNamed } from "./sample.js";
import type { Definition } from "./schema.js";
import type { Document, Recipe, Revision, SearchRequest, SourceFile } from "./state.js";

/** What the engine made of a file. */
export interface FileReport {
  file: SourceFile;
  kind: "index" | "documents" | "workload";
  index: string;
  loaded: number;
  rejectedCount: number;
  /** The first of them. */
  rejected: { row: number; message: string }[];
  notes: string[];
  definition: Definition;
  /** The first documents, if the file was only inspected. */
  preview?: Document[];
  total: number;
  /** Of a workload. Some may carry a reading of the real service. */
  requests?: (SearchRequest & { computeUnits?: number; time?: string; perDay?: number; times?: number[] })[];
}

const batchSize = 250;

/** Hands a file to the engine, which reads every format. A refusal names the file. */
export async function sendFile(file: SourceFile, query: Record<string, string>, job: Job): Promise<FileReport> {
  const path = `/cusp/files?${new URLSearchParams({ name: file.name, ...file.reading, ...query })}`;
  try {
    return { ...(await call<Omit<FileReport, "file">>("POST", path, file.content, job)).body, file };
  } catch (error) {
    if (error instanceof Refusal && !error.message.includes(file.name))
      error.message = `${file.name}: ${error.message}`;
    throw error;
  }
}

/** The batches are sent without waiting, so that the engine indexes one while the page encodes the next. */
async function upload(name: string, documents: Document[], { signal, onProgress }: Job): Promise<void> {
  const batches: Promise<void>[] = [];
  for (let start = 0; start < documents.length; start += batchSize) {
    const value = documents.slice(start, start + batchSize);
    const sent = call("POST", `${indexPath(name)}/docs/index`, { value }, { signal });
    batches.push(sent.then(() => onProgress?.({ done: start + value.length, total: documents.length })));
  }
  // The caller may clean up after a failure, and no batch must then be on its way.
  await Promise.allSettled(batches);
  await Promise.all(batches);
}

export async function removeIndex(name: string): Promise<void> {
  try {
    await call("DELETE", indexPath(name));
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
  }
}

/** Rebuilds an index under a changed definition: all of it, or nothing. */
export async function applySuggestion(name: string, { index, edits }: Revision, job: Job): Promise<void> {
  await call("POST", `/cusp${indexPath(name)}/apply`, { index, edits }, job);
}

/** Builds the recipe's index, in place of any other of that name. */
export async function build(recipe: Recipe, job: Job): Promise<FileReport[]> {
  const { name, definition, files, snapshot, applied } = recipe;
  const reports: FileReport[] = [];
  await removeIndex(name);
  if (snapshot) {
    await call("PUT", "/cusp/snapshot", snapshot, job);
    const given = definition && (await sendFile(definition, { inspect: "true" }, job));
    if (given) await applySuggestion(name, { title: given.file.name, index: given.definition }, job);
  } else {
    const sample = recipe.sample && sampleNamed(name);
    if (definition) reports.push(await sendFile(definition, {}, job));
    else if (sample) await call("POST", "/indexes", sample.definition);
    if (sample) await upload(name, sample.documents, job);
  }
  for (const file of files) {
    const report = await sendFile(file, { index: name }, job);
    if (report.kind !== "documents") throw new Error(`${file.name} does not hold documents.`);
    reports.push(report);
  }
  for (const suggestion of applied) await applySuggestion(name, suggestion, job);
  return reports;
}

/** Builds the recipe's index. If that fails or is cancelled, puts back what the name held before. */
export async function buildOrRestore(recipe: Recipe, earlier: Recipe | undefined, job: Job): Promise<FileReport[]> {
  try {
    return await build(recipe, job);
  } catch (error) {
    await (earlier ? build(earlier, { onProgress: job.onProgress }) : removeIndex(recipe.name));
    throw error;
  }
}
