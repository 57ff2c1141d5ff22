// The transcripts in tests/fixtures/conversations were written by Claude Code 2.1.358 and Codex 0.177.4, run against
// the scripted model. Their paths are stand-ins, and the programs' own prompts are taken out.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { bootWorld } from "../../support/booting.ts";
import { journalsOf, promptsIn, runRows } from "../../support/run.ts";
import { ROOT, tempWorld } from "../../support/world.ts";

const CLAUDE = "96ef2724-ae59-4dfe-9904-3c1a03cbaa8a";
const CODEX = "01a2d6e5-f290-7f51-b60e-6da0a6337727";

function place(world, name, { cwd = world.project, id = name === "codex" ? CODEX : CLAUDE } = {}) {
  const file = name.startsWith("codex")
    ? join(world.home, `.codex/sessions/2027/01/02/rollout-2027-01-02T14-55-23-${id}.jsonl`)
    : join(world.home, ".claude/projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);
  const recorded = readFileSync(join(ROOT, "tests/fixtures/conversations", `${name}.jsonl`), "utf8");
  world.write(file, recorded.replaceAll("/PROJECT", cwd));
  return file;
}

const callsIn = ({ messages }) => messages.flatMap(({ calls = [] }) => calls).map(({ name }) => name);

for (const wire of ["messages", "responses", "gemini", "chat"]) {
  test(`a Claude Code conversation goes on over the ${wire} wire, and stays as it was`, async () => {
    await using world = tempWorld();
    const file = place(world, "claude");
    const before = world.read(file);
    await using model = await scriptedModel([says("Done.")], { wire });
    const { outcome, stderr } = await runRows(world, model, ["Go on", "-r", CLAUDE]);
    assert.equal(outcome.answer, "Done.");
    assert.match(stderr, /^Carried over from Claude Code, where \S+ stays as it is\. Here it is the session \S+\n$/);
    const [request] = model.requests;
    assert.deepEqual(promptsIn(request), ["Use port 8080", "Now update the docs", "Go on"]);
    assert.deepEqual(callsIn(request), ["Read", "Bash", "Edit", "Bash", "Write", "Bash"]);
    assert.match(model.toolResults().join("\n"), /1\t80[^]*cannot access[^]*8080[^]*requires approval/);
    assert.equal(world.read(file), before);
  });
}

test("a Codex conversation goes on with our tools' names, and without its own preamble", async () => {
  await using world = tempWorld();
  place(world, "codex");
  await using model = await scriptedModel([says("Done.")]);
  await runRows(world, model, ["Go on", "-r", CODEX]);
  const [request] = model.requests;
  assert.deepEqual(promptsIn(request).join(" ").split(/\s+/), "Which port? Now update the docs Go on".split(" "));
  const [call] = request.body.messages[1].content.filter(({ type }) => type === "tool_use");
  assert.deepEqual([call.name, call.input], ["Bash", { command: "cat port.txt" }]);
  assert.deepEqual(request.body.messages[2].content.map(({ is_error }) => !!is_error), [false, true]);
});

test("a compacted conversation goes on from its summary, and exports whole", async () => {
  await using world = tempWorld();
  place(world, "claude-compacted");
  await using model = await scriptedModel([says("Done.")]);
  const { outcome } = await runRows(world, model, ["Go on", "-r", CLAUDE]);
  const [request] = model.requests;
  assert.match(request.text, /The user asked what is here.*There is one file.*Its name\?.*Go on/);
  assert.doesNotMatch(request.text, /What is here\?|Look around/);
  assert.match((await world.mercury(["sessions", "export", outcome.session_id])).stdout, /What is here\?/);
});

test("a Codex fork has the conversation that it came from, up to the fork and from its summary", async () => {
  await using world = tempWorld();
  const [base, fork] = ["01a2d704-74ba-72c1-aca4-9156a45b8d7b", "01a2d704-7d1a-7951-b0ee-fb764d365e3a"];
  const later = { ordinal: 42, type: "response_item", payload: { type: "message", role: "user", content: "Later" } };
  appendFileSync(place(world, "codex-compacted", { id: base }), JSON.stringify(later));
  place(world, "codex-fork", { id: fork });
  await using model = await scriptedModel([says("Done.")]);
  const { stderr } = await runRows(world, model, ["Go on", "-r", fork]);
  assert.doesNotMatch(stderr, /Passed over/);
  assert.match(model.requests[0].text, /SUMMARY: port is 80/);
  assert.deepEqual(promptsIn(model.requests[0]), ["More", "Forked prompt", "Go on"]);
});

test("their id leads to our copy, until they have gone on; what is not known is passed over and named", async () => {
  await using world = tempWorld();
  const file = place(world, "claude");
  await using model = await scriptedModel([says("One."), says("Two."), says("Three.")]);
  await runRows(world, model, ["First", "-r", CLAUDE]);
  await runRows(world, model, ["Second", "-r", CLAUDE]);
  assert.deepEqual([promptsIn(model.requests[1]).slice(2), journalsOf(world).length], [["First", "Second"], 1]);

  // A rewind to the start, and then a call that never ended.
  const [first] = world.read(file).split("\n").filter((line) => line.includes("\"uuid\"")).map(JSON.parse);
  const call = { type: "tool_use", id: "a:1", name: "Bash", input: { command: `echo ${model.env.ANTHROPIC_API_KEY}` } };
  const added = [
    { type: "hologram", uuid: "h", parentUuid: first.uuid },
    { type: "assistant", uuid: "a", parentUuid: "h", message: { id: "m", content: [call] } },
  ];
  appendFileSync(file, `${added.map((record) => JSON.stringify(record)).join("\r\n")}\n{"type":"us`);
  utimesSync(file, new Date(), new Date(Date.now() + 5000));
  const { stderr } = await runRows(world, model, ["Third", "-r", CLAUDE]);
  assert.match(stderr, /Passed over 2 records that Mercury does not know \(hologram, damaged line\)/);
  assert.deepEqual(promptsIn(model.requests[2]), ["Use port 8080", "Third"]);
  assert.match(model.lastToolResult(), /ended before this call had a result/);
  assert.ok(!model.requests[2].text.includes(model.env.ANTHROPIC_API_KEY));
});

test("calls that a gateway gave one id each keep their own result", async () => {
  await using world = tempWorld();
  const step = (word) => [
    {
      type: "assistant",
      message: { id: word, content: [{ type: "tool_use", id: "call_0", name: "Bash", input: {} }] },
    },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "call_0", content: word }] } },
  ];
  const records = [{ type: "user", message: { content: "Count" } }, ...step("one"), ...step("two")]
    .map((record, index) => JSON.stringify({ ...record, uuid: `${index}`, parentUuid: `${index - 1}` }));
  world.write(place(world, "claude"), records.join("\n"));
  await using model = await scriptedModel([says("Done.")]);
  await runRows(world, model, ["Go on", "-r", CLAUDE]);
  assert.deepEqual(model.toolResults(), ["one", "two"]);
});

