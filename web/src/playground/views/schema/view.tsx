// The Schema view: switch attributes or edit the JSON, see what that does, and apply it.
import { bytes, count } from "../../format.js";
import type { Current } from "../../state.js";
import { Segments } from "../controls.js";
import { Editor } from "../editor/editor.js";
import { differences, downloadDefinition } from "../figures/definitions.js";
import { BeforeAndAfter, Breakage, Differences, Proof } from "../figures/effect.js";
import { Card, Failure, Notes, Progress, SizeBar, SizeLegend } from "../figures/parts.js";
import type { Outcome } from "../figures/question.js";
import { TrafficFields } from "../figures/traffic.js";
import { Applied } from "../query/advice.js";
import type { ViewProps } from "../registry.js";
import { applyDraft, draftOf, type Itemized, isEdited, layout, type Side, setDraft, useDraft } from "./drafts.js";
import { Grid } from "./grid.js";
import "./style.css";

interface DraftProps {
  current: Current;
  side: Side;
  outcome: Outcome<Itemized>;
}

function Actions({ current, side, outcome }: DraftProps) {
  const { value, fresh } = outcome;
  const changes = value && differences(current.definition, value.index).length > 0;
  return (
    <>
      <button type="button" class="quiet" disabled={!isEdited(current, side)} onClick={() => setDraft(current, side)}>
        Discard
      </button>
      <button type="button" disabled={!fresh} onClick={() => value && downloadDefinition(value.index)}>
        Download
      </button>
      <button
        type="button"
        class="primary"
        disabled={!fresh || !changes}
        onClick={() => value && applyDraft(current, side, value)}
      >
        {changes && value.brokenCount > 0 ? "Apply anyway" : "Apply"}
      </button>
    </>
  );
}

function DraftEditor({ current, side, outcome: { problem }, label }: DraftProps & { label: string }) {
  // Only the browser's JSON parser names a position, and only some browsers do.
  const position = /at position (\d+)/.exec(problem?.message ?? "")?.[1];
  return (
    <Editor
      label={label}
      value={draftOf(current, side)}
      onChange={(text) => setDraft(current, side, text)}
      mistake={problem && position ? { at: Number(position), message: problem.message } : undefined}
    />
  );
}

function Waiting({ outcome }: { outcome: Outcome<unknown> }) {
  return <p class="empty">{outcome.busy ? "Weighing each field…" : "Nothing has been measured yet."}</p>;
}

/** One line, whatever it says, so that the editor below it stays where it is. */
function Verdict({ outcome, changes }: { outcome: Outcome<Itemized>; changes: number }) {
  const { value, problem, task, cancelled } = outcome;
  const broken = value?.brokenCount ?? 0;
  if (task || cancelled) return <Progress outcome={outcome} />;
  if (problem) return <b class="bad">Not measured: see under the definition.</b>;
  if (changes === 0) return <span class="muted">Switch an attribute or edit the JSON, to try it on a copy.</span>;
  return (
    <b class={broken > 0 ? "bad" : "good"}>
      {count(changes, "change")}, breaking {broken > 0 ? count(broken, "request") : "none of the requests"}
    </b>
  );
}

function Editing({ state, current }: ViewProps) {
  const outcome = useDraft(current, "B");
  const { value, problem, fresh, busy } = outcome;
  const draft = { current, side: "B", outcome } as const;
  const changes = value ? differences(current.definition, value.index) : [];
  const key = <span class="muted">Each tick shows the disk it takes. Bars use a square-root scale.</span>;
  return (
    <div class="workspace" aria-busy={busy}>
      <Card title="Fields" name="attributes" aside={key}>
        {value ? <Grid current={current} answer={value} /> : <Waiting outcome={outcome} />}
      </Card>
      <div class="column">
        <Card title="Effect" name="effect" aside={<Actions {...draft} />}>
          <div class="body">
            <div data-outdated={!fresh}>{value && <BeforeAndAfter effect={value} />}</div>
            <div class="status">
              <Verdict outcome={outcome} changes={changes.length} />
            </div>
          </div>
          <Applied current={current} busy={Boolean(state.task)} />
        </Card>
        <Card title="Definition" name="definition">
          <div class="body">
            <DraftEditor {...draft} label="Index definition" />
            <Failure message={problem?.message} />
            {value && changes.length > 0 && !problem && (
              <>
                <Breakage effect={value} />
                <Differences rows={changes} sides={["Now", "Draft"]} />
                <Proof effect={value} />
              </>
            )}
            <Notes summary="Assumptions" lines={value?.assumptions ?? []} />
          </div>
        </Card>
      </div>
    </div>
  );
}

function Column({ scale, ...draft }: DraftProps & { scale: number }) {
  const { current, side, outcome } = draft;
  const { value, problem, fresh } = outcome;
  const title = `Schema ${side}${isEdited(current, side) ? "" : ", as the index is now"}`;
  return (
    <Card title={title} name={`side-${side}`} aside={<Actions {...draft} />}>
      <div class="body">
        <DraftEditor {...draft} label={`Schema ${side}`} />
        <Failure message={problem?.message} />
        <div class="status">
          <Progress outcome={outcome} />
        </div>
      </div>
      {value && (
        <div class="body" data-outdated={!fresh}>
          <SizeBar
            label={`Storage, ${bytes(value.after.storageBytes)}`}
            causes={value.sizeAfter.causes}
            scale={scale}
          />
          <SizeLegend causes={value.sizeAfter.causes} />
          <Breakage effect={value} />
        </div>
      )}
    </Card>
  );
}

function SideBySide({ state, current }: ViewProps) {
  const [a, b] = [useDraft(current, "A"), useDraft(current, "B")];
  const scale = Math.max(1, ...[a, b].map(({ value }) => value?.after.storageBytes ?? 0));
  const changes = a.value && b.value ? differences(a.value.index, b.value.index) : [];
  return (
    <div class="pair" aria-busy={a.busy || b.busy}>
      <Column current={current} side="A" outcome={a} scale={scale} />
      <Column current={current} side="B" outcome={b} scale={scale} />
      <Card title="B against A" name="effect" aside={<span class="muted">{count(changes.length, "difference")}</span>}>
        {a.value && b.value ? (
          <div class="body" data-outdated={!a.fresh || !b.fresh}>
            <BeforeAndAfter
              effect={{
                ...b.value,
                before: a.value.after,
                recallBefore: a.value.recallAt10,
                brokenCount: Math.max(a.value.brokenCount, b.value.brokenCount),
              }}
            />
            {changes.length > 0 && <Differences rows={changes} sides={["A", "B"]} />}
            {changes.length === 0 && <p class="muted">Edit either definition, or paste another over it.</p>}
          </div>
        ) : (
          <Waiting outcome={a.value ? b : a} />
        )}
        <Applied current={current} busy={Boolean(state.task)} />
      </Card>
    </div>
  );
}

const layouts = ["Attributes", "Side by side"] as const;

export default function SchemaView(props: ViewProps) {
  const { sideBySide } = layout.get();
  return (
    <div class="costs schema">
      <div class="card fields">
        <TrafficFields current={props.current} />
        <Segments
          legend="Layout"
          options={layouts}
          value={layouts[sideBySide ? 1 : 0]}
          onChange={(chosen) => layout.set({ sideBySide: chosen === layouts[1] })}
        />
      </div>
      {sideBySide ? <SideBySide {...props} /> : <Editing {...props} />}
    </div>
  );
}
