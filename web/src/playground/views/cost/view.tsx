// The Scale and cost view: the monthly estimate, this tab's own meter, and the assumptions behind both.
import { call } from "../../engine.js";
import { assumptions, isChanged } from "../../model.js";
import { openView } from "../../navigation.js";
import { slice } from "../../slice.js";
import { Segments } from "../controls.js";
import { Failure } from "../figures/parts.js";
import { question } from "../figures/question.js";
import type { ViewProps } from "../registry.js";
import { Assumptions } from "./assumptions.js";
import { MonthlyBill, quick } from "./bill.js";
import { Meter } from "./meter.js";
import type { Model } from "./types.js";
import "./style.css";

const pages = ["Monthly bill", "Meter and alerts", "Assumptions"] as const;

const place = slice<{ page: string }>("cost", { page: pages[0] }, "shared");

/** Opens the monthly bill of the index on screen. */
export function openBillOfIndex(): void {
  quick.set({ subject: "index" });
  place.set({ page: pages[0] });
  openView("cost");
}

const useModel = question<Model>("Reading the cost model");

export default function CostView({ current }: ViewProps) {
  const page = pages.find((name) => name === place.get().page) ?? pages[0];
  const read = async () => (await call<Model>("GET", "/cusp/model")).body;
  const { value: model, problem, busy } = useModel("model", [assumptions.get()], read);
  return (
    <div class="costs scale" aria-busy={busy}>
      <div class="actions">
        <Segments legend="Page" options={pages} value={page} onChange={(page) => place.set({ page })} />
        {isChanged() && <span class="caution">The figures use changed assumptions.</span>}
      </div>
      <Failure message={problem?.message} />
      {page === "Monthly bill" && <MonthlyBill current={current} model={model} />}
      {page === "Meter and alerts" && <Meter current={current} model={model} />}
      {page === "Assumptions" && model && <Assumptions current={current} model={model} />}
    </div>
  );
}
