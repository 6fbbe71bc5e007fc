// A measured change: its figures before and after, what it breaks, and what it alters in the definition.
import { bytes, count, figure } from "../../format.js";
import { Change } from "../readouts.js";
import type { Difference } from "./definitions.js";
import { money, span } from "./spell.js";
import type { Effect, MonthFigures } from "./types.js";

const eachRequest = "CU-hours each";

const measures: [label: string, read: (figures: MonthFigures) => number, spell: (value: number) => string][] = [
  ["Storage", (f) => f.storageBytes, bytes],
  ["Vector memory", (f) => f.vectorIndexBytes, bytes],
  [eachRequest, (f) => f.computeUnits, figure],
  ["A month", (f) => f.monthlyUSD.expected, money],
];

type Sides = Pick<Effect, "before" | "after" | "recallBefore" | "recallAt10" | "brokenCount">;

export function BeforeAndAfter({
  effect: { before, after, recallBefore, recallAt10, brokenCount },
}: {
  effect: Sides;
}) {
  const measure = (label: string, was: string, is: string, value?: number, earlier?: number) => (
    <div key={label} data-same={was === is}>
      <dt>{label}</dt>
      <dd>
        <data value={value}>{is}</data> <Change before={earlier} after={value} />
        <small>{value === undefined ? "not measured" : was === is ? "no change" : `was ${was}`}</small>
      </dd>
    </div>
  );
  // The engine prices a broken request as it was, which must not read as if nothing had happened to it.
  const broken = (label: string) => (
    <div key={label} data-broken>
      <dt>{label}</dt>
      <dd>
        <data value="">Breaks</data>
        <small>{count(brokenCount, "request")}</small>
      </dd>
    </div>
  );
  const recall = (value: number | null) => value?.toFixed(2) ?? "–";
  return (
    <dl class="before-after">
      {measures.map(([label, read, spell]) =>
        label === eachRequest && brokenCount > 0
          ? broken(label)
          : measure(label, spell(read(before)), spell(read(after)), read(after), read(before)),
      )}
      {measure("Recall@10", recall(recallBefore), recall(recallAt10), recallAt10 ?? undefined)}
    </dl>
  );
}

export function Proof({ effect: { after, recallAt10, recallSample, rebuild, saving } }: { effect: Effect }) {
  return (
    <p class="muted">
      {saving} The month is modelled, within {span(after.monthlyUSD, money)}.{" "}
      {recallAt10 !== null && `Recall is measured on ${count(recallSample, "query", "queries")}. `}
      {rebuild ? "On Azure it needs a new index." : "On Azure it needs no rebuild."}
    </p>
  );
}

export function Breakage({ effect: { breaks, brokenCount, fieldsHidden } }: { effect: Effect }) {
  const messages = [...new Set(breaks.map(({ message }) => message))];
  const linesOf = (message: string) => breaks.filter((b) => b.message === message).map(({ line }) => line);
  return (
    <>
      {brokenCount > 0 && (
        <div class="caution">
          <b>It breaks {count(brokenCount, "request")}.</b>
          {messages.map((message) => (
            <p key={message}>
              Request {linesOf(message).join(", ")}: {message}
            </p>
          ))}
        </div>
      )}
      {fieldsHidden && <p class="caution">Responses would no longer hold: {fieldsHidden.join(", ")}.</p>}
    </>
  );
}

export function Differences({ rows, sides }: { rows: Difference[]; sides: [string, string] }) {
  const cell = (json: string) => <td>{json ? <code>{json}</code> : <span class="muted">none</span>}</td>;
  return (
    <table class="grid differences" aria-label="Differences">
      <thead>
        <tr>
          <th>Setting</th>
          <th>{sides[0]}</th>
          <th>{sides[1]}</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ path, before, after }) => (
          <tr key={path}>
            <th scope="row">{path}</th>
            {cell(before)}
            {cell(after)}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
