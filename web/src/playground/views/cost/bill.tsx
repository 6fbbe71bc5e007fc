// The monthly estimate: from three numbers, or from the index on screen.
import { call, type Job } from "../../engine.js";
import { bytes, figure, integer } from "../../format.js";
import { slice } from "../../slice.js";
import type { Current } from "../../state.js";
import { scale } from "../../workload.js";
import {
  AsTable,
  Basis,
  Card,
  Choice,
  Failure,
  Notes,
  NumberField,
  Progress,
  SizeBar,
  SizeLegend,
} from "../figures/parts.js";
import { linearAxis, Plot } from "../figures/plot.js";
import { question } from "../figures/question.js";
import { brief, money, percent, span } from "../figures/spell.js";
import { inputsOf, measure, RateFields, TrafficFields } from "../figures/traffic.js";
import { Drivers } from "./drivers.js";
import { RegionField } from "./prices.js";
import { Tiers } from "./tiers.js";
import type { Cap, Estimate, Model, Month } from "./types.js";

/** Until the user chooses, a sample gets the quick estimate, and their own index is its own subject. */
export const quick = slice(
  "quick-estimate",
  { subject: "", docCount: 20_000, dimensions: 1536, queriesPerDay: 500 },
  "shared",
);

const useEstimate = question<Estimate>("Pricing the workload");

async function quickEstimate(job: Job): Promise<Estimate> {
  const { docCount, dimensions, queriesPerDay } = quick.get();
  const body = { docCount, dimensions, queriesPerDay, shape: scale.get().shape };
  return (await call<Estimate>("POST", "/cusp/estimate/quick", body, job)).body;
}

function QuickFields() {
  const { docCount, dimensions, queriesPerDay } = quick.get();
  return (
    <>
      <NumberField label="Documents" whole value={docCount} onChange={(docCount) => quick.set({ docCount })} />
      <NumberField
        label="Vector dimensions"
        whole
        placeholder="No vectors"
        value={dimensions}
        onChange={(dimensions) => quick.set({ dimensions })}
      />
      <RateFields rate={queriesPerDay} onRate={(queriesPerDay) => quick.set({ queriesPerDay })} />
    </>
  );
}

function CapRow({ cap: { name, title, unit, used, limit, headroom, fits, documents } }: { cap: Cap }) {
  const spell = unit === "bytes" ? bytes : unit === "count" ? integer : brief;
  return (
    <li data-cap={name} data-fits={fits}>
      <span>{title}</span>
      <b>{fits ? `${Math.floor(100 * headroom)}% free` : `${integer(Math.ceil(-100 * headroom))}% over`}</b>
      <div class="gauge" aria-hidden="true">
        <span style={{ width: `${100 * Math.min(1, 1 - headroom)}%` }} />
      </div>
      <small>
        {spell(used)} of {spell(limit)}
        {documents ? `, reached at about ${brief(documents)} documents` : ""}
      </small>
    </li>
  );
}

function Day({ month: { day, activeShare, active } }: { month: Month }) {
  const hour = (value: number) => `${String(value).padStart(2, "0")}:00`;
  const x = { title: "Hour, UTC", from: 0, to: 24, ticks: [0, 6, 12, 18, 24], spell: hour };
  const y = linearAxis("CU-hours billed", 0, Math.max(...day), brief);
  const words = `The index is active ${percent(activeShare)} of the time.`;
  return (
    <Card title="A mean day" name="day">
      <div class="body">
        <Plot label={`CU-hours billed in each hour. ${words}`} x={x} y={y} height={170}>
          {(across, up) =>
            day.map((value, i) => (
              <rect
                class="column-bar"
                x={across(i) + 1}
                width={across(1) - across(0) - 2}
                y={up(value)}
                height={up(0) - up(value)}
              >
                <title>{`${hour(i)}: ${figure(value)} CU-hours`}</title>
              </rect>
            ))
          }
        </Plot>
        <p class="muted">
          {words} While it is, its {active.setBy} costs {figure(active.cu.expected)} CU (<Basis basis={active.basis} />
          ).
        </p>
        <AsTable label="CU-hours by hour" head={["Hour", "CU-hours"]} rows={day.map((v, i) => [hour(i), figure(v)])} />
      </div>
    </Card>
  );
}

function Findings({ estimate, model }: { estimate: Estimate; model?: Model }) {
  const { month, size, fits, summary, assumptions, loadUSD } = estimate;
  const verdict = <b class={fits ? "verdict" : "verdict danger"}>{fits ? "Fits Serverless" : "Does not fit"}</b>;
  return (
    <>
      <div class="column">
        <Card title="A month on Serverless" name="month" aside={verdict}>
          <div class="body">
            <p class="total">
              <data id="monthly" value={month.usd.expected}>
                {money(month.usd.expected)}
              </data>
              <span class="muted">expected, within {span(month.usd, money)}</span>
            </p>
            <ul class="findings">
              {summary.map((line) => (
                <li>{line}</li>
              ))}
            </ul>
            <Drivers bill={month} model={model} activeBasis={month.active.basis} />
            <p class="muted">
              Uploading every document once adds {money(loadUSD.expected)}, within {span(loadUSD, money)} (
              <Basis basis={model?.coefficients.documentsWritten?.basis ?? "modelled"} />
              ).
            </p>
            <Notes summary="What this assumes" lines={assumptions} />
          </div>
        </Card>
        <Tiers month={month} />
      </div>
      <div class="column">
        <Card title="Serverless limits" name="caps" aside={<Basis basis="documented" />}>
          <ul class="body">
            {month.caps.map((cap) => (
              <CapRow key={cap.name} cap={cap} />
            ))}
          </ul>
        </Card>
        <Day month={month} />
        <Card title={`Size at ${integer(estimate.documents)} documents`} name="size">
          <div class="body">
            <p>
              <b>{bytes(size.storageBytes)}</b> on disk <span class="muted">({span(size.storageRange, bytes)})</span>,
              and <b>{bytes(size.vectorIndexBytes)}</b> of vector memory.
            </p>
            <SizeBar label="Storage" causes={size.causes} scale={size.storageBytes} />
            <SizeLegend causes={size.causes} />
          </div>
        </Card>
      </div>
    </>
  );
}

export function MonthlyBill({ current, model }: { current: Current; model?: Model }) {
  const { name, sample } = current.recipe;
  const isQuick = (quick.get().subject || (sample ? "quick" : "index")) === "quick";
  const outcome = useEstimate(isQuick || name, [quick.get(), ...inputsOf(current)], (job) =>
    isQuick ? quickEstimate(job) : measure<Estimate>(current, "estimate", {}, job),
  );
  const { value, problem, fresh, busy } = outcome;
  return (
    <div class="column stack" aria-busy={busy}>
      <div class="card fields">
        <Choice
          label="Estimate from"
          value={isQuick ? "quick" : "index"}
          options={{ quick: "Three numbers", index: `The index ${name}` }}
          onChange={(subject) => quick.set({ subject })}
        />
        {isQuick ? <QuickFields /> : <TrafficFields current={current} />}
        {model && <RegionField model={model} />}
        <Failure message={problem?.message} />
      </div>
      {(outcome.cancelled || (outcome.task && !value)) && <Progress outcome={outcome} />}
      <div class="workspace" data-outdated={Boolean(value) && !fresh}>
        {value ? <Findings estimate={value} model={model} /> : busy && <p class="card empty">Pricing a month…</p>}
      </div>
    </div>
  );
}
