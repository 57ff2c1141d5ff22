import assert from "node:assert/strict";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { bootWorld, choose } from "../../support/booting.ts";
import { tempWorld } from "../../support/world.ts";

const USER = "../home/.mercury/settings.json";
const LOCAL = ".mercury/settings.local.json";
const KEY = { ANTHROPIC_API_KEY: "made-up" };
const hook = (command, matcher) => [{ matcher, hooks: [{ type: "command", command }] }];

const CLAUDE = {
  "../home/.claude/settings.json": {
    permissions: { allow: ["Bash(npm test:*)", "Read(/notes/**)", "WebFetch(https://a.test/b)"], deny: ["Read(.env)"] },
    hooks: { PostToolUse: hook("fmt", "Edit|Write"), WorktreeCreate: hook("mk") },
    env: {
      EDITOR: "vi",
      DB_PASSWORD: "correct-horse",
      ANTHROPIC_AUTH_TOKEN: "theirs-1234",
      OPENAI_BASE_URL: "https://a.test",
    },
    model: "opus[1m]",
    spinnerTipsEnabled: false,
  },
  "../home/.claude.json": { oauthAccount: { token: "theirs-1234" }, mcpServers: { docs: { command: "docs-server" } } },
  ".claude/settings.json":
    "\uFEFF{\r\n// Ours\r\n\"permissions\": {\"allow\": [\"Bash(make *)\",]}, \"env\": {\"PATH\": \"/x\"}}",
  ".claude/settings.local.json": { disabledMcpjsonServers: ["off"] },
  ".mcp.json": { mcpServers: { db: { command: "db-server" }, off: { command: "off-server" } } },
};

/** Every file of the world, with the time when it was written. */
function snapshot({ root }) {
  const names = readdirSync(root, { recursive: true }).filter((name) => !name.startsWith("tmp"));
  return Object.fromEntries(
    names.map((name) => [name, statSync(join(root, name))]).filter(([, stats]) => stats.isFile())
      .map(([name, { mtimeMs }]) => [name, mtimeMs]),
  );
}

test("import shows what it found, saves it only with a yes, and changes nothing a second time", async () => {
  await using world = tempWorld(CLAUDE);
  world.trust();
  const before = snapshot(world);
  const mercury = (...words) => world.mercury(words, { env: KEY });
  const { stdout } = await mercury("import", "--dry-run");
  for (
    const line of [
      "1 deny rule",
      "hook PostToolUse Edit|Write: fmt",
      "variable DB_PASSWORD=***",
      "the WorktreeCreate hook \"mk\": Mercury has no such event",
      "the allow rule \"WebFetch(https://a.test/b)\": Mercury's rules name a whole host",
      "the variable OPENAI_BASE_URL: it goes with a sign-in",
      "spinnerTipsEnabled: Mercury has no such setting",
      "environment.values.PATH is read only from user",
      "It is turned off in Claude Code",
    ]
  ) assert.ok(stdout.includes(line), `${line} is not in\n${stdout}`);
  assert.doesNotMatch(stdout, /theirs-1234|correct-horse/);
  assert.equal((await mercury("import")).code, 2);
  assert.deepEqual(snapshot(world), before);

  assert.match(
    (await mercury("import", "--yes")).stdout,
    /Brought over 3 allow rules, 1 hook, 2 variables, 1 model, 2 MCP servers\.\n$/,
  );
  assert.deepEqual(JSON.parse(world.read(USER)), {
    guardrails: { allow: ["Bash(npm test:*)", `Read(/${world.home}/.claude/notes/**)`] },
    events: {
      hooks: {
        "tool.after": [{ run: "fmt", origin: { agent: "claude", event: "PostToolUse", matcher: "Edit|Write" } }],
      },
    },
    environment: { values: { EDITOR: "vi", DB_PASSWORD: "correct-horse" } },
    engine: { model: "opus" },
  });
  assert.deepEqual(JSON.parse(world.read(LOCAL)), { guardrails: { allow: ["Bash(make *)"] } });
  const after = snapshot(world);
  for (const [name, time] of Object.entries(before)) assert.equal(after[name], time, name);
  assert.match((await mercury("import", "--yes")).stdout, /There is nothing to bring over\.\n$/);
  assert.deepEqual(snapshot(world), after);
});

test("an untrusted project's set-up, and a model that cannot be reached, are named and left", async () => {
  await using world = tempWorld(CLAUDE);
  const { stdout } = await world.mercury(["import", "--yes"]);
  assert.match(stdout, /the model opus: Mercury cannot reach it[^]*is not trusted/);
  assert.deepEqual([existsSync(world.path(LOCAL)), JSON.parse(world.read(USER)).engine], [false, undefined]);
  assert.match(
    (await world.mercury(["mcp", "list"])).stderr,
    /"db" in ".*" is not in use; run mercury trust, then mercury import/,
  );
});

