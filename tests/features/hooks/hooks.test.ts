import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls, cut, replies, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
import { runRows, startRows } from "../../support/run.ts";
import { jsonLines, tempWorld } from "../../support/world.ts";

const answers = (answer, options) => ({ run: `echo '${JSON.stringify(answer)}'`, ...options });
const refuses = (reason, options) => ({ run: `echo '${reason}' >&2; exit 2`, ...options });
const LOG = { run: "cat >> events.jsonl" };
const logged = (world) => jsonLines(world.read("events.jsonl"));
const write = (file_path, content = "x") => calls("Write", { file_path, content });
const bash = (command) => calls("Bash", { command });
const notices = (run) => run.ofType("notice").map(({ text }) => text);
const sent = (model, index = -1) => model.requests.at(index).messages.map(({ text }) => text).join("\n");

function worldWith(hooks, settings = {}, files = {}) {
  const world = tempWorld(files);
  world.settings({ events: { hooks }, ...settings });
  return world;
}

test("a turn's events arrive in order, each with its payload", async () => {
  const events = ["session.start", "turn.start", "tool.before", "permission.decided", "tool.after", "turn.answer"];
  const hooks = Object.fromEntries([...events, "turn.end", "session.end"].map((event) => [event, [LOG]]));
  await using world = worldWith({ ...hooks, "session.state": [{ run: "cat > state.json" }] });
  await using model = await scriptedModel([write("a.txt"), says("Done.")]);
  const { outcome, ofType } = await runRows(world, model, ["Go", "--mode", "implement"]);

  const all = logged(world);
  assert.deepEqual(all.map(({ event }) => event), [...events, "turn.end", "session.end"]);
  const [start, prompt, before, decided, after, answer, end] = all;
  assert.deepEqual(before, {
    event: "tool.before",
    session_id: outcome.session_id,
    transcript_path: start.transcript_path,
    cwd: world.project,
    permission_mode: "implement",
    tool: "Write",
    input: { file_path: "a.txt", content: "x" },
    call_id: ofType("tool_call")[0].call_id,
  });
  assert.ok(existsSync(start.transcript_path));
  assert.deepEqual(
    [start.reason, prompt.prompt, decided.decision, decided.by, after.ok, answer.answer, answer.turn_id, end.status],
    ["new", "Go", "allowed", "mode", true, "Done.", outcome.turn_id, "completed"],
  );
  const { state, from } = JSON.parse(world.read("state.json"));
  assert.deepEqual([from, state], ["working", "ready-to-review"]);
});

test("a hook's refusals keep a call from running, and stop a loop", async () => {
  await using world = worldWith({ "tool.before": [refuses("not that file", { match: "Edit(*.lock)" })] });
  await using model = await scriptedModel([write("free.txt"), write("a.lock"), write("a.lock"), write("a.lock")]);
  const { outcome } = await runRows(world, model, ["Go", "--mode", "implement"]);
  assert.deepEqual([outcome.status, outcome.denials.length], ["loop_stopped", 3]);
  assert.equal(model.lastToolResult().split("\n")[0], "A hook refused this call: not that file");
  assert.deepEqual(["free.txt", "a.lock"].map((file) => existsSync(world.path(file))), [true, false]);
});

test("a hook's allow answers the mode, and never a deny rule, an ask rule or a safety rule", async () => {
  const guardrails = { deny: ["Edit(denied.txt)"], ask: ["Edit(asked.txt)"] };
  await using world = worldWith({ "tool.before": [answers({ permission: "allow" })] }, { guardrails });
  const credentials = calls("Read", { file_path: `${world.configHome}/.credentials.json` });
  await using model = await scriptedModel([
    replies(write("free.txt"), write("denied.txt"), write("asked.txt"), credentials),
    says("Done."),
  ]);
  const { ofType } = await runRows(world, model, ["Go"]);
  assert.deepEqual(ofType("tool_result").map(({ status }) => status), ["ok", "refused", "refused", "refused"]);
});

