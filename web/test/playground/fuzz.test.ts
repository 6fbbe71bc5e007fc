// Random input for the page's own parsers: a fixed few hundred cases each, or as many as `make fuzz` has time for.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { hasClause, toggleClause } from "../../src/playground/filter.js";
import { blankForm, bodyOf, formFrom, formOf } from "../../src/playground/form.js";
import { marked } from "../../src/playground/highlights.js";
import { readLink } from "../../src/playground/link.js";
import { layOut, locate, needsVector, parseRequest, textOf, withVector } from "../../src/playground/rest.js";

const [, chosen, amount, unit = "s"] = /^(\w+) (\d+)([smh])$/.exec(process.env.CUSP_FUZZ ?? "") ?? [];
const seconds = Number(amount ?? 0) * 60 ** "smh".indexOf(unit);

function fuzz<T>(name: string, input: fc.Arbitrary<T>, check: (input: T) => void | Promise<void>): void {
  test(name, { skip: chosen !== undefined && chosen !== name }, async () => {
    let runs = 0;
    const property = fc.asyncProperty(input, async (value) => {
      runs++;
      await check(value);
    });
    const long = { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: 1000 * seconds };
    await fc.assert(property, seconds ? long : { seed: 1, numRuns: 300 });
    if (seconds) console.log(`execs: ${runs}`);
  });
}

const textFrom = (...pieces: string[]) =>
  fc.string({ unit: fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary", maxLength: 1 })), maxLength: 30 });
const syntax = textFrom(
  ...' \n\r\t"\\[]{}:,/?%é😀',
  "POST ",
  "/indexes",
  " HTTP/1.1",
  "https://a",
  '"vector":',
  '"{{vector}}"',
);
const value = fc.oneof(syntax, fc.jsonValue({ maxDepth: 3, stringUnit: "binary" }), fc.array(syntax, { maxLength: 3 }));
const objectWith = (names: string[]) => fc.dictionary(fc.constantFrom(...names), value);

fuzz(
  "FuzzRequestText",
  fc.tuple(syntax, objectWith(["filter", "search", "vector", "top"]), fc.nat(40)),
  ([typed, body, offset]) => {
    const written = textOf("POST", "/indexes/a/docs/search", body);
    assert.equal(JSON.stringify(JSON.parse(parseRequest(written)?.body ?? "")), JSON.stringify(body));
    for (const text of [typed, `GET /${typed}`, written, written + typed]) {
      const request = parseRequest(text);
      if (request) assert.ok(request.path.startsWith("/") && text.endsWith(request.body));
      if (request && !needsVector(request.body)) assert.equal(withVector(request.body, "[1]"), request.body);
      for (const parameter of ["body", "filter"]) {
        const at = locate(text, { parameter, offset }, "[1,2]") ?? 0;
        assert.ok(at >= 0 && at <= text.length, `${parameter} lies at ${at}`);
      }
    }
  },
);

const form = objectWith([...Object.keys(blankForm), "__proto__"]);
const link = fc.record(
  {
    view: value,
    index: value,
    form,
    shared: value,
    sample: value,
    revision: value,
    definition: value,
    snapshot: value,
  },
  { requiredKeys: [] },
);

fuzz("FuzzLink", fc.tuple(link, fc.option(syntax)), async ([content, damage]) => {
  const packed = deflateSync(JSON.stringify(content)).toString("base64url");
  const opened = await readLink(`#share=1.${packed}${damage ?? ""}`).catch((error: Error) => {
    assert.match(error.message, /^The link /);
  });
  if (!opened) return;
  assert.equal(typeof opened.view, "string");
  const given = formFrom((opened.page as { form: unknown }).form);
  const body = JSON.parse(layOut(bodyOf(given)));
  assert.equal(typeof formOf(body, given).search, "string");
});

const filter = textFrom(..."()' ", " and ", " or ", "a eq 1");
const fragment = textFrom("<em>", "</em>", "<", "a", "b ");

fuzz("FuzzFilterAndHighlights", fc.tuple(filter, fragment, fragment), ([typed, before, shown]) => {
  const clause = "c eq 'x or y'";
  assert.equal(hasClause(typed, clause), false);
  assert.ok(toggleClause(typed, clause).endsWith(clause));
  const runs = marked(before, [shown], { pre: "<em>", post: "</em>" });
  const untagged = (text: string) => text.replaceAll(/<|\/|em|>/g, "");
  assert.equal(runs.length % 2, 1);
  assert.ok(runs.join("") === before || untagged(runs.join("")) === untagged(shown));
});

// Each would take minutes if it grew with the square of its length.
test("long runs of one character are read in one pass", () => {
  const many = (text: string) => text.repeat(500_000);
  assert.equal(parseRequest(`${many("\n")}{`), undefined);
  assert.equal(parseRequest(`GET /a${many(" ")}b HTTP/1.1`)?.path, `/a${many("%20")}b`);
  assert.equal(withVector(`"${many(" ")}","vector": "{{vector}}"`, "[1]").slice(-5), ": [1]");
  assert.equal(locate(`POST /a\n\n"${many('\\"')}`, { parameter: "filter", offset: 1 }), undefined);
  assert.equal(locate(`POST /a\n\n{"filter":"${many("a".repeat(30))}"}`, { parameter: "filter", offset: 1 }), 21);
});
