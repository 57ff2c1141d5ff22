import assert from "node:assert/strict";
import { test } from "node:test";
import { replay } from "../../lib/journal/rows-of.ts";
import { thinReplay } from "../../lib/journal/thin-replay.ts";

const turn = (id) => [
  { type: "row", row: { type: "turn", state: "started", message_ids: [id] } },
  { type: "input", id, kind: "prompt", content: [] },
  { type: "result", callId: id, status: "ok", content: [] },
  { type: "row", row: { type: "outcome" } },
];
const turns = (ids) => [...ids].flatMap(turn);
const outlineOf = (rows) => rows.map(({ seq, type, id }) => `${seq} ${id ?? type}`).join(", ");

test("old turns leave only their inputs, and the last ones come whole", () => {
  assert.equal(
    outlineOf(thinReplay(turns("abcde"), "s", 3)),
    "1 a, 2 b, 3 c, 4 d, 5 notice, 6 turn, 7 e, 8 tool_result, 9 outcome",
  );
});

test("a short session comes whole", () => {
  assert.deepEqual(thinReplay(turns("ab"), "s", 100), replay(turns("ab"), "s"));
});

test("a rewind reaches into the outline", () => {
  const records = [...turns("abcde"), { type: "rewind", inputId: "b" }, ...turn("f")];
  assert.equal(outlineOf(thinReplay(records, "s", 3)), "1 a, 2 notice, 3 turn, 4 f, 5 tool_result, 6 outcome");
});

test("turns that were carried over from another agent are thinned too", () => {
  const records = [..."abc"].flatMap((id, index) =>
    turn(id).slice(1, 3).map((record) => ({ ...record, turn: index + 1 }))
  );
  assert.equal(outlineOf(thinReplay(records, "s", 2)), "1 a, 2 b, 3 notice, 4 c, 5 tool_result");
});