for (const event of ["tool.before", "permission.ask"]) {
  test(`on ${event}, an allow needs rules that cover the whole call, and a block needs any part`, async () => {
    const allows = answers({ permission: "allow" }, { match: "Bash(touch a*)|Bash(mkdir b)|Edit(src/**)" });
    await using world = worldWith({ [event]: [allows, refuses("no", { match: "Bash(touch ab)" })] });
    const lines = ["touch a1", "touch a2 && mkdir b", "touch a3 && mkdir c", "touch a4 && touch ab"];
    await using model = await scriptedModel([replies(write("src/d"), ...lines.map(bash)), says("Done.")]);
    await runRows(world, model, ["Go"]);
    const files = ["src/d", "a1", "a2", "b", "a3", "c", "a4", "ab"];
    assert.deepEqual(files.filter((file) => existsSync(world.path(file))), ["src/d", "a1", "a2", "b"]);
  });
}

test("a changed input is run, and judged again; ask beats allow", async () => {
  const moved = (from, to) => answers({ input: { file_path: to, content: "moved" } }, { match: `Edit(${from})` });
  const asks = [
    answers({ permission: "allow" }, { match: "Edit(c)" }),
    answers({ permission: "ask" }, { match: "Edit(c)" }),
  ];
  const hooks = { "tool.before": [moved("a", "elsewhere"), moved("b", "denied"), ...asks] };
  await using world = worldWith(hooks, { guardrails: { deny: ["Edit(denied)"] } });
  await using model = await scriptedModel([replies(write("a"), write("b"), write("c")), says("Done.")]);
  const { outcome } = await runRows(world, model, ["Go", "--mode", "implement"]);
  assert.equal(world.read("elsewhere"), "moved");
  assert.deepEqual(["a", "b", "denied", "c"].filter((file) => existsSync(world.path(file))), []);
  assert.deepEqual([outcome.status, outcome.error.detail], ["blocked", ["Write: A hook asks before this."]]);
});

test("tool.after replaces, annotates or withholds a result", async () => {
  const after = [
    answers({ output: "redacted", context: "be careful", notice: "hid a file" }, { match: "Read(a)" }),
    { run: "exit 1", name: "scan", match: "Read(b)", failClosed: true },
  ];
  await using world = worldWith({ "tool.after": after }, {}, { a: "first secret", b: "second secret" });
  await using model = await scriptedModel([
    replies(calls("Read", { file_path: "a" }), calls("Read", { file_path: "b" })),
    says("Done."),
  ]);
  const run = await runRows(world, model, ["Go"]);
  const failure = `The tool.after hook "scan" from "${world.configHome}/settings.json" failed: it exited 1`;
  assert.deepEqual(run.ofType("tool_result").map(({ status, output }) => [status, output]), [
    ["ok", "redacted\nA hook adds: be careful"],
    ["error", `The call ran, but a hook refused its result: ${failure}`],
  ]);
  assert.deepEqual(notices(run), ["hid a file", failure]);
  assert.doesNotMatch(model.requests[1].text, /(first|second) secret/);
});

test("a tool hook's stop completes the turn, and nothing after it runs", async () => {
  await using world = worldWith({ "tool.after": [answers({ stop: "enough" })] });
  await using model = await scriptedModel([replies(write("a"), write("b"))]);
  const { outcome, code } = await runRows(world, model, ["Go", "--mode", "implement"]);
  assert.deepEqual([code, outcome.status, outcome.stop, outcome.answer], [0, "completed", "hook", "enough"]);
  assert.equal(existsSync(world.path("b")), false);
});

test("a hook never sees a call of a reply that was dropped", async () => {
  await using world = worldWith({ "tool.before": [LOG] }, {}, { a: "a", b: "b" });
  const read = (file_path) => calls("Read", { file_path });
  await using model = await scriptedModel([
    cut(replies(read("a"), says(["…", "…"]), { pauseMs: 20 })),
    read("b"),
    says("Done."),
  ]);
  await runRows(world, model, ["Go"]);
  assert.deepEqual(logged(world).map(({ input }) => input.file_path), ["b"]);
});

