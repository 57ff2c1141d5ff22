import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { calls, fails, replies, says, scriptedModel, stalls } from "../../lib/testing/scripted-model.ts";
import { runRows, startRows } from "../support/run.ts";
import { eventually } from "../support/workbench.ts";
import { tempWorld } from "../support/world.ts";

const sent = (request) => request.messages.map(({ text }) => text).join("\n");
const windowOf = (world, { env }, contextWindow) =>
  world.settings({ models: { [env.MERCURY_MODEL]: { contextWindow, small: false } } });
const FULL = { usage: { input_tokens: 39_000 } };

test("a summary in mid-turn keeps the user's words and the session's state, twice over", async () => {
  await using world = tempWorld({
    "sub/AGENTS.md": "Use tabs in sub.",
    "sub/a.txt": "a",
    ".mercury/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships\n---\nAlways sign the tag.",
  });
  world.trust();
  await using model = await scriptedModel([
    calls("Skill", { skill: "ship" }),
    calls("Read", { file_path: "sub/a.txt" }),
    calls("Bash", { command: "sleep 600", run_in_background: true }),
    calls("Bash", { command: "cd sub" }, FULL),
    says("First summary"),
    calls("Bash", { command: "echo on" }, FULL),
    says("Second summary"),
    says("Done"),
    says("Done"),
  ]);
  windowOf(world, model, 40_000);
  await runRows(world, model, ["Rename it, and never touch vendor/", "--mode", "flow"]);
  for (const [number, summary] of [[5, "First summary"], [7, "Second summary"]]) {
    const text = sent(model.requests[number]);
    const wanted = [
      summary,
      "Rename it, and never touch vendor/",
      `The shell is in ${world.path("sub")}`,
      "(sleep 600)",
      "Use tabs in sub.",
      "Always sign the tag.",
    ];
    assert.deepEqual(wanted.filter((words) => !text.includes(words)), []);
  }
});

test("a summary that was cut short or refused replaces nothing", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    says("The port is 80"),
    says("Half a", { stop: "max_tokens" }),
    says("No", { stop: "refusal" }),
    says("Done"),
  ]);
  await runRows(world, model, ["Find the port"]);
  assert.match((await runRows(world, model, ["/compact", "-c"])).outcome.error.message, /no whole summary/);
  await runRows(world, model, ["Go on", "-c"]);
  assert.match(sent(model.requests.at(-1)), /The port is 80/);
});

const PASTE = `Start ${"many words ".repeat(50_000)}NEEDLE ${"more words ".repeat(50_000)}end`;

test("a paste that cannot fit goes to a file, and the session goes on", async () => {
  await using world = tempWorld();
  const fileIn = (request) => /output in (\S+)\]/.exec(sent(request))[1];
  await using model = await scriptedModel([
    (request) => calls("Read", { file_path: fileIn(request), column: 550_007 }),
    says("Found"),
    says("Next"),
  ]);
  windowOf(world, model, 200_000);
  const { outcome } = await runRows(world, model, ["-"], { stdin: PASTE });
  assert.match(outcome.notices[0].text, /does not fit the model's window/);
  assert.equal(readFileSync(fileIn(model.requests[0]), "utf8"), PASTE);
  assert.match(model.lastToolResult(), /^1\tNEEDLE more[^]*continue with column 580007/);
  assert.equal((await runRows(world, model, ["And now?", "-c"])).outcome.answer, "Next");
  assert.ok(sent(model.requests[2]).length < 100_000);
});

test("so does one that only the provider finds too large", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel((request) =>
    sent(request).length > 100_000
      ? fails(400, { message: "prompt is too long: 300000 tokens > 200000 maximum" })
      : says("Fits")
  );
  windowOf(world, model, 2_000_000);
  assert.equal((await runRows(world, model, ["-"], { stdin: PASTE })).outcome.answer, "Fits");
});

test("on a small window, a result is cut to fit and is seen", async () => {
  await using world = tempWorld({ "big.txt": "a line of a long file, with some words\n".repeat(2000) });
  await using model = await scriptedModel([
    calls("Read", { file_path: "big.txt" }),
    calls("Bash", { command: "cat -n big.txt" }),
    says("Done"),
  ]);
  windowOf(world, model, 16_000);
  const { ofType } = await runRows(world, model, ["Go"]);
  assert.deepEqual(
    [ofType("compaction"), model.toolResults().map(({ length }) => length < 12_000)],
    [[], [true, true]],
  );
  assert.match(model.toolResults()[0], /continue with offset/);
});

