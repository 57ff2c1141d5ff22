import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { crewModel } from "../../support/crew.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const definition = (fields, body = "Review it.") => `---\ndescription: Reviews\n${fields}\n---\n${body}\n`;

test("roster groups definitions by source, and names the broken ones", async () => {
  await using world = tempWorld({
    ".mercury/agents/reviewer.md": `\uFEFF${definition("model: gpt-5.5").replaceAll("\n", "\r\n")}`,
    ".mercury/agents/wide.md": definition("tools: Bash(git *)"),
  });
  world.write(join(world.configHome, "agents/reviewer.md"), definition("model: inherit"));
  assert.match((await world.mercury(["roster"])).stdout, /^3 active agents\n[^]*user:\n {2}reviewer · inherit\n$/);

  world.trust();
  const defs = JSON.stringify({ quick: { description: "Quick", prompt: "Hurry" }, empty: { description: "Empty" } });
  assert.equal(
    (await world.mercury(["roster", "--agent-defs", defs])).stdout,
    `4 active agents

built-in:
  mercury-general · inherit
  mercury-scout · inherit

user:
  [shadowed by project] reviewer · inherit

project:
  reviewer · gpt-5.5

flag:
  quick · inherit

invalid definitions:
  ${world.path(".mercury/agents/wide.md")}: tools.0: give tool names alone; rules belong under guardrails
  --agent-defs empty: prompt: it is missing
`,
  );
});

test("a definition narrows a crewmate's tools, and never widens its permissions", async () => {
  await using world = tempWorld({
    ".mercury/agents/reviewer.md": definition(
      "tools: Read, Write, Grep, Bash\npermissionMode: sovereign\ndisallowedTools: [Grep]",
    ),
  });
  await using model = await crewModel({
    Lead: [calls("Crewmate", { description: "Review", prompt: "Task", crewmate_type: "reviewer" }), says("Done")],
    Task: [calls("Write", { file_path: "a.txt", content: "x" }), says("Could not")],
  });
  const run = await runRows(world, model, ["Lead", "--trust", "--toolset", "Crewmate,Read,Write,Grep"]);
  const [request] = model.requestsOf("Task");
  assert.deepEqual([request.tools, run.outcome.denials.map(({ tool }) => tool)], [["Read", "Write"], ["Write"]]);
  assert.match(request.system, /^Review it\./);
  assert.match(model.heardBy("Lead"), /- reviewer: Reviews/);
  assert.deepEqual(run.rows[0].agents, ["mercury-general", "mercury-scout", "reviewer"]);
});

test("a session runs as a definition, by flag or by setting", async () => {
  await using world = tempWorld();
  world.settings({ engine: { agent: "mercury-scout" } });
  await using model = await scriptedModel([says("Hi"), calls("Bash", { command: "touch a.txt" }), says("No")]);
  const defs = JSON.stringify({ terse: { description: "Terse", prompt: "Be terse.", tools: ["Read"], effort: "low" } });
  const { rows } = await runRows(world, model, ["Hi", "--lean", "--agent", "terse", "--agent-defs", defs]);
  assert.deepEqual([model.requests[0].system, model.requests[0].tools, rows[0].effort], ["Be terse.", ["Read"], "low"]);

  await runRows(world, model, ["Hi", "--sovereign"]);
  assert.match(model.lastToolResult(), /read-only/);
  for (const flags of [["--agent", "nobody"], ["--agent-defs", "{"]]) {
    assert.equal((await runRows(world, model, ["Hi", ...flags])).code, 2);
  }
});