test("Codex's provider, model and rules come over, and its key stays in its variable", async () => {
  await using model = await scriptedModel([says("Hello.")], { wire: "responses" });
  await using world = tempWorld({
    "../home/.codex/config.toml":
      `\uFEFF# Mine\r\nprofile = "work"\r\n[profiles.work]\r\nmodel = "big"\r\nmodel_provider = "My_Lab"
[model_providers.My_Lab]\nname = "Lab"\nbase_url = "${model.url}/v1"\nenv_key = "LAB_KEY"\n`,
    "../home/.codex/rules/default.rules": `# prefix_rule(pattern=["rm"])
prefix_rule(pattern = ["git", ["status", 'log'],], justification = "safe (really)")
prefix_rule(pattern=["git", "push"], decision="forbidden")
prefix_rule(pattern=NAMES, decision="prompt")`,
  });
  assert.match(
    (await world.mercury(["import", "--yes", "--from", "codex"])).stdout,
    /a prefix_rule: Mercury reads only/,
  );
  assert.deepEqual(JSON.parse(world.read(USER)).guardrails, {
    allow: ["Bash(git status *)", "Bash(git log *)"],
    deny: ["Bash(git push *)"],
  });
  assert.equal((await world.mercury(["run", "Hi"], { env: { LAB_KEY: "made-up-lab-key" } })).stdout, "Hello.\n");
  assert.deepEqual(
    [model.requests[0].body.model, model.requests[0].headers.authorization],
    ["big", "Bearer made-up-lab-key"],
  );
});

test("opencode's and Gemini CLI's servers and rules come over", async () => {
  await using world = tempWorld({
    "../home/.config/opencode/opencode.jsonc": {
      model: "lab/coder",
      provider: {
        lab: { options: { baseURL: "http://127.0.0.1:9/v1", apiKey: "theirs-1234" }, models: { coder: {} } },
      },
      permission: { bash: { "*": "ask", "ls *": "allow", "rm *": "deny" } },
      mcp: {
        a: { type: "local", command: ["a-server", "--x"], environment: { T: "{env:TOKEN}" } },
        b: { type: "remote", url: "https://b.test/mcp", oauth: false },
      },
    },
    "../home/.gemini/settings.json": {
      tools: { allowed: ["run_shell_command(git diff)"] },
      mcpServers: { c: { httpUrl: "https://c.test/mcp", headers: { A: "$TOKEN" } } },
    },
  });
  assert.match((await world.mercury(["import", "--yes"])).stdout, /use mercury auth login compat\/lab/);
  assert.deepEqual(JSON.parse(world.read(USER)), {
    engine: { model: "compat/lab/coder" },
    compatProvider: { lab: { baseUrl: "http://127.0.0.1:9/v1", dialect: "chat-completions", models: ["coder"] } },
    guardrails: { allow: ["Bash(ls *)", "Bash(git diff *)"], deny: ["Bash(rm *)"] },
  });
  assert.deepEqual(JSON.parse(world.read("../home/.mercury/mcp.json")).mcpServers, {
    a: { type: "stdio", command: "a-server", args: ["--x"], env: { T: "${TOKEN}" } },
    b: { type: "http", url: "https://b.test/mcp" },
    c: { type: "http", url: "https://c.test/mcp", headers: { A: "${TOKEN}" } },
  });
});

test("what is not in use is named once by a run, and always by health", async () => {
  await using world = tempWorld({ ".mcp.json": { mcpServers: { db: { command: "db-server" } } } });
  world.trust();
  await using model = await scriptedModel(() => says("Hello."));
  const run = async () => (await world.mercury(["run", "Hi"], { env: model.env })).stderr;
  assert.equal(await run(), "Not in use from Claude Code: 1 MCP server. Run mercury import to bring them over.\n");
  assert.equal(await run(), "");
  world.write(".claude/settings.json", { hooks: { Stop: hook("check") } });
  assert.match(await run(), /^Not in use from Claude Code: 1 hook\./);
  assert.match(
    (await world.mercury(["health", "--only", "other-agents"])).stdout,
    /1 hook, 1 MCP server; run mercury import/,
  );
});

test("the first boot offers the import, and no later one does", async () => {
  await using world = await bootWorld([], {
    files: { ".claude/settings.json": { permissions: { allow: ["Bash(make *)"] } } },
  });
  const first = world.boot(["--chat"]);
  assert.match(await first.waitFor("Bring over your set-up from Claude Code?"), /allow rule Bash\(make \*\)/);
  await choose(first, "Yes, bring it over");
  await first.waitFor("Brought over 1 allow rule");
  assert.deepEqual(JSON.parse(world.read(LOCAL)), { guardrails: { allow: ["Bash(make *)"] } });
  world.write(LOCAL, {});
  const second = world.boot(["--chat", "/help"]);
  assert.doesNotMatch(await second.waitFor("/init"), /Bring over/);
});

test("another agent's spellings are answered with ours, and so are its keys in our settings", async () => {
  await using world = tempWorld();
  const answer = async (...words) => {
    const { code, stderr } = await world.mercury(words);
    return [code, stderr.match(/^For .*/gm)];
  };
  assert.deepEqual(await answer("-p", "Hi", "--allowedTools=Read"), [2, [
    "For -p, Mercury has mercury run \"<prompt>\"",
    "For --allowedTools, Mercury has --allowed-tools",
  ]]);
  assert.deepEqual(await answer("exec", "--full-auto", "Fix it"), [2, [
    "For exec, Mercury has mercury run \"<prompt>\"",
    "For --full-auto, Mercury has --mode flow",
  ]]);
  assert.deepEqual(await answer("run", "--max-budget-usd", "1", "Hi"), [2, [
    "For --max-budget-usd, Mercury has --budget",
  ]]);
  assert.deepEqual(await answer("login", "fails", "on", "Safari"), [2, null]);
  world.settings({ permissions: {}, hooks: {} });
  assert.match(
    (await world.mercury(["roster"])).stderr,
    /permissions .* Mercury's is guardrails[^]*hooks .* Mercury's is events\.hooks/,
  );
});
