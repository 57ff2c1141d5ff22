import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { promptsIn, runRows } from "../../support/run.ts";
import { openTerminal } from "../../support/terminal.ts";
import { ROOT, tempWorld } from "../../support/world.ts";

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

const KIT = {
  ".claude-plugin/plugin.json": {
    name: "kit",
    version: "1.2.0",
    userConfig: { tone: { type: "string", default: "dry" } },
  },
  "commands/greet.md": "Greet $ARGUMENTS in a ${user_config.tone} tone.",
  "agents/critic.md": "---\ndescription: Finds fault\ntools: Read, LS\n---\nFind fault.",
  "skills/style/SKILL.md": "See ${CLAUDE_PLUGIN_ROOT}/style.txt",
  "hooks/hooks.json": {
    description: "Guards",
    hooks: {
      PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh" }] }],
    },
  },
  "guard.sh": "echo \"No shell, says $(basename \"$CLAUDE_PLUGIN_ROOT\")\" >&2; exit 2",
  ".mcp.json": { words: { command: "node", args: [join(ROOT, "tests/support/mcp-fixture.mjs")] } },
  "output-styles/terse.md": "Be terse.",
};

test("a Claude Code plugin installs with its commands, agents, skills, hooks and servers", async () => {
  await using world = tempWorld(under("../kit", KIT));
  const { stderr } = await world.mercury(["extensions", "add", "../kit", "--yes"]);
  assert.match(stderr, /hook on tool.before: .*guard\.sh[^]*MCP server words[^]*no use for its output-styles/);
  assert.match((await world.mercury(["roster"])).stdout, /kit:critic/);
  assert.match((await world.mercury(["mcp", "list"])).stdout, /ext:kit:words.*connected/);
  await using model = await scriptedModel([
    calls("Skill", { skill: "kit:style" }),
    calls("Bash", { command: "ls" }),
    says("Hi."),
  ]);
  await runRows(world, model, ["/greet Ada"]);
  assert.deepEqual(promptsIn(model.requests[0]), ["Greet Ada in a dry tone."]);
  assert.match(model.toolResults().join("\n"), /See \/.*kit@kit\/1\.2\.0\/style\.txt[^]*No shell, says 1\.2\.0/);
});

test("a marketplace's entries may be folders or repositories, with or without a manifest", async () => {
  await using world = tempWorld({
    "tools/far/commands/far.md": "From afar.",
    ...under("../market/plugins/kit", KIT),
    "../market/skills/one/SKILL.md": "One.",
    "../market/skills/two/SKILL.md": "Two.",
  });
  world.git("init");
  world.git("add", ".");
  world.git("commit", "-m", "first");
  world.write("../market/.claude-plugin/marketplace.json", {
    name: "Our_Market",
    metadata: { pluginRoot: "./plugins" },
    plugins: [
      { name: "renamed", source: "kit", version: "9.0.0" },
      { name: "some", source: "./", strict: false, skills: ["./skills/one"] },
      { name: "far", source: { source: "git-subdir", url: `file://${world.project}`, path: "tools/far" } },
      { name: "packed", source: { source: "npm", package: "packed" } },
      { name: "greedy", source: "./", commands: ["../project/tools"] },
    ],
  });
  const extensions = (...words) => world.mercury(["extensions", ...words]);
  assert.match((await extensions("add", "../market")).stderr, /cannot fetch packed from npm/);
  for (const name of ["renamed", "some", "far"]) {
    assert.match((await extensions("install", name, "--yes")).stdout, /@our-market {2}\S+ {2}on/);
  }
  assert.match((await extensions("install", "greedy", "--yes")).stderr, /leads outside its folder/);
  assert.match((await extensions("update", "renamed")).stdout, /up to date, at 1\.2\.0/);
  const { stdout } = await world.mercury(["run", "/skills"], { env: { ANTHROPIC_API_KEY: "made-up" } });
  assert.deepEqual(stdout.match(/^\/\w+:\w+/gm), ["/far:far", "/renamed:greet", "/renamed:style", "/some:one"]);
});

test("adding a lone plugin installs it, and one that runs code waits for its yes", async () => {
  await using world = tempWorld({
    ...under("../kit", KIT),
    "../words/.claude-plugin/marketplace.json": { name: "shop", plugins: [{ name: "words", source: "./" }] },
    "../words/commands/greet.md": "Greet.",
  });
  const extensions = (...words) => world.mercury(["extensions", ...words]);
  const installed = async () => JSON.parse((await extensions("list", "--json")).stdout).map(({ id }) => id).sort();
  assert.match((await extensions("add", "../words")).stdout, /words@shop {2}\S+ {2}on/);
  assert.equal((await extensions("install", "words")).code, 0);
  assert.match((await extensions("add", "../kit")).stderr, /guard\.sh[^]*run mercury extensions install kit@kit\n$/);
  assert.deepEqual(await installed(), ["words@shop"]);

  await extensions("remove", "kit");
  await using terminal = openTerminal(world, ["extensions", "add", "../kit"]);
  await terminal.waitFor("Approve kit@kit?");
  terminal.press("y", "enter");
  await terminal.waitFor(/kit@kit {2}1\.2\.0 {2}on/);
  assert.deepEqual(await installed(), ["kit@kit", "words@shop"]);
  const { stderr } = await world.mercury(["run", "/greet"], { env: { ANTHROPIC_API_KEY: "made-up" } });
  assert.match(stderr, /Unknown command \/greet; did you mean \/kit:greet\?/);
});