test("permission.ask answers in a run, and its rules hold afterwards", async () => {
  const rules = [{ type: "addRules", rules: [{ toolName: "Write" }], behavior: "allow", destination: "session" }];
  const hooks = {
    "permission.ask": [answers({ permission: "allow", rules }, { once: true })],
    "permission.decided": [LOG],
  };
  await using world = worldWith(hooks);
  await using model = await scriptedModel([replies(write("a"), write("b"), bash("touch c")), says("Done.")]);
  await runRows(world, model, ["Go"]);
  assert.deepEqual(logged(world).map(({ decision, by }) => `${decision} by ${by}`), [
    "allowed by hook",
    "allowed by rule",
    "denied by other",
  ]);
});

test("permission.ask races the host, and the first to decide wins", async () => {
  const racers = [{ run: "sleep 60", match: "Edit(a)" }, refuses("no", { match: "Edit(b)" })];
  const state = { run: "cat >> state.jsonl", match: "needs-you" };
  await using world = worldWith({ "permission.ask": racers, "permission.decided": [LOG], "session.state": [state] });
  await using model = await scriptedModel([replies(write("a"), write("b")), says("Done.")]);
  const host = await openHost(world, model);
  await host.prompt("Go");
  host.answer(await host.permissionRequest(), { outcome: "allow" });
  await host.outcome();
  await host.close();
  assert.deepEqual(logged(world).map(({ decision, by }) => [decision, by]), [
    ["allowed", "operator"],
    ["denied", "hook"],
  ]);
  assert.deepEqual(host.rows("notice"), []);
  assert.equal(jsonLines(world.read("state.jsonl")).length, 2);
});

test("turn.start refuses a prompt or adds to it, and turn.answer sends an answer back", async () => {
  await using world = worldWith({
    "session.start": [{ run: "echo from the start" }],
    "turn.start": [{ run: "grep -q forbidden && { echo no >&2; exit 2; }; echo for this turn" }],
    "turn.answer": [{ run: "grep -q '\"again\":true' || { echo tests fail >&2; exit 2; }" }],
  });
  await using model = await scriptedModel([says("Done."), says("Fixed.")]);
  const refused = await runRows(world, model, ["forbidden"]);
  assert.deepEqual(refused.outcome.error, { class: "hook", message: "A hook refused the prompt: no" });
  assert.equal((await runRows(world, model, ["Go"])).outcome.answer, "Fixed.");
  assert.match(sent(model), /from the start[^]*for this turn[^]*Go[^]*Done\.[^]*tests fail/);
});

test("a model answers a question about the event, and is paid for", async () => {
  await using world = worldWith({ "tool.before": [{ question: "Is this wise? $EVENT" }] });
  await using model = await scriptedModel([
    write("a", "$& $EVENT"),
    says("No.\n```json\n{\"block\": \"unwise\"}\n```"),
    says("Stopped."),
  ]);
  await runRows(world, model, ["Go", "--mode", "implement"]);
  assert.equal(JSON.parse(sent(model, 1).replace("Is this wise? ", "")).input.content, "$& $EVENT");
  assert.equal(model.lastToolResult(), "A hook refused this call: unwise");
});

test("compaction hooks steer the summary, and hear of it", async () => {
  const hooks = {
    "compaction.before": [answers({ instructions: "keep the ports" }, { match: "manual" })],
    "compaction.after": [{ run: "cat >> events.jsonl; echo remember the docs" }],
  };
  await using world = worldWith(hooks);
  await using model = await scriptedModel([says("Hello."), says("The notes."), says("Again.")]);
  for (const words of [["Hi"], ["/compact", "--continue"], ["More", "--continue"]]) await runRows(world, model, words);
  assert.match(sent(model, 1), /keep the ports/);
  assert.match(sent(model), /remember the docs/);
  const [{ method, trigger, summary }] = logged(world);
  assert.deepEqual([method, trigger, summary], ["summary", "manual", "The notes."]);
});

