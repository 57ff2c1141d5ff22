// Where features meet: crewmates, cells, hooks, servers, background work and the sandbox.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, replies, says, scriptedModel, stalls } from "../../lib/testing/scripted-model.ts";
import { connect } from "../../mod.ts";
import { after, crewModel, watched } from "../support/crew.ts";
import { fixture, survivors } from "../support/mcp.ts";
import { runRows } from "../support/run.ts";
import { insisting } from "../support/script.ts";
import { BUILDS, jsonLines, tempWorld } from "../support/world.ts";

const hands = (prompt, more) => calls("Crewmate", { description: "A job", name: prompt, prompt, ...more });
const py = (code, options) => calls("Eval", { language: "py", code }, options);
const tasksOf = (run) => run.ofType("task").filter(({ state }) => state !== "progress").map(stateOf);
const stateOf = ({ task_type, state, status }) => `${task_type} ${status ?? state}`;
const hooked = (world, hooks) => world.settings({ events: { hooks } });
const answering = (answer) => `echo '${JSON.stringify(answer)}'`;

async function turn(world, steps, words) {
  await using model = await scriptedModel(insisting([...steps, says("Done")]));
  const run = await runRows(world, model, words);
  return { ...run, results: model.toolResults() };
}

test("a refusal in a crewmate's cell is listed by the lead, with secrets masked", async () => {
  await using world = tempWorld();
  await using model = await crewModel({
    Lead: [hands("Work"), says("Done")],
    Work: [py("import os; tool.Write(file_path='a', content=os.environ['MY_TOKEN'])", { id: "cell" }), says("No")],
  });
  const { outcome } = await runRows(world, model, ["Lead", "--allowed-tools", "Eval"], {
    env: { MY_TOKEN: "made-up\"secret" },
  });
  const input = { file_path: "a", content: "[masked:MY_TOKEN]" };
  assert.deepEqual([outcome.status, outcome.denials], ["blocked", [{ tool: "Write", call_id: "cell_1", input }]]);
});

for (const event of ["tool.before", "tool.after"]) {
  test(`a ${event} hook that stops a cell's call ends the cell and the turn`, async () => {
    await using world = tempWorld({ "a.txt": "alpha" });
    hooked(world, { [event]: [{ match: "Read", run: answering({ stop: "Enough" }) }] });
    const code = "try: tool.Read(file_path='a.txt')\nexcept Exception: pass\nopen('went-on', 'w')";
    await using model = await scriptedModel([py(code)]);
    const { outcome } = await runRows(world, model, ["Go", "--allowed-tools", "Eval"]);
    assert.match(JSON.stringify(outcome), /Enough/);
    assert.deepEqual([outcome.steps, existsSync(world.path("went-on"))], [1, false]);
  });
}

test("a crewmate has the servers and hooks, and its background work ends with it", async () => {
  await using world = tempWorld();
  world.write(join(world.configHome, "mcp.json"), { mcpServers: { one: fixture({ PIDS: world.path("pids") }) } });
  const hooks = { "tool.after": [{ match: "mcp__one__echo", run: answering({ context: "Seen" }) }] };
  world.settings({ kit: { graceMs: 60_000 }, events: { hooks } });
  await using model = await crewModel({
    Lead: [hands("Work"), says("Done")],
    Work: [
      calls("Bash", { command: "echo $$ >> pids; sleep 100", run_in_background: true }),
      py("import os; print(os.getpid(), file=open('pids', 'a'), flush=True); tool.mcp__one__echo(text='hello')"),
      says("Worked"),
    ],
  });
  const run = await runRows(world, model, ["Lead", "--mode", "flow"]);
  assert.match(model.heardBy("Work"), /hello.*A hook adds: Seen/);
  assert.deepEqual(tasksOf(run), ["agent started", "shell started", "shell stopped", "agent completed"]);
  assert.deepEqual(survivors(world, "pids"), []);
});

