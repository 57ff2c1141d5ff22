import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { promptsIn, runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const OPENCODE = "../home/.config/opencode/opencode.json";
const saved = (world, name = "settings.json") => JSON.parse(world.read(`../home/.mercury/${name}`));
const imported = async (world) => (await world.mercury(["import", "--yes"])).stdout;
const rule = (effect, action, resource = "*") => ({ action, resource, effect });

test("a gateway that Claude Code is pointed at becomes an endpoint, without its key", async () => {
  await using model = await scriptedModel([says("Hello.")]);
  const env = {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_AUTH_TOKEN: "theirs-1234",
    ANTHROPIC_DEFAULT_OPUS_MODEL: "big[1m]",
    ANTHROPIC_DEFAULT_HAIKU_MODEL: "small",
    EDITOR: "vi",
  };
  await using world = tempWorld({ "../home/.claude/settings.json": { model: "opus", env } });
  assert.match(await imported(world), /use mercury auth login compat\/127-0-0-1/);
  assert.deepEqual(saved(world), {
    compatProvider: { "127-0-0-1": { baseUrl: model.url, dialect: "messages", models: ["big", "small"] } },
    engine: { model: "compat/127-0-0-1/big" },
    environment: { values: { EDITOR: "vi" } },
  });
  const key = { MERCURY_COMPAT_127_0_0_1_API_KEY: "made-up-key" };
  assert.equal((await world.mercury(["run", "Hi"], { env: key })).stdout, "Hello.\n");
  assert.equal(model.requests[0].body.model, "big");
  assert.match(await imported(world), /There is nothing to bring over/);
});

for (
  const [version, providers] of [
    [1, (baseURL) => ({
      provider: {
        lab: { npm: "@ai-sdk/anthropic", options: { baseURL, apiKey: "{env:LAB}" }, models: { c: { id: "coder" } } },
      },
    })],
    [2, (baseURL) => ({
      providers: {
        lab: {
          package: "@opencode/ai/providers/anthropic-compatible",
          env: ["LAB"],
          settings: { baseURL },
          models: { c: { modelID: "coder" } },
        },
      },
    })],
  ]
) {
  test(`a provider of opencode ${version} that speaks Anthropic's protocol answers after an import`, async () => {
    await using model = await scriptedModel([says("Hello.")]);
    await using world = tempWorld({ [OPENCODE]: { model: "lab/c", ...providers(`${model.url}/v1`) } });
    await imported(world);
    assert.equal((await world.mercury(["run", "Hi"], { env: { LAB: "made-up-lab-key" } })).stdout, "Hello.\n");
    const [{ body, headers }] = model.requests;
    assert.deepEqual([body.model, headers["x-api-key"]], ["coder", "made-up-lab-key"]);
  });
}

test("opencode's rules keep their order's meaning, and its second version's servers come over", async () => {
  await using world = tempWorld({
    [OPENCODE]: {
      tools: { websearch: false, bash: true },
      permission: { "docs_*": "deny", edit: "allow", read: { "*.env.*": "deny", "*.env.example": "allow" } },
      permissions: [
        rule("allow", "shell", "git push origin *"),
        rule("deny", "shell", "git push *"),
        rule("deny", "read", "/etc/*"),
        rule("ask", "edit", "db/*.sql"),
      ],
      mcp: {
        timeout: { catalog: 5 },
        older: { type: "local", command: ["older"] },
        servers: {
          docs: { type: "remote", url: "https://docs.test/mcp", oauth: { client_id: "me" } },
          off: { type: "local", command: ["off"], disabled: true },
        },
      },
    },
  });
  assert.match(
    await imported(world),
    /the rule allow read "\*\.env\.example": the stricter rule for "\*\.env\.\*" wins/,
  );
  assert.deepEqual(saved(world).guardrails, {
    deny: ["WebSearch", "mcp__docs", "Read(*.env.*)", "Bash(git push *)", "Read(//etc/**)"],
    allow: ["Edit(./**)"],
    ask: ["Edit(db/**/*.sql)"],
  });
  assert.deepEqual(saved(world, "mcp.json").mcpServers, {
    older: { type: "stdio", command: "older", args: [] },
    docs: { type: "http", url: "https://docs.test/mcp", oauth: { clientId: "me" } },
  });
  const verdictOn = async (path) =>
    /^\w+/.exec((await world.mercury(["permissions", "check", `Edit(${path})`])).stdout)[0];
  assert.deepEqual(await Promise.all(["a.ts", "db/old/a.sql", "../a.ts"].map(verdictOn)), ["allow", "ask", "ask"]);
});

test("Gemini CLI's policies come over, and a server that it excludes does not", async () => {
  await using world = tempWorld({
    "../home/.gemini/policies/mine.toml": `\uFEFF# Mine\r
[[rule]]\r\ntoolName = "run_shell_command"\ncommandPrefix = ["rm", "git push "]\ndecision = "deny"\npriority = 100
[[rule]]\ntoolName = ["web_fetch"]\ndecision = "ask_user"
[[rule]]\ntoolName = "write_file"\nargsPattern = "notes"\ndecision = "allow"\n`,
    "../home/.gemini/settings.json": {
      mcp: { excluded: ["off"] },
      mcpServers: { on: { command: "on" }, off: { command: "off" } },
    },
  });
  assert.match(await imported(world), /the allow rule for write_file: Mercury's rules have no argsPattern/);
  assert.deepEqual(saved(world).guardrails, { deny: ["Bash(rm *)", "Bash(git push *)"], ask: ["WebFetch"] });
  assert.deepEqual(Object.keys(saved(world, "mcp.json").mcpServers), ["on"]);
});

test("Gemini CLI's commands are read in place", async () => {
  await using world = tempWorld({
    ".gemini/commands/git/note.toml":
      "description = 'Notes'\r\nprompt = '''\r\nOn {{args}}: !{echo {{args}} | awk '{print $2}'} (!{echo x}) @{a.txt}'''",
    ".gemini/commands/broken.toml": "prompt =",
    "a.txt": "From the file",
  });
  world.trust();
  await using model = await scriptedModel([says("Noted.")]);
  const { stderr } = await runRows(world, model, ["--mode", "flow", "/git:note one two"]);
  assert.match(promptsIn(model.requests[0]).join("\n"), /From the file[^]*On one two: two \(\nx\n\) @a\.txt$/);
  assert.match(stderr, /broken\.toml" is ignored/);
});

test("opencode's and Gemini CLI's agents are read in place, with no more tools than they had", async () => {
  const agent = (fields) => `---\ndescription: Looks\n${fields}\n---\nLook.`;
  await using world = tempWorld({
    ".opencode/agent/one.md": agent("tools:\n  write: false\npermission:\n  bash:\n    '*': deny\n    'ls *': allow"),
    ".opencode/agents/two.md": agent(`permissions: ${JSON.stringify([rule("deny", "*"), rule("allow", "read")])}`),
    ".opencode/agents/off.md": agent("disable: true"),
    ".gemini/agents/three.md": agent("tools:\n  - read_file\n  - grep_search"),
  });
  world.trust();
  const { stdout } = await world.mercury(["roster"]);
  assert.match(stdout, /one .*shell is denied in part there, and wholly here/);
  assert.doesNotMatch(stdout, /off/);
  const toolsOf = async (name) => {
    await using model = await scriptedModel([says("Seen.")]);
    await runRows(world, model, ["--agent", name, "Look"]);
    return model.requests[0].text.match(/(?<="name":"|ToolSearch: |, )(Read|Grep|Edit|Write|Bash|Terminal|Eval)\b/g);
  };
  assert.deepEqual(
    (await Promise.all(["one", "two", "three"].map(toolsOf))).map((names) => [...new Set(names)].sort()),
    [["Grep", "Read"], ["Read"], ["Grep", "Read"]],
  );
});

test("a CLAUDE.md's comments are not sent, and a rule's list of globs needs no quotes", async () => {
  await using world = tempWorld({
    "CLAUDE.md": "Kept.\r\n<!-- For people:\r\n@secret.md -->\r\n```html\r\n<!-- In code -->\r\n```\r\n",
    "secret.md": "Unimported",
    ".claude/rules/go.md": "---\npaths:\n  - *.go\n  - **/*.mod\n---\nUse gofmt.",
    "a.go": "package a",
  });
  world.trust();
  await using model = await scriptedModel([calls("Read", { file_path: "a.go" }), says("Read.")]);
  await runRows(world, model, ["Read it"]);
  assert.match(model.requests[0].system, /Kept\.\n```html\n<!-- In code -->\n```\n<\/instructions>$/);
  assert.deepEqual(model.requests.map(({ text }) => text.includes("Use gofmt.")), [false, true]);
});

test("the guides that opencode's and Gemini CLI's settings name are sent once, under the rules for imports", async () => {
  await using world = tempWorld({
    [OPENCODE]: { instructions: ["./mine.md"] },
    "../home/.config/opencode/mine.md": "Mine.",
    "opencode.jsonc": { instructions: ["AGENTS.md", "docs/**/*.md", ".env", "../outside.md", "https://a.test/x.md"] },
    ".gemini/settings.json": { context: { fileName: ["CONTEXT.md", "GEMINI.md"] } },
    ".claude/settings.json": { permissions: { deny: ["Read(docs/denied.md)"] } },
    "AGENTS.md": "Agents.",
    "CONTEXT.md": "Context.",
    "GEMINI.md": "Gemini.",
    "docs/a.md": "Near.",
    "docs/deep/b.md": "Deep.",
    "docs/denied.md": "Denied.",
    ".env": "Secret.",
    "../outside.md": "Outside.",
  });
  await using model = await scriptedModel(() => says("Hello."));
  const sent = async () => {
    await runRows(world, model, ["Hi"]);
    return model.requests.at(-1).system.match(/(?<=">\n).*/g);
  };
  assert.deepEqual(await sent(), ["Mine."]);
  world.trust();
  assert.deepEqual(await sent(), ["Mine.", "Agents.", "Near.", "Deep.", "Context."]);
  assert.match((await world.mercury(["import", "--dry-run"])).stdout, /instructions: 1 remote guide; save each/);
});