test("the chat opens a conversation by their id", async () => {
  await using world = await bootWorld();
  place(world, "codex");
  assert.match(await world.boot(["-r", CODEX]).waitFor("Carried over from Codex"), /It is 8080/);
});

test("the picker lists this folder's conversations beside ours, with branch and preview", async () => {
  await using world = await bootWorld([says("Our answer."), says("Went on.")]);
  world.git("init", "-b", "our-branch");
  await runRows(world, world.model, ["Our prompt"]);
  // Files that are written within one tick of the clock have no order.
  for (const [name, seconds] of [["claude", 1], ["codex", 2]]) {
    utimesSync(place(world, name), new Date(), new Date(Date.now() + seconds * 1000));
  }
  place(world, "claude-compacted", { cwd: `${world.project}-other`, id: crypto.randomUUID() });
  const terminal = world.boot(["-r"]);
  const screen = await terminal.waitFor("Every project");
  assert.match(screen, /Use port 8080 .* Claude Code · fix-port/);
  assert.match(screen, /Which port\? .* Codex/);
  assert.match(screen, /Our prompt .* our-branch/);
  assert.match(screen, /You: Now update the docs .*\n. Answer: none yet/);
  assert.doesNotMatch(screen, /What is here/);
  terminal.press("down", "down");
  await terminal.waitFor("Answer: Our answer.");
  terminal.press("up", "enter");
  assert.match(await terminal.waitFor("Carried over from Claude Code"), /The port is 8080 now/);
  await terminal.submit("Go on");
  await terminal.waitFor("Went on.");
});
