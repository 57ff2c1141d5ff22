import * as fc from "fast-check";
import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryJournal } from "../../lib/journal/journal.ts";
import { lazyReplay } from "../../lib/journal/lazy-replay.ts";
import { replay } from "../../lib/journal/rows-of.ts";
import { Transcript } from "../../lib/journal/transcript.ts";

const RECORDS = [
  (id) => ({ type: "row", row: { type: "turn", state: "started", message_ids: [id] } }),
  (id) => ({ type: "input", id, kind: "prompt", content: [] }),
  (id) => ({ type: "reply", message: { id, content: [{ type: "text", text: id }] } }),
  (inputId) => ({ type: "rewind", inputId }),
  () => ({ type: "closed" }),
];
const record = fc.tuple(fc.constantFrom(...RECORDS), fc.constantFrom(..."abc")).map(([make, id]) => make(id));

test("a lazy replay gives the rows of a replay in memory, whatever was rewound and whatever comes later", async () => {
  const journals = fc.array(record, { maxLength: 40, size: "max" });
  await fc.assert(
    fc.property(journals, journals, (records, later) => {
      const journal = [...records];
      const rows = lazyReplay(() => journal, "s");
      journal.push(...later);
      const expected = replay(records, "s");
      assert.deepEqual([rows.length, [...rows]], [expected.length, expected]);
    }),
    { numRuns: 500 },
  );
});

test("missed rows end where they did when they were asked for", () => {
  const transcript = new Transcript("s", memoryJournal(), { show() {}, echo: true, partial: false });
  for (const text of "abc") transcript.warn("test", text);
  const { rows, whole, seq } = transcript.since(1, lazyReplay);
  transcript.warn("test", "d");
  assert.deepEqual([[...rows].map(({ text }) => text), whole, seq], [["b", "c"], false, 3]);
});
