import assert from "node:assert/strict";
import { test } from "node:test";
import { clauseFor, hasClause, toggleClause } from "../../src/playground/filter.js";
import { bytes, change, splitAtByte } from "../../src/playground/format.js";
import { schemaOf } from "../../src/playground/schema.js";

test("a facet's clause opens every collection above it and quotes its value", () => {
  const tags = { name: "Tags", type: "Collection(Edm.String)" };
  const rooms = { name: "Rooms", type: "Collection(Edm.ComplexType)", fields: [tags] };
  const address = { name: "Address", type: "Edm.ComplexType", fields: [{ name: "Floor", type: "Edm.Int32" }] };
  const { leaves } = schemaOf({ name: "hotels", fields: [rooms, address] });
  assert.deepEqual(
    leaves.map((field, i) => clauseFor(field, ["chef's", 3][i] ?? "")),
    ["Rooms/any(x: x/Tags/any(x1: x1 eq 'chef''s'))", "Address/Floor eq 3"],
  );
});

test("toggling a clause keeps the meaning of the rest of the filter", () => {
  const clause = "c eq 'salt and pepper'";
  for (const [filter, added, removed] of [
    ["", clause, ""],
    ["a eq 1 and b eq 2", `a eq 1 and b eq 2 and ${clause}`, "a eq 1 and b eq 2"],
    ["a eq 1 or b eq 2", `(a eq 1 or b eq 2) and ${clause}`, "(a eq 1 or b eq 2)"],
    ["a eq 'this or (that'", `a eq 'this or (that' and ${clause}`, "a eq 'this or (that'"],
    [`not (${clause})`, `not (${clause}) and ${clause}`, `not (${clause})`],
  ] as const) {
    assert.equal(hasClause(filter, clause), false);
    assert.equal(toggleClause(filter, clause), added);
    assert.equal(toggleClause(added, clause), removed);
  }
});

test("figures are spelled to three digits", () => {
  assert.deepEqual([0, 999, 1024, 1_024_000, 300 * 2 ** 20, 2 ** 30].map(bytes), [
    "0 B",
    "999 B",
    "1.00 KB",
    "0.977 MB",
    "300 MB",
    "1.00 GB",
  ]);
  assert.deepEqual(
    [58, 100.2, 150, 420, 1200].map((after) => change(100, after)),
    ["−42%", "", "+50%", "×4.2", "×12"],
  );
});

test("an offset in bytes falls between characters", () => {
  assert.deepEqual(splitAtByte("é🐋x", 6), ["é🐋", "x"]);
  assert.deepEqual(splitAtByte("ab", 9), ["ab", ""]);
});
