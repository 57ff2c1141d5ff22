import assert from "node:assert/strict";
import { test } from "node:test";
import { Cards } from "../../../../cli/screen/chat/cards/cards.ts";
import { elicit } from "../../../../cli/screen/chat/cards/form.ts";
import { Dialogs } from "../../../../cli/screen/widgets/dialogs.ts";

const schema = {
  properties: {
    port: { type: "integer" },
    note: { type: "string" },
    isPublic: { type: "boolean" },
    zones: { type: "array", items: { enum: ["north", "south"] } },
  },
  required: ["port"],
};

async function answerWith(keys) {
  const screen = { notify() {}, dialogs: new Dialogs(() => {}) };
  const cards = new Cards(screen, {}, { text: "" }, () => {});
  const context = { screen, cards, signal: new AbortController().signal };
  const answer = elicit({ server: "cloud", message: "Where to?", schema }, context);
  for (const key of keys) {
    (screen.dialogs.top ?? cards.current).handleInput(key);
    await new Promise(setImmediate);
  }
  return answer;
}

test("a server's form is filled in field by field, declined or cancelled", async () => {
  const content = { port: 80, isPublic: false, zones: ["south"] };
  assert.deepEqual(await answerWith("1\r\r8x\r\x7f0\r\r223"), { action: "accept", content });
  assert.deepEqual(await answerWith("2\r"), { action: "decline" });
  assert.deepEqual(await answerWith("1\r8\x1b"), { action: "cancel" });
});
