// The controls for the scale and traffic that a view measures with, and the request that they make.
import { useState } from "preact/hooks";
import { sendFile } from "../../build.js";
import { call, indexPath, type Job, problemOf } from "../../engine.js";
import { bodyOf, type Form, fitted, formFrom } from "../../form.js";
import { integer } from "../../format.js";
import { needsVector, withVector } from "../../rest.js";
import { numbersFor } from "../../search.js";
import { type Current, type SearchRequest, state } from "../../state.js";
import { dropped, keepWorkload, scale, shapes } from "../../workload.js";
import { FileButton } from "../controls.js";
import { recent } from "../query/records.js";
import { Choice, Failure, NumberField } from "./parts.js";

/** Returns the search on screen and the history's searches of the same index, each once. */
function searches({ recipe, schema }: Current): Form[] {
  const earlier = recent.get().entries.filter((entry) => entry?.index === recipe.name);
  const forms = [state.answer?.form ?? state.form, ...earlier.map(({ form }) => formFrom(form))].map((form) =>
    fitted(form, schema),
  );
  const identity = (form: Form) => JSON.stringify([bodyOf(form), form.mode !== "keyword" && form.vectorSource]);
  return [...new Map(forms.map((form) => [identity(form), form])).values()];
}

/** Returns the searches that can still be sent: a change may have taken away an attribute, or a vector's source. */
async function sendable(name: string, forms: Form[]): Promise<SearchRequest[] | undefined> {
  const requests: SearchRequest[] = [];
  for (const form of forms) {
    try {
      const text = JSON.stringify(bodyOf(form));
      const body = JSON.parse(withVector(text, needsVector(text) ? await numbersFor(name, form) : ""));
      await call("POST", `/cusp/explain?${new URLSearchParams({ index: name })}`, body);
      requests.push({ method: "POST", path: `${indexPath(name)}/docs/search`, body });
    } catch (error) {
      if (problemOf(error).stopped) throw error;
    }
  }
  return requests.length > 0 ? requests : undefined;
}

let checked: { current: Current; key: string; requests: ReturnType<typeof sendable> } | undefined;

function requestsOf(current: Current): ReturnType<typeof sendable> {
  const forms = searches(current);
  const key = JSON.stringify(forms);
  if (checked?.current !== current || checked.key !== key) {
    checked = { current, key, requests: sendable(current.recipe.name, forms) };
  }
  return checked.requests;
}

export function source(): "file" | "typical" | "history" {
  if (dropped.get().used && dropped.get().file) return "file";
  return scale.get().typical ? "typical" : "history";
}

const timing = () => (source() === "file" ? dropped.get().file?.timing : undefined);

/** Returns the requests to measure with. Without any, the engine makes up typical ones. */
async function workloadOf(current: Current): Promise<SearchRequest[] | undefined> {
  if (source() === "history") return requestsOf(current);
  return source() === "file" ? dropped.get().file?.requests : undefined;
}

/** Lists everything that an answer of `measure` depends on. */
export const inputsOf = (current: Current): unknown[] => [
  current,
  scale.get(),
  dropped.get(),
  source() === "history" && JSON.stringify(searches(current)),
];

/** Calls one of an index's routes with the scale and traffic on screen. */
export async function measure<T>(current: Current, route: string, members: object, job: Job): Promise<T> {
  const { docCount, shape } = scale.get();
  const queriesPerDay = timing() ? dropped.get().rate : scale.get().queriesPerDay;
  const body = { docCount, queriesPerDay, shape, workload: await workloadOf(current), ...members };
  return (await call<T>("POST", `/cusp${indexPath(current.recipe.name)}/${route}`, body, job)).body;
}

export function WorkloadButton({ label }: { label: string }) {
  const [message, setMessage] = useState("");
  const open = async ([content]: File[]) => {
    if (!content) return;
    try {
      const report = await sendFile({ name: content.name, content, reading: {} }, { inspect: "true" }, {});
      if (report.kind !== "workload") throw new Error(`${content.name} holds no requests.`);
      keepWorkload(report);
      setMessage("");
    } catch (error) {
      setMessage(problemOf(error).message);
    }
  };
  const accept = ".jsonl,.ndjson,.json,.har,.http,.csv,.txt,.gz";
  return (
    <>
      <FileButton label={label} title="JSON Lines, HAR, .http or an Azure Monitor log" accept={accept} onFiles={open} />
      <Failure message={message} />
    </>
  );
}

interface RateProps {
  rate: number;
  onRate: (queriesPerDay: number) => void;
  /** What a rate of zero stands for. Then there is no shape to choose. */
  placeholder?: string;
}

export function RateFields({ rate, onRate, placeholder }: RateProps) {
  return (
    <>
      <NumberField label="Queries a day" value={rate} onChange={onRate} placeholder={placeholder} />
      {(rate > 0 || !placeholder) && (
        <Choice
          label="Traffic shape"
          value={scale.get().shape}
          options={shapes}
          onChange={(shape) => scale.set({ shape })}
        />
      )}
    </>
  );
}

/** The size of the real index, of which the loaded documents are a sample. */
export function DocumentsField({ current, label }: { current: Current; label: string }) {
  const { documentCount } = current.statistics;
  return (
    <NumberField
      label={label}
      whole
      value={scale.get().docCount}
      placeholder={documentCount > 0 ? `${integer(documentCount)}, as loaded` : "How many?"}
      onChange={(docCount) => scale.set({ docCount })}
    />
  );
}

export function TrafficFields({ current }: { current: Current }) {
  const { file, rate } = dropped.get();
  const sources = {
    history: `Your searches (${searches(current).length})`,
    typical: "Typical searches",
    ...(file && { file: `${file.name} (${integer(file.total)})` }),
  };
  const choose = (chosen: string) => {
    dropped.set({ used: chosen === "file" });
    if (chosen !== "file") scale.set({ typical: chosen === "typical" });
  };
  return (
    <>
      <DocumentsField current={current} label="Documents" />
      {!timing() && (
        <RateFields rate={scale.get().queriesPerDay} onRate={(queriesPerDay) => scale.set({ queriesPerDay })} />
      )}
      {timing() === "recorded" && (
        <RateFields rate={rate} onRate={(rate) => dropped.set({ rate })} placeholder="As recorded" />
      )}
      <Choice label="Requests" value={source()} options={sources} onChange={choose} />
      <WorkloadButton label="Open a workload…" />
    </>
  );
}
