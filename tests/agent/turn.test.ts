import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls, fails, replies, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";

const lastSent = (request) => request.messages.at(-1).text;
const QUESTION = { question: "Which port?", header: "Port", options: [{ label: "80" }, { label: "8080" }] };

test("an ask that nobody answers ends the run blocked, and nothing is written", async () => {
  const input = { file_path: "new.txt", content: "x" };
  await using world = tempWorld();
  await using model = await scriptedModel([calls("Write", input, { id: "one" }), says("That needs approval.")]);
  const { code, outcome } = await runRows(world, model, ["Write it"]);
  assert.deepEqual([code, outcome.status, outcome.answer], [1, "blocked", "That needs approval."]);
  assert.deepEqual(outcome.denials, [{ tool: "Write", call_id: "one", input }]);
  assert.match(outcome.error.message, /Write/);
  assert.match(model.lastToolResult(), /approval/);
  assert.equal(existsSync(world.path("new.txt")), false);
});

test("a later call that succeeds recovers the turn, with a warning", async () => {
  await using world = tempWorld({ "a.txt": "a" });
  await using model = await scriptedModel([
    calls("Bash", { command: "touch b" }),
    calls("Read", { file_path: "a.txt" }),
    says("Done"),
  ]);
  const { code, outcome, ofType } = await runRows(world, model, ["Go"]);
  assert.deepEqual([code, outcome.status, outcome.denials.length], [0, "completed", 1]);
  assert.deepEqual(ofType("notice").map(({ level, text }) => ({ level, text })), outcome.notices);
  assert.match(outcome.notices[0].text, /Bash/);
});

test("an unanswered question blocks in every mode and is quoted; one in the answer's words does not", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    calls("AskUserQuestion", { questions: [QUESTION], answers: { "Which port?": "80" } }),
    says("I need to know."),
    says("Which port?"),
  ]);
  const asked = await runRows(world, model, ["Serve", "--sovereign"]);
  const said = await runRows(world, model, ["Serve"]);
  assert.deepEqual([asked.outcome.status, said.outcome.status], ["blocked", "completed"]);
  assert.match(asked.outcome.error.message, /Which port\?/);
});

test("three identical failures stop the turn, after a warning, and the report holds no values", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    calls("Bash", { command: "false secret-value", timeout: 5000 }),
    calls("Bash", { timeout: 5000, command: "false secret-value" }),
    replies(calls("Bash", { command: "false secret-value", timeout: 5000 }), calls("Bash", { command: "touch last" })),
  ]);
  const { code, outcome } = await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.deepEqual([code, outcome.status], [1, "loop_stopped"]);
  assert.match(outcome.error.message, /Bash \{command: string\(18\), timeout: number\}/);
  assert.doesNotMatch(outcome.error.message, /secret-value/);
  assert.doesNotMatch(model.requests[1].text, /in a row/);
  assert.match(lastSent(model.requests[2]), /failed 2 times in a row/);
  assert.ok(existsSync(world.path("last")), "the round settles first");
});

test("repeated successes and varied failures are no loop", async () => {
  const [pass, failA, failB] = ["true", "false a", "false b"].map((command) => calls("Bash", { command }));
  await using world = tempWorld();
  await using model = await scriptedModel([pass, pass, pass, failA, failA, failB, failA, pass, failA, says("Done")]);
  assert.equal((await runRows(world, model, ["Go", "--mode", "flow"])).outcome.status, "completed");
});

test("calls take effect in the reply's order, and read-only ones run side by side", async () => {
  await using world = tempWorld({ "sub/a.txt": "inner", "a.txt": "outer" });
  await using model = await scriptedModel([
    calls("Bash", { command: "mkfifo pipe" }),
    // The first reader holds the pipe until its timeout, so the second is quick only if it runs beside it.
    replies(calls("Bash", { command: "cat pipe", timeout: 300 }), calls("Bash", { command: "date +%s%N" })),
    replies(
      calls("Bash", { command: "date +%s%N" }),
      calls("Bash", { command: "sleep 0.1; echo changed > a.txt" }),
      calls("Bash", { command: "cat a.txt" }),
      calls("Bash", { command: "cd sub" }),
      calls("Bash", { command: "cat a.txt" }),
    ),
    says("Done"),
    says("The reader may be stopped"),
  ]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  const [, , beside, after, , changed, , inner] = model.toolResults().map((text) => text.split("\n")[0]);
  assert.ok(Number(after) - Number(beside) > 150e6, "the second call did not wait for the first");
  assert.deepEqual([changed, inner], ["changed", "inner"]);
});

test("a wrong tool, input or JSON is answered with the next move, and null means absent", async () => {
  await using world = tempWorld({ "a.txt": "a" });
  await using model = await scriptedModel([
    replies(
      calls("Reed", { file_path: "a.txt" }),
      calls("Read", { place: "a.txt" }),
      calls("Read", "{\"file_path\": \"a."),
      calls("Read", { file_path: "a.txt", limit: null }),
    ),
    says("Done"),
  ], { wire: "chat" });
  const { ofType } = await runRows(world, model, ["Go"]);
  assert.deepEqual(ofType("tool_result").map((row) => row.status), ["error", "error", "error", "ok"]);
  const [unknown, invalid, malformed] = model.toolResults();
  assert.match(unknown, /no tool named "Reed".*Read/);
  assert.match(invalid, /file_path[^]*Its schema is/);
  assert.match(malformed, /cut short or are not a JSON object .*Send them whole/);
});

test("--max-turns ends with one tool-free call that supplies the answer", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("Bash", { command: "pwd" }), says("Half done")]);
  const { code, outcome } = await runRows(world, model, ["Go", "--max-turns", "1"]);
  assert.deepEqual([code, outcome.status, outcome.answer], [1, "turn_limit", "Half done"]);
  assert.deepEqual(model.requests[1].body.tool_choice, { type: "none" });
});