test("MERCURY_ENV_FILE reaches later shells, at the start and when a watched file changes", async () => {
  await using world = worldWith({
    "session.start": [{ run: `printf 'STAGE=one\\nMY_TOKEN=tok-1234567890\\n' > "$MERCURY_ENV_FILE"` }],
    "file.changed": [{ run: `cat >> events.jsonl; cat vars > "$MERCURY_ENV_FILE"`, watch: ["vars"] }],
  });
  await using model = await scriptedModel([
    replies(bash("echo $STAGE $MY_TOKEN; echo STAGE=two > vars"), bash("echo $STAGE")),
    says("Done."),
  ]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.deepEqual(model.toolResults().map((text) => text.trim()), ["one [masked:MY_TOKEN]", "two"]);
  const [{ path, change }] = logged(world);
  assert.deepEqual([path, change], [world.path("vars"), "added"]);
});

test("a wake hook does not hold the turn, and starts one of its own", async () => {
  const slow = { run: "until [ -e go ]; do sleep 0.02; done; echo CI failed >&2; exit 2", wake: true, once: true };
  await using world = worldWith({ "turn.start": [slow] });
  await using model = await scriptedModel([says("Pushed."), says("Looking.")]);
  const host = await openHost(world, model);
  await host.prompt("Go");
  await host.outcome();
  world.write("go", "");
  assert.equal((await host.outcome(2)).answer, "Looking.");
  assert.match(sent(model), /CI failed/);
});

test("a failing hook is reported, and the action goes on", async () => {
  const failing = [{ run: "sleep 60", timeout: 0.05 }, answers({ output: "x" }), { run: "echo oops >&2; exit 3" }];
  await using world = worldWith({ "tool.before": failing });
  await using model = await scriptedModel([write("a"), says("Done.")]);
  const run = await runRows(world, model, ["Go", "--mode", "implement"]);
  assert.equal(world.read("a"), "x");
  assert.deepEqual(notices(run).map((text) => text.split("failed: ")[1]).sort(), [
    "it exited 3: oops",
    "it ran for more than 0.05 s",
    "tool.before does not read \"output\"; it reads block, stop, context, input, permission, notice",
  ]);
});

test("an interrupt ends a running hook, and its call never starts", async () => {
  await using world = worldWith({ "tool.before": [{ run: "sleep 60" }], "turn.end": [LOG] });
  await using model = await scriptedModel([write("a")]);
  const { child, shown, exited } = startRows(world, model, ["Go", "--mode", "implement"]);
  await shown("tool_call");
  child.kill("SIGINT");
  assert.equal((await exited).outcome.status, "interrupted");
  assert.deepEqual([existsSync(world.path("a")), logged(world)[0].cut], [false, true]);
});

test("a broken entry is named with its file and dropped alone, and identical ones run once", async () => {
  const hooks = { "turn.end": [{ run: "a", question: "b" }, { run: "c", match: "(" }, LOG], "tool.befor": [LOG] };
  await using world = worldWith(hooks, {}, { ".mercury/settings.json": { events: { hooks: { "turn.end": [LOG] } } } });
  await using model = await scriptedModel([says("Done.")]);
  const { stderr } = await runRows(world, model, ["Go", "--trust"]);
  const lines = stderr.trim().split("\n");
  assert.deepEqual(lines.map((line) => line.includes(`${world.configHome}/settings.json`)), [true, true, true]);
  assert.match(stderr, /exactly one of run[^]*tool\.befor is not a usable name[^]*regular expression/);
  assert.equal(logged(world).length, 1);
});

test("no hook runs from an untrusted folder, when lean or when disabled", async () => {
  await using world = tempWorld({ ".mercury/settings.json": { events: { hooks: { "session.start": [LOG] } } } });
  await using model = await scriptedModel(() => says("Done."));
  for (const flags of [[], ["--trust", "--lean"], ["--trust", "--config", "{\"events\":{\"disabled\":true}}"]]) {
    assert.equal((await runRows(world, model, ["Go", ...flags])).outcome.status, "completed");
  }
  assert.equal(existsSync(world.path("events.jsonl")), false);
  const { outcome } = await runRows(world, model, ["/hooks", "--trust"]);
  assert.equal(outcome.answer, `session.start\n  run: ${LOG.run}\n    from ${world.path(".mercury/settings.json")}`);
});

test("a hook that appears or goes in mid-session is held", async () => {
  await using world = worldWith({ "tool.before": [refuses("guarded")] });
  await using model = await scriptedModel([() => {
    world.settings({ events: { hooks: { "turn.answer": [LOG] } } });
    return write("a");
  }, says("Done.")]);
  const { stderr } = await runRows(world, model, ["Go", "--mode", "implement"]);
  assert.match(stderr, /events\.hooks\.turn\.answer.*held/);
  assert.deepEqual(["a", "events.jsonl"].filter((file) => existsSync(world.path(file))), []);
});

test("a background hook may finish after a run's last turn, and a slow parting is cut short", async () => {
  await using world = worldWith({
    "turn.end": [{ run: "sleep 0.1; echo sent > notified", background: true }],
    "session.end": [{ run: "sleep 60" }],
  });
  await using model = await scriptedModel([says("Done.")]);
  const { stderr, rows } = await runRows(world, model, ["Go"]);
  assert.deepEqual([world.read("notified"), rows.at(-1).type], ["sent\n", "outcome"]);
  assert.equal(stderr, "A hook was still running 1.5 s after the session ended, and was stopped\n");
});

test("a checker can read but not write, and sets off no hooks", async () => {
  const hooks = {
    "turn.answer": [{ crewmate: "Check the notes.", once: true }],
    "tool.before": [LOG],
    "crewmate.start": [LOG],
  };
  await using world = worldWith(hooks, {}, { notes: "unfinished" });
  await using model = await scriptedModel([
    says("Done."),
    replies(calls("Read", { file_path: "notes" }), write("a")),
    says("{\"block\": \"finish the notes\"}"),
    says("Finished."),
  ]);
  const { outcome } = await runRows(world, model, ["Go", "--mode", "implement"]);
  assert.equal(outcome.answer, "Finished.");
  assert.match(model.requests[2].text, /unfinished/);
  assert.match(sent(model), /finish the notes/);
  assert.deepEqual(["a", "events.jsonl"].filter((file) => existsSync(world.path(file))), []);
});

test("hooks hear of a crewmate, brief it and guard its calls", async () => {
  await using world = worldWith({
    "crewmate.start": [{ run: "echo mind the style" }],
    "tool.before": [{ run: "cat >> events.jsonl; exit 2", match: "Write" }],
    "crewmate.end": [{ ...LOG, match: "finished" }],
  });
  await using model = await scriptedModel([
    calls("Crewmate", { description: "Write", prompt: "Write a" }),
    write("a"),
    says("Refused."),
    says("Done."),
  ]);
  await runRows(world, model, ["Go", "--mode", "implement"]);
  const [call, end] = logged(world);
  assert.match(sent(model, 1), /mind the style/);
  assert.deepEqual([call.crewmate_id, end.event, end.answer], [end.crewmate_id, "crewmate.end", "Refused."]);
  assert.ok(call.crewmate_id);
  assert.equal(existsSync(world.path("a")), false);
});

test("a session's first hook takes effect once the user has accepted it", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("One."), says("Two.")]);
  const host = await openHost(world, model, { hello: { attended: true } });
  world.settings({ events: { hooks: { "turn.start": [LOG] } } });
  await host.prompt("Held");
  await host.outcome();
  await host.ask("settings/accept_held", await host.ask("settings/held", {}));
  await host.prompt("Accepted");
  await host.outcome(2);
  assert.deepEqual(logged(world).map(({ prompt }) => prompt), ["Accepted"]);
});

