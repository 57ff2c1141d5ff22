import assert from "node:assert/strict";
import { test } from "node:test";
import { chat } from "../../lib/testing/dialects/chat.ts";
import { gemini } from "../../lib/testing/dialects/gemini.ts";
import { messages } from "../../lib/testing/dialects/messages.ts";
import { ollama } from "../../lib/testing/dialects/ollama.ts";
import { responses } from "../../lib/testing/dialects/responses.ts";
import { respond } from "../../lib/testing/respond.ts";
import { calls, replies, says, scriptedModel, thinks } from "../../lib/testing/scripted-model.ts";
import { runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";
import { assertResumes, assertShownIsSaved } from "./support/checks.ts";
import { isLong, seed } from "./support/plan.ts";

const REPLY = replies(
  thinks(["A look, ", "then a line"]),
  says(["Here ", "goes"]),
  calls("Read", { file_path: "log.txt" }),
  calls("Bash", { command: "echo ran >> log.txt" }),
);

/** The reply up to a point, counted in events. A point such as 2.5 is in the middle of one. */
function cutAt(point, dialect, request) {
  let count;
  function events(...args) {
    const all = [...dialect.events(...args)];
    const next = all[Math.floor(point)] ?? "";
    count = all.length;
    return [...all.slice(0, point), next.slice(0, next.length * (point % 1))];
  }
  return { response: respond(REPLY, { ...dialect, events }, request), count };
}

/** Cuts the first reply, or every one. Returns how many events a whole reply has. */
async function runCut(wire, dialect, point, isEveryTime) {
  await using world = tempWorld({ "log.txt": "" });
  let eventCount;
  await using model = await scriptedModel((request) => {
    if (request.text.includes("Carry on")) return says("Carried on.");
    if (request.messages.some(({ role }) => role === "tool")) return says("Done.");
    if (eventCount && !isEveryTime) return REPLY;
    const { response, count } = cutAt(point, dialect, request);
    eventCount = count;
    return response;
  }, { wire });

  const { code, rows, outcome } = await runRows(world, model, ["Start", "--sovereign"], {
    env: { MERCURY_RETRY_SECONDS: "1" },
  });
  const label = `cut at ${point}: ${JSON.stringify(outcome)}`;
  const ending = [code, outcome.answer ?? outcome.error.class, world.read("log.txt")];
  // A cut in the last events comes after all that matters.
  const mayFail = isEveryTime && code !== 0;
  assert.deepEqual(ending, mayFail ? [1, "cut", ""] : [0, "Done.", "ran\n"], label);
  assertShownIsSaved(world, outcome.session_id, rows);
  await assertResumes(world, model, outcome.session_id, rows);
  return eventCount;
}

for (const [wire, dialect] of Object.entries({ messages, responses, gemini, chat, ollama })) {
  test(`a ${wire} stream that is cut anywhere runs its command once or never, and resumes`, async (context) => {
    const halves = 2 * await runCut(wire, dialect, 0, false);
    const points = isLong
      ? Array.from({ length: halves }, (_, index) => index / 2)
      : [(halves - 1 - seed % halves) / 2];
    for (const point of points) {
      await Promise.all([false, true].map((isEveryTime) => runCut(wire, dialect, point, isEveryTime)));
    }
    context.diagnostic(`${points.length} points`);
  });
}
