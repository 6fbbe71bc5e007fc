// The Traffic view: what an app sends to cusp serve, as it comes, and what it would cost.
import { useEffect, useState } from "preact/hooks";
import { problemOf } from "../../engine.js";
import { count, figure, integer } from "../../format.js";
import { openView } from "../../navigation.js";
import { RemoveButton } from "../controls.js";
import { openBillOfIndex } from "../cost/view.js";
import { Card, Choice, Failure, Notes, Table } from "../figures/parts.js";
import { money, percent } from "../figures/spell.js";
import { measureWith, recipeInTab, save } from "./recording.js";
import { attach, clear, detach, follow, type Logged, link, pick, type Summary, shownIndex } from "./server.js";
import "./style.css";

function Attach() {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    attach((event.currentTarget as HTMLFormElement).querySelector("input")?.value ?? "");
  };
  return (
    <Card title="See what your app's requests cost" name="attach">
      <div class="body">
        <p>
          <code>cusp serve</code> records the requests that your app sends it. Attach this page to see each one's
          Compute Units as it arrives, and the month that they would make on Serverless.
        </p>
        <form class="fields" onSubmit={submit}>
          <div class="field">
            <label>
              <span>Admin key</span>
              {/* It has no name, so no submission can put it in a URL. */}
              <input type="password" autoComplete="off" required />
            </label>
          </div>
          <button type="submit" class="primary" disabled={link.attaching}>
            Attach
          </button>
        </form>
        <Failure message={link.problem} />
        <p class="muted">
          The server prints its key when it starts. This page sends it only to that server, and forgets it at a reload.
        </p>
      </div>
    </Card>
  );
}

const clock = new Intl.DateTimeFormat("en-US", { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

function readable(url: string): string {
  try {
    return decodeURIComponent(url);
  } catch {
    return url;
  }
}

function Row({ record: { time, resultSignature, computeUnits, properties } }: { record: Logged }) {
  const parameters = properties.Query.slice(1)
    .split("&")
    .filter((pair) => !pair.startsWith("api-version="));
  return (
    <tr>
      <td class="muted">{clock.format(new Date(time))}</td>
      <th scope="row">
        <code>{readable(properties.Description)}</code>
        {resultSignature >= 400 && <b class="danger">{resultSignature}</b>}
        <small>{readable(parameters.join(" "))}</small>
      </th>
      <td class="number">{computeUnits > 0 ? figure(computeUnits) : "0"}</td>
    </tr>
  );
}

function Latest() {
  return (
    <Card title="Latest requests" name="latest">
      {link.log.length === 0 ? (
        <p class="body muted">None since the server started.</p>
      ) : (
        <table class="grid" aria-label="Latest requests">
          <thead>
            <tr>
              <th>Time</th>
              <th>Request</th>
              <th class="number">CU-hours</th>
            </tr>
          </thead>
          <tbody>
            {link.log.map((record) => (
              <Row key={`${record.time} ${record.sequence}`} record={record} />
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

const operationsShown = 12;

function Totals({ summary: { requests, computeUnits, from = "", operations, notes } }: { summary: Summary }) {
  const rows = operations
    .slice(0, operationsShown)
    .map((o) => [o.index ? `${o.operation}, ${o.index}` : o.operation, integer(o.requests), figure(o.computeUnits)]);
  return (
    <Card title="So far" name="totals" aside={<span class="muted">since {calendar.format(new Date(from))}</span>}>
      <div class="body">
        <p class="total">
          <data id="recorded-units" value={computeUnits}>
            {figure(computeUnits)}
          </data>
          <span class="muted">
            CU-hours, in <span id="recorded-requests">{count(requests, "request")}</span>
          </span>
        </p>
        <Table label="Requests by operation" head={["Operation", "Requests", "CU-hours"]} rows={rows} />
        {operations.length > rows.length && <p class="muted">And {integer(operations.length - rows.length)} more.</p>}
        {notes.map((note) => (
          <p class="caution">{note}</p>
        ))}
      </div>
    </Card>
  );
}

function Onward({ index }: { index: string }) {
  const [replace, setReplace] = useState(false);
  const inTab = Boolean(recipeInTab(index));
  const go = (then: () => void) => () => measureWith(index, replace || !inTab, then);
  return (
    <>
      <div class="actions">
        <button type="button" class="primary" onClick={go(() => openView("advice"))}>
          Get advice
        </button>
        <button type="button" onClick={go(openBillOfIndex)}>
          Scale it up
        </button>
      </div>
      {inTab ? (
        <label class="tick">
          <input type="checkbox" checked={replace} onChange={() => setReplace(!replace)} />
          <span>Replace this tab's index {index} with the server's first</span>
        </label>
      ) : (
        <p class="muted">Both copy the index into this tab's workspace. Nothing on the server changes.</p>
      )}
    </>
  );
}

function Month({ index, indexes }: { index: string; indexes: string[] }) {
  const { estimate, problem } = link.bill?.index === index ? link.bill : { estimate: undefined, problem: undefined };
  const options = Object.fromEntries(indexes.map((name) => [name, name]));
  return (
    <Card title={`A month of ${index} on Serverless`} name="projection">
      <div class="body">
        {indexes.length > 1 && <Choice label="Index on the server" value={index} options={options} onChange={pick} />}
        <Failure message={problem} />
        {!estimate && !problem && <p class="muted">Pricing a month…</p>}
        {estimate && (
          <>
            <p class="total">
              <data id="projected" value={estimate.month.usd.expected}>
                {money(estimate.month.usd.expected)}
              </data>
              <span class="muted">expected, at the prices that were metered</span>
            </p>
            <p>
              That is if the recording is all the traffic of {count(estimate.month.loggedDays ?? 1, "day")}, with{" "}
              {count(estimate.documents, "document")} in the index, which is then active{" "}
              {percent(estimate.month.activeShare)} of the time.
            </p>
            <Notes summary="What this assumes" lines={estimate.assumptions} />
          </>
        )}
        <Onward key={index} index={index} />
      </div>
    </Card>
  );
}

function Attached({ summary }: { summary: Summary }) {
  const [failure, setFailure] = useState("");
  const remove = () =>
    clear().then(
      () => setFailure(""),
      (error) => setFailure(`The recording was not cleared. ${problemOf(error).message}`),
    );
  const index = shownIndex(link);
  const lost = Boolean(link.problem);
  return (
    <>
      <div class="card link">
        <p role="status" data-live={!lost}>
          {lost ? `${link.problem} Trying again…` : `Attached to ${location.host}`}
        </p>
        {summary.requests > 0 && !lost && (
          <>
            <button type="button" class="quiet" onClick={save}>
              Download the recording
            </button>
            <RemoveButton what="the recording" onRemove={remove} />
          </>
        )}
        <button type="button" onClick={() => detach()}>
          Detach
        </button>
        <Failure message={failure} />
      </div>
      {summary.requests === 0 ? (
        <div class="card empty">
          <p>
            No requests yet. Give your app the endpoint <code>{location.origin}</code> and the server's key, and use it.
          </p>
          {summary.notes.map((note) => (
            <p class="caution">{note}</p>
          ))}
        </div>
      ) : (
        <div class="workspace">
          <Latest />
          <div class="column">
            {index && <Month index={index} indexes={summary.indexes} />}
            <Totals summary={summary} />
          </div>
        </div>
      )}
    </>
  );
}

export default function TrafficView() {
  useEffect(follow, []);
  return <div class="costs scale traffic">{link.summary ? <Attached summary={link.summary} /> : <Attach />}</div>;
}