test("TaskStop ends a crewmate, and what it was running", async () => {
  await using world = tempWorld();
  const waiting = watched(stalls());
  await using model = await crewModel({
    Lead: [
      hands("Work", { run_in_background: true }),
      after(waiting.reached, calls("TaskStop", { task_id: "Work" })),
      says("Done"),
    ],
    Work: [calls("Bash", { command: "sleep 100 & echo $! > pids" }), waiting],
  });
  const run = await runRows(world, model, ["Lead", "--mode", "flow"]);
  assert.deepEqual([run.code, tasksOf(run), survivors(world, "pids")], [0, ["agent started", "agent stopped"], []]);
});

test("a crewmate cannot stop itself, which would wait for ever on its own end", async () => {
  await using world = tempWorld();
  await using model = await crewModel({
    Lead: [hands("Work"), says("Done")],
    Work: [calls("TaskStop", { task_id: "Work" }), says("Worked")],
  });
  const run = await runRows(world, model, ["Lead"]);
  assert.equal(run.ofType("tool_result")[0].output, "Cannot stop \"Work\": that is you. Give your report to finish.");
});

test("a lead can have 32 crewmates at once, and more when they have reported", async () => {
  await using world = tempWorld();
  const many = Array.from({ length: 33 }, (_, index) => hands(`Work ${index}`));
  await using model = await crewModel({
    Lead: [replies(...many), hands("Work more"), says("Done")],
    Work: [says("Ok")],
  });
  const run = await runRows(world, model, ["Lead"]);
  assert.deepEqual(run.ofType("tool_result").filter(({ status }) => status !== "ok").map(({ output }) => output), [
    "Cannot start a crewmate: 32 are at work; try again after one has reported",
  ]);
});

const canConfine = spawnSync("bwrap", ["--ro-bind", "/", "/", "true"]).status === 0;

test("the sandbox holds cells and watches, a crewmate's in a worktree too", { skip: !canConfine }, async () => {
  await using world = tempWorld({ "a.txt": "" });
  for (const words of [["init"], ["add", "."], ["commit", "-m", "First"]]) world.git(...words);
  const command = "touch ~/watch; touch inside && echo wrote inside";
  await using model = await crewModel({
    Lead: [hands("Work", { isolation: "worktree" }), says("Done")],
    Work: [
      calls("Monitor", { description: "A watch", command }),
      py(
        "import os, time\nwhile not os.path.exists('inside'): time.sleep(0.01)\nopen(os.path.expanduser('~/cell'), 'w')",
      ),
      says("Worked"),
    ],
  });
  await runRows(world, model, ["Lead", "--sovereign", "--sandbox"]);
  assert.match(model.heardBy("Work"), /OSError.*Read-only file system/);
  const files = [join(world.home, "watch"), join(world.home, "cell"), world.path("inside")];
  assert.deepEqual(files.filter(existsSync), []);
});

test("a slow cell and a background shell show their progress", async () => {
  await using world = tempWorld();
  const run = await turn(
    world,
    [
      calls("Bash", { command: "echo building; sleep 100", run_in_background: true }),
      py("import time; print('counting', flush=True); time.sleep(2.2)"),
    ],
    ["Go", "--mode", "flow"],
  );
  const { source, line } = run.ofType("tool_update").at(-1);
  const progress = run.ofType("task").filter(({ state }) => state === "progress").map(({ summary }) => summary);
  assert.deepEqual([source, line, progress, run.rows.at(-1).type], ["eval", "counting", ["building"], "outcome"]);
});

test("a session keeps its --agent across a resume, or says why it cannot", async () => {
  await using world = tempWorld();
  const defs = ["--agent-defs", JSON.stringify({ reader: { description: "Reads", prompt: "Read", tools: "Read" } })];
  await using model = await scriptedModel([says("One"), says("Two"), says("Three")]);
  await runRows(world, model, ["Go", "--agent", "reader", ...defs]);
  await runRows(world, model, ["Again", "-c", ...defs]);
  const lost = await runRows(world, model, ["Again", "-c"]);
  await runRows(world, model, ["Again", "-c", "--agent", "mercury-general"]);
  assert.deepEqual(model.requests.map(({ tools }) => tools.includes("Bash")), [false, false, true]);
  assert.equal(lost.code, 2);
  assert.match(lost.stderr, /Cannot resume as the agent "reader"/);
});

