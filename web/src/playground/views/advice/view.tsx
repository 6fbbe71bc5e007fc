// The Advice view: every rule of the advisor, ranked, with the combined plan and the optimizer.
import { count } from "../../format.js";
import { Card, Failure, Notes, NumberField, Progress } from "../figures/parts.js";
import { question } from "../figures/question.js";
import { inputsOf, measure, source, TrafficFields } from "../figures/traffic.js";
import { Applied } from "../query/advice.js";
import type { ViewProps } from "../registry.js";
import { PlanCard, SuggestionCard } from "./cards.js";
import { FrontierChart } from "./frontier.js";
import { effort, type Report, type Suggestion, wishes } from "./report.js";
import "./style.css";

const useReport = question<Report>("Trying each rule");

/** Above this much storage, the slow rules and the optimizer wait until they are asked for. */
const smallIndexBytes = 32 * 2 ** 20;

const caveats = {
  history: "Measured on your recent searches alone. Open a real workload before you drop what they do not use.",
  typical: "Measured on searches drawn from the documents, which cannot show what your application uses.",
  file: "",
};

export default function AdviceView({ state, current }: ViewProps) {
  const { name } = current.recipe;
  const { recallFloor } = wishes.get();
  const { documentCount, storageSize } = current.statistics;
  const thorough = storageSize < smallIndexBytes || effort.get().thoroughOn === name;
  const outcome = useReport(name, [thorough, recallFloor, ...inputsOf(current)], (job) =>
    measure<Report>(current, "advise", { recallFloor, plan: true, rules: thorough ? undefined : ["quick"] }, job),
  );
  const { value: report, fresh, busy, problem } = outcome;
  const ready = fresh && !state.task;
  const [recommended = [], others = []] = [true, false].map(
    (verdict) => report?.suggestions.filter((s) => s.recommended === verdict) ?? [],
  );
  const cards = (suggestions: Suggestion[]) =>
    suggestions.map((suggestion, i) => (
      <SuggestionCard
        key={`${suggestion.rule} ${suggestion.field}`}
        rank={suggestion.recommended ? i + 1 : undefined}
        {...{ current, suggestion, ready }}
      />
    ));
  const hasVectors = current.schema.vectors.length > 0;
  return (
    <div class="costs counsel" aria-busy={busy}>
      <div class="card fields">
        <TrafficFields current={current} />
        <NumberField label="Recall floor" value={recallFloor} onChange={(recallFloor) => wishes.set({ recallFloor })} />
      </div>
      <div class="workspace">
        <div class="column">
          <Card title="Recommended, the largest saving first" name="ranked" aside={<Progress outcome={outcome} />}>
            <Applied current={current} busy={Boolean(state.task)} />
            <Failure message={problem?.message} />
            {!report && !problem && (
              <p class="empty">Each change is tried on a copy of the index. Nothing changes until you apply it.</p>
            )}
            {report && (
              <div data-outdated={!fresh}>
                <div class="body">
                  {caveats[source()] && <p class="muted">{caveats[source()]}</p>}
                  {documentCount === 0 && <p class="caution">With no documents, sizes are assumed from the schema.</p>}
                  <Notes summary="Assumptions" lines={report.assumptions} />
                </div>
                {cards(recommended)}
                {recommended.length === 0 && <p class="empty">No rule finds a safe saving.</p>}
              </div>
            )}
          </Card>
          {others.length > 0 && (
            <Card
              title="Tried, and not recommended"
              name="rejected"
              aside={<span class="muted">{count(others.length, "change")}</span>}
            >
              <div data-outdated={!fresh}>{cards(others)}</div>
            </Card>
          )}
        </div>
        <div class="column">
          {report && (
            <div class="together" data-outdated={!fresh}>
              <PlanCard current={current} report={report} ready={ready} />
            </div>
          )}
          <Card title="Optimizer: cost against recall" name="optimizer">
            <div class="body" data-outdated={Boolean(report) && !fresh}>
              {report?.frontiers.map((frontier) => (
                <FrontierChart key={frontier.field} frontier={frontier} report={report} />
              ))}
              {!report?.frontiers.length && (
                <p class="muted">
                  {!hasVectors
                    ? "This index has no vector field to compress."
                    : fresh && thorough
                      ? "There are too few vectors to measure recall."
                      : "It searches for the cheapest encoding of each vector field that keeps recall above your floor."}
                </p>
              )}
              {storageSize >= smallIndexBytes && (
                <button type="button" onClick={() => effort.set({ thoroughOn: thorough ? "" : name })}>
                  {thorough ? "Use only the quick rules" : "Run the optimizer and the slow rules"}
                </button>
              )}
            </div>
          </Card>
        </div>
      </div>
    </div>
  );
}