test("after a crash the model hears, once, that its background work is gone", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    calls("Bash", { command: "sleep 600", run_in_background: true }),
    stalls(),
    says("Ok"),
    says("Ok"),
  ]);
  const { child, exited } = startRows(world, model, ["Go", "--mode", "flow"]);
  await eventually(() => model.requests.length === 2);
  child.kill("SIGKILL");
  await exited;
  for (const _ of [1, 2]) await runRows(world, model, ["Go on", "-c"]);
  assert.equal(
    sent(model.requests[3]).match(/background work is gone and sends no report: shell-\w+ \(sleep 600\)/g).length,
    1,
  );
});

test("a window that a refusal states bounds the results that follow", async () => {
  await using world = tempWorld({ "big.txt": "a line of a long file, with some words\n".repeat(2000) });
  await using model = await scriptedModel([
    calls("Read", { file_path: "big.txt" }),
    fails(400, { message: "prompt is too long: 24000 tokens > 16000 maximum" }),
    calls("Read", { file_path: "big.txt", offset: 100 }),
    says("Done"),
  ]);
  windowOf(world, model, 200_000);
  await runRows(world, model, ["Go"]);
  assert.match(model.lastToolResult(), /^100\t[^]{8000,12000}continue with offset \d+\.\]$/);
});

test("a resumed session hears, once, that the shell is back where it started", async () => {
  await using world = tempWorld({ "sub/a.txt": "a" });
  await using model = await scriptedModel([calls("Bash", { command: "cd sub" }), says("Ok"), says("Ok"), says("Ok")]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  for (const _ of [1, 2]) await runRows(world, model, ["Go on", "-c"]);
  assert.deepEqual(sent(model.requests[3]).match(/(?<=^The shell is now in ).*/gm), [world.project]);
});

const LONG_FILE = Array.from({ length: 9000 }, (_, index) => `line ${index + 1} of a long file`).join("\n");

/** A model with a window of 16,000 tokens, whose first reply is given. */
function cramped(first) {
  let count = 0;
  return scriptedModel((request) =>
    request.text.length > 64_000 ? fails(400, { message: "prompt is too long" }) : count++ ? says("Fits") : first
  );
}

for (const count of [30, 150]) {
  test(`${count} results that only overflow together do not end the session`, async () => {
    await using world = tempWorld({ "big.txt": LONG_FILE });
    const read = (_, index) => calls("Read", { file_path: "big.txt", offset: index * 60 + 1, limit: 60 });
    await using model = await cramped(replies(...Array.from({ length: count }, read)));
    windowOf(world, model, 16_000);
    assert.equal((await runRows(world, model, ["Go"])).outcome.answer, "Fits");
    if (count > 30) return;
    const results = model.toolResults();
    assert.match(results[0], /^1\tline 1 of[^]*\n60\tline 60 of/);
    assert.match(readFileSync(/output in (\S+)\]/.exec(results.at(-1))[1], "utf8"), /^1741\tline 1741 of/);
  });
}

test("a guide that would fill the window is cut, and a short one beside it is whole", async () => {
  await using world = tempWorld({ "AGENTS.md": `@style.md\n${LONG_FILE}`, "style.md": "Use tabs." });
  world.trust();
  await using model = await cramped(says("Fits"));
  windowOf(world, model, 16_000);
  const { outcome } = await runRows(world, model, ["Go"]);
  assert.equal(outcome.answer, "Fits");
  assert.match(outcome.notices[0].text, /AGENTS.md" is too long for the model's window/);
  assert.match(model.requests[0].system, /line 1 of[^]*long file\n\[The rest does not fit[^]*Use tabs\./);
});

test("a request that nothing can shorten fails with the remedies", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([fails(400, { message: "prompt is too long" })]);
  const { error } = (await runRows(world, model, ["Go"])).outcome;
  assert.equal(error.class, "context_overflow");
  assert.match(error.message, /prompt is too long\. The tools and guides alone take about \d+ tokens; use --lean/);
});