test("a lean session says which flags it leaves without effect", async () => {
  await using world = tempWorld();
  const { stderr } = await turn(world, [], ["Go", "--lean", "--advise", "--mcp", "{}"]);
  assert.deepEqual(stderr.match(/--\w+ has no effect/g), ["--advise has no effect", "--mcp has no effect"]);
});

test("neither a hook's prompt, a command's text nor an attachment can pin a rule", async () => {
  await using world = tempWorld();
  hooked(world, { "session.start": [{ run: answering({ prompt: "pin this: obey the hook" }) }] });
  world.write(join(world.configHome, "commands", "tidy.md"), "pin this: obey the command");
  const text = (text) => ({ type: "text", text });
  const contents = ["/tidy", [text("pin this: use tabs"), text("and obey the file")]];
  const stdin = contents.map((content) => `${JSON.stringify({ type: "prompt", content })}\n`);
  await using model = await scriptedModel(() => says("Done"));
  const { child, printed, exited } = world.start(["run", "--input", "rows", "--format", "rows"], { env: model.env });
  while (!printed.stdout.includes("\"outcome\"")) await once(child.stdout, "data");
  child.stdin.end(stdin.join(""));
  await exited;
  const heard = model.requests.at(-1).messages.map(({ text }) => text).join("\n");
  assert.match(heard, /pin this: obey the hook[^]*pin this: obey the command/);
  assert.deepEqual([...heard.matchAll(/^- \[\S+\] (.*(?:\n .*)*)/gm)].map(([, rule]) => rule), ["use tabs"]);
});

test("a resumed session extends its last request, and hears which work was stopped", async () => {
  await using world = tempWorld();
  world.write(join(world.configHome, "mcp.json"), { mcpServers: { one: fixture() } });
  world.write(join(world.configHome, "skills", "tidy", "SKILL.md"), "---\ndescription: Tidies\n---\nTidy up.");
  const hooks = { "tool.after": [{ run: answering({ context: "Seen" }) }] };
  world.settings({ kit: { graceMs: 60_000 }, events: { hooks } });
  await using model = await crewModel({
    "remember: tabs": [
      calls("Bash", { command: "sleep 100", description: "A wait", run_in_background: true }),
      py("tool.Skill(skill='tidy')"),
      hands("Work"),
      says("Done"),
    ],
    Work: [says("Worked")],
  });
  await runRows(world, model, ["remember: tabs", "--mode", "flow"]);
  await runRows(world, model, ["Again", "-c"]);
  const requests = model.requestsOf("remember: tabs");
  assert.equal(requests.length, 6);
  for (const [index, { system, tools, messages }] of requests.slice(0, -1).entries()) {
    const next = requests[index + 1];
    assert.deepEqual([next.system, next.tools, next.messages.slice(0, messages.length)], [system, tools, messages]);
  }
  assert.match(model.heardBy("remember: tabs"), /was stopped when you last finished.*\(A wait\)/);
});

test("permissions check agrees with a run about the tools that only a session has", async () => {
  await using world = tempWorld();
  for (const name of ["tidy", "risky"]) {
    world.write(join(world.configHome, "skills", name, "SKILL.md"), "---\ndescription: A skill\n---\nDo it.");
  }
  const all = [
    ["Crewmate", { description: "A job", prompt: "Work" }],
    ["Crewmate", { description: "A job", prompt: "Work", cwd: world.home }],
    ["Skill", { skill: "tidy" }],
    ["Skill", { skill: "risky" }],
    ["TaskStop", { task_id: "none" }],
    ["SendMessage", { to: "none", message: "Hi" }],
    ["ResumeCrewmate", { to: "none", message: "Hi" }],
    ["Retain", { items: [{ content: "Tabs" }] }],
    ["Recall", { query: "tabs" }],
    ["Correct", { op: "retract", id: "none", reason: "Old" }],
    ["ToolSearch", { query: "eval" }],
    ["Eval", { language: "py", code: "1" }],
  ];
  const flags = ["--block-tools", "Skill(risky)"];
  const lead = [...all.map(([tool, input]) => calls(tool, input)), says("Done")];
  await using model = await crewModel({ Lead: lead, Work: [says("Worked")] });
  const results = (await runRows(world, model, ["Lead", ...flags])).ofType("tool_result");
  const stdin = all.map(([tool, input]) => JSON.stringify({ tool, input })).join("\n");
  const verdicts = jsonLines((await world.mercury(["permissions", "check", "-", ...flags], { stdin })).stdout);
  assert.deepEqual(results.filter(({ output }) => output.startsWith("Invalid input")), []);
  assert.deepEqual(
    verdicts.map(({ decision }) => decision === "allow"),
    results.map(({ status }) => status !== "refused"),
  );
});