test("--budget stops the turn once it is spent, and totals carry into a resume", async () => {
  const dollar = { usage: { input_tokens: 1000, output_tokens: 0 } };
  const step = calls("Bash", { command: "pwd" }, dollar);
  await using world = tempWorld();
  await using model = await scriptedModel([step, step, step, says("Done", dollar)]);
  world.settings({ models: { [model.id]: { prices: { input: 1000, output: 0 } } } });
  const first = await runRows(world, model, ["Go", "--budget", "1.5"]);
  const second = await runRows(world, model, ["Go on", "--budget", "1.5", "-c"]);
  assert.deepEqual([first.code, first.outcome.status, first.outcome.cost_usd], [1, "budget_limit", 2]);
  assert.deepEqual(
    [second.outcome.status, second.outcome.cost_usd, second.outcome.usage.input_tokens],
    ["completed", 4, 2000],
  );
});

test("an answer that reaches the output cap is continued and joined; a refusal is a status", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    says("One, t", { stop: "max_tokens" }),
    says("wo"),
    says("No", { stop: "refusal" }),
  ]);
  assert.equal((await runRows(world, model, ["Count"])).outcome.answer, "One, two");
  const { code, outcome } = await runRows(world, model, ["Count"]);
  assert.deepEqual([code, outcome.status], [1, "refused"]);
});

test("backups are tried in order, once each, for that turn alone", async () => {
  const asked = [];
  await using world = tempWorld();
  await using model = await scriptedModel(({ body }) => {
    asked.push(body.model);
    return body.model === "claude-haiku-4-5"
      ? says("From the backup")
      : fails(404, { message: `model: ${body.model}` });
  });
  world.settings({ engine: { backups: ["gpt-5.5", "claude-opus-5-5", "claude-haiku-4-5"] } });
  const { outcome } = await runRows(world, model, ["Hi", "--backup-model", "claude-opus-5-5"]);
  assert.deepEqual(asked, [model.id, "claude-opus-5-5", "claude-haiku-4-5"]);
  assert.equal(outcome.answer, "From the backup");
  assert.deepEqual(outcome.notices.map(({ text }) => text.split(" ", 4).join(" ")), [
    "Using the backup claude-opus-5-5",
    "Skipping the backup gpt-5.5:",
    "Using the backup claude-haiku-4-5",
  ]);
  assert.equal((await runRows(world, model, ["Again", "-c"])).rows[0].model, model.id);
});

test("S4: an image that the provider rejects is replaced by a note, and the session goes on", async () => {
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  await using world = tempWorld({ "dot.png": Uint8Array.from(atob(png), (char) => char.charCodeAt(0)) });
  await using model = await scriptedModel([
    calls("Read", { file_path: "dot.png" }),
    fails(400, { message: "messages.2.content.0.image.source: Could not process image" }),
    says("I cannot see it"),
    says("Still here"),
  ]);
  assert.equal((await runRows(world, model, ["Look"])).code, 0);
  assert.equal((await runRows(world, model, ["And now?", "-c"])).code, 0);
  assert.deepEqual(model.requests.map(({ text }) => text.includes(png)), [false, true, false, false]);
});

test("a nested guide reaches the model once, when a file beneath it is touched", async () => {
  await using world = tempWorld({ "api/MERCURY.md": "Keep handlers pure.", "api/a.ts": "a", "MERCURY.md": "Top." });
  const read = calls("Read", { file_path: "api/a.ts" });
  await using model = await scriptedModel([read, read, says("Done")]);
  await runRows(world, model, ["Look", "--trust"]);
  assert.deepEqual(model.requests.map(({ text }) => text.split("Keep handlers pure.").length - 1), [0, 1, 1]);
});