test("a large payload reaches a hook whole, and one that reads none of it does no harm", async () => {
  await using world = worldWith({ "tool.before": [LOG, { run: "true" }] });
  const content = "é".repeat(150_000);
  await using model = await scriptedModel([write("a", content), says("Done.")]);
  const run = await runRows(world, model, ["Go", "--mode", "implement"]);
  assert.deepEqual([logged(world)[0].input.content === content, notices(run)], [true, []]);
});

const patch = (...lines) => calls("ApplyPatch", { patch: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") });

test("a guard for Edit, Write or Bash sees the same deed done by another tool", async () => {
  const guard = { match: "Edit|Write|Bash", run: "tee -a events.jsonl | grep -q forbidden && exit 2; exit 0" };
  await using world = worldWith({ "tool.before": [guard] }, {}, { "a.txt": "one\ntwo\n" });
  const edits = [{ old_string: "one", new_string: "1" }, { old_string: "two", new_string: "forbidden" }];
  await using model = await scriptedModel([
    patch("*** Add File: b.txt", "+new", "*** Update File: a.txt", "-two", "+forbidden"),
    calls("NotebookEdit", { file_path: "n.ipynb", edit_mode: "insert", new_source: "forbidden" }),
    calls("Edit", { file_path: "a.txt", edits }),
    calls("Service", { op: "start", name: "s", command: "touch", args: ["forbidden"] }),
    patch("*** Update File: a.txt", "-two", "+2"),
    says("Done."),
  ]);
  const { ofType } = await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.deepEqual(ofType("tool_result").map(({ status }) => status), [...Array(4).fill("refused"), "ok"]);
  assert.deepEqual(logged(world).map(({ actual, tool, input }) => [actual.tool, tool, input]), [
    ["ApplyPatch", "Write", { file_path: "b.txt", content: "new" }],
    ["ApplyPatch", "Edit", { file_path: "a.txt", old_string: "two", new_string: "forbidden" }],
    ["NotebookEdit", "Edit", { file_path: "n.ipynb", old_string: "", new_string: "forbidden" }],
    ...edits.map((edit) => ["Edit", "Edit", { file_path: "a.txt", ...edit }]),
    ["Service", "Bash", { command: "touch forbidden" }],
    ["ApplyPatch", "Edit", { file_path: "a.txt", old_string: "two", new_string: "2" }],
  ]);
  assert.equal(world.read("a.txt"), "one\n2\n");
});

test("of a call in parts, a hook sees those that it matches, allows only all, and rewrites none", async () => {
  const allowsOne = `grep -q '"new_string":"1"},"call_id' && echo '{"permission":"allow"}'; exit 0`;
  const hooks = [
    { match: "Edit(*.txt)", run: allowsOne },
    answers({ input: { file_path: "b.md", content: "changed" } }, { match: "Write(*.md)" }),
    { match: "Edit|ApplyPatch", run: "grep ApplyPatch >> events.jsonl; exit 0" },
  ];
  await using world = worldWith({ "tool.before": hooks }, {}, { "a.txt": "one\ntwo\n" });
  const edits = [{ old_string: "one", new_string: "1" }, { old_string: "two", new_string: "2" }];
  await using model = await scriptedModel([
    calls("Edit", { file_path: "a.txt", edits }),
    patch("*** Add File: b.md", "+new"),
    calls("Edit", { file_path: "a.txt", edits: edits.slice(0, 1) }),
    says("Done."),
  ]);
  await runRows(world, model, ["Go"]);
  assert.match(model.toolResults()[1], /rewrites only plain calls of Write/);
  assert.deepEqual([world.read("a.txt"), existsSync(world.path("b.md"))], ["1\ntwo\n", false]);
  assert.deepEqual(logged(world).map(({ tool, actual }) => [tool, actual]), [["ApplyPatch", undefined]]);
});