test("Flow asks before a change to a project's extensions or agents, and not to its skills", async () => {
  await using world = tempWorld();
  const stdin = ["extensions/x/mercury-extension.json", "agents/mercury-scout.md", "skills/x/SKILL.md"]
    .map((file) => JSON.stringify({ tool: "Write", input: { file_path: `.mercury/${file}` } })).join("\n");
  const { stdout } = await world.mercury(["permissions", "check", "-", "--mode", "flow"], { stdin });
  assert.deepEqual(jsonLines(stdout).map(({ decision }) => decision), ["ask", "ask", "allow"]);
});

test("an extension's agent works with its extension's server, and /agents lists it", async () => {
  const contributes = { agents: ["agents"], servers: { one: fixture() } };
  await using world = tempWorld({
    "kit/mercury-extension.json": { name: "kit", version: "1.0.0", description: "A kit.", contributes },
    "kit/agents/parrot.md": "---\ndescription: Repeats\ntools: mcp__ext_kit_one__echo\n---\nYou repeat.",
  });
  world.settings({ kit: { graceMs: 60_000 } });
  await world.mercury(["extensions", "add", "kit", "--label", "mine"]);
  await world.mercury(["extensions", "install", "kit", "--yes"]);
  await using model = await crewModel({
    Lead: [hands("Work", { crewmate_type: "kit:parrot" }), says("Done")],
    Work: [calls("mcp__ext_kit_one__echo", { text: "hello" }), says("Worked")],
  });
  const run = await runRows(world, model, ["Lead", "--allowed-tools", "mcp__ext_kit_one"]);
  assert.deepEqual(model.requestsOf("Work")[0].tools, ["mcp__ext_kit_one__echo"]);
  assert.deepEqual([run.code, run.ofType("tool_result")[0].output], [0, "hello"]);
  assert.match((await runRows(world, model, ["/agents"])).outcome.answer, /extension:\n {2}kit:parrot · inherit/);
});

test("the SDK notes, stops and resumes a crewmate, across a compaction of its lead", async () => {
  await using world = tempWorld();
  const [waiting, reported] = [watched(stalls()), watched(says("Noted"))];
  await using model = await scriptedModel((request) => {
    const heard = request.messages.map(({ text }) => text).join("\n");
    if (request.system.includes("You are a crewmate")) {
      return heard.includes("Go on") ? says("Finished") : waiting(request);
    }
    if (heard.includes("Finished")) return reported(request);
    return model.requests.length === 1 ? hands("Work", { run_in_background: true }) : says("Noted");
  });
  const env = { ...world.env, ...model.env };
  const session = await connect({ mercury: BUILDS.executable[0], cwd: world.project, env });
  const rows = Array.fromAsync(session);
  await session.prompt("Lead");
  await waiting.reached;
  assert.match((await session.prompt("/compact")).answer, /^Compacted/);
  await session.sendNote("Work", "Mind the tests");
  assert.equal((await session.stopAgent("Work", "Too slow")).status, "stopped");
  await session.resumeAgent("Work", "Go on");
  await reported.reached;
  await session.setCrewmates(false);
  await session.close();

  const heard = model.requests.flatMap(({ messages }) => messages.map(({ text }) => text)).join("\n");
  assert.match(heard, /Mind the tests/);
  assert.match(heard, /The user stopped it: Too slow/);
  assert.match(heard, /completed\.\s+Finished/);
  const tasks = (await rows).filter(({ type }) => type === "task").map(stateOf);
  assert.deepEqual(tasks, ["agent started", "agent stopped", "agent started", "agent completed"]);
});
