import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { fails, says } from "../../../lib/testing/steps.ts";
import { findProgram } from "../../../lib/workspace/find-program.ts";
import { projectStore } from "../../../lib/workspace/project.ts";
import { journalsOf, runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";
import { health, rowOf, SIGNED_IN } from "./checking.ts";

const inHome = (world, path, content) => world.write(join(world.configHome, path), content);
const inStore = (world, path, content) => world.write(join(projectStore(world.place()), path), content);

/** Writes a shell script, and gives the environment in which it leads PATH. */
function onPath(world, name, lines = "") {
  const folder = join(world.root, "bin");
  world.write(join(folder, name), `#!/bin/sh\n${lines}\n`);
  chmodSync(join(folder, name), 0o755);
  return { PATH: `${folder}:${world.env.PATH}` };
}

const JOURNAL = "00000000-0000-4000-8000-000000000000.jsonl";
const NEWER_HEADER = JSON.stringify({ type: "journal", format: 99, at: new Date(0) });
const SKILL = "---\nname: tidy\ndescription: Tidies up\n---\nTidy up.\n";
const EXTENSION = ".mercury/extensions/kit/mercury-extension.json";
const hooks = (entry) => ({ events: { hooks: { "tool.before": [entry] } } });
const servers = (entry) => ({ mcpServers: { files: entry } });
const trusted = (world) => world.trust();

/** The check, how it turns, what it then says, what breaks it, and what is set up first. Both may give variables. */
const TURNS = [
  ["command-on-path", "ok warn", /no mercury command/, (w) => ({ PATH: w.root }), (w) => onPath(w, "mercury")],
  ["config-home", "ok fail", /is not a folder/, (w) => w.write(w.configHome, "")],
  ["config-home", "ok fail", /set HOME/, () => ({ HOME: "" })],
  ["config-home", "ok warn", /other users/, (w) => (mkdirSync(w.configHome), chmodSync(w.configHome, 0o755))],
  ["settings", "ok fail", /settings\.json.*2/, (w) => w.settings("{\n  \"engine\": ]\n}")],
  ["settings", "ok fail", /Bash\(/, (w) => w.settings({ guardrails: { deny: ["Bash("] } })],
  ["settings", "ok warn", /colour/, (w) => w.settings({ colour: "red" })],
  ["trust", "info warn", /left out 1 file \(AGENTS\.md\)/, (w) => w.write("AGENTS.md", "Be brief.")],
  ["trust", "ok warn", /\.mercury\.json/, (w) => inHome(w, ".mercury.json", "{"), trusted],
  [
    "env-overrides",
    "ok info",
    /^HTTPS_PROXY, MERCURY_LSP$/,
    () => ({ MERCURY_LSP: "0", HTTPS_PROXY: "127.0.0.1:1" }),
    () => ({ MERCURY_LOCAL_PROBE_TARGETS: "", MERCURY_CATALOGUE_URL: "" }),
  ],
  ["env-overrides", "info fail", /MERCURY_EFFORT_LEVEL/, () => ({ MERCURY_EFFORT_LEVEL: "heroic" })],
  ["env-overrides", "info warn", /ANTHROPIC_BASE_URL/, () => ({ ANTHROPIC_BASE_URL: "nowhere" })],
  ["provider-slots", "ok warn", /no provider/, () => ({ ANTHROPIC_API_KEY: "" })],
  ["provider-slots", "ok fail", /\.credentials\.json/, (w) => inHome(w, ".credentials.json", "{")],
  ["default-model", "ok warn", /^none/, () => ({ ANTHROPIC_API_KEY: "" })],
  ["default-model", "ok fail", /OpenAI/i, (w) => w.settings({ engine: { model: "gpt-5" } })],
  [
    "default-model",
    "ok fail",
    /engine\.roster/,
    (w) => w.settings({ engine: { model: "claude-x", roster: ["gpt-5"] } }),
  ],
  ["sovereign-mode", "off warn", /^on, by standing consent/, (w) => w.settings({ guardrails: { mode: "sovereign" } })],
  [
    "sovereign-mode",
    "off off",
    /^new sessions start in default mode/,
    (w) => w.write(".mercury/settings.json", { guardrails: { mode: "sovereign" } }),
    trusted,
  ],
  [
    "tools-withheld",
    "ok info",
    /^WebFetch \([^,]*$/,
    (w) => w.settings({ guardrails: { deny: ["WebFetch", "Bash(rm *)"] } }),
  ],
  ["session-kind", "info info", /inside a hosted session/, () => ({ MERCURY_HOSTED_SESSION: "1" })],
  ["shell", "ok fail", /did not run a command \(exit 7\)/, (w) => onPath(w, "bash", "exit 7")],
  ["scratch", "ok fail", /scratch folder/, (w) => (w.write("file", ""), { MERCURY_TMPDIR: w.path("file") })],
  [
    "sandbox",
    "off fail",
    /bwrap|sandbox-exec/,
    (w) => w.settings({ guardrails: { sandbox: true } }),
    (w) => ({ PATH: w.root }),
  ],
  ["git", "ok warn", /not on PATH/, (w) => ({ PATH: w.root })],
  ["git", "ok warn", /bad config/, (w) => w.write(".git/config", "[["), (w) => void w.git("init")],
  ["processes", "ok unknown", /registry/, (w) => inHome(w, "processes", "")],
  ["journals", "ok fail", /cannot be saved/, (w) => inHome(w, "projects", "")],
  ["journals", "ok warn", /a newer Mercury/, (w) => inStore(w, JOURNAL, NEWER_HEADER)],
  ["memory", "ok warn", /is not a folder/, (w) => inStore(w, "memory", "")],
  ["agents", "ok warn", /scribe\.md/, (w) => inHome(w, "agents/scribe.md", "---\nname: [\n---\n")],
  ["mcp", "off warn", /mcp\.json/, (w) => inHome(w, "mcp.json", "{")],
  [
    "mcp",
    "ok warn",
    /^files: its command cannot be found$/,
    (w) => inHome(w, "mcp.json", servers({ command: "absent" })),
    (w) => inHome(w, "mcp.json", servers({ command: "sh" })),
  ],
  [
    "mcp",
    "off warn",
    /mercury mcp approve files/,
    (w) => w.write(".mercury/mcp.json", servers({ command: "sh" })),
    trusted,
  ],
  [
    "hooks",
    "ok warn",
    /tool\.before/,
    (w) => w.settings(hooks({ match: "Edit" })),
    (w) => w.settings(hooks({ run: ":" })),
  ],
  [
    "skills",
    "ok warn",
    /SKILL\.md/,
    (w) => inHome(w, "skills/tidy/SKILL.md", "---\nname: [\n---\n"),
    (w) => inHome(w, "skills/tidy/SKILL.md", SKILL),
  ],
  ["extensions", "off warn", /kit@project/, (w) => w.write(EXTENSION, "{"), trusted],
  [
    "language-servers",
    "ok info",
    /none is installed/,
    (w) => ({ PATH: w.root }),
    (w) => (w.trust(), onPath(w, "gopls")),
  ],
];

for (const [id, turn, evidence, spoil, prepare] of TURNS) {
  test(`${id} goes from ${turn.replace(" ", " to ")}, with ${evidence}`, async () => {
    await using world = tempWorld();
    const env = { ...(id === "env-overrides" ? {} : SIGNED_IN), ...prepare?.(world) };
    const before = await rowOf(world, id, env);
    const after = await rowOf(world, id, { ...env, ...spoil(world) });
    assert.equal(`${before.status} ${after.status}`, turn, `${before.evidence}\n${after.evidence}`);
    assert.match(after.evidence, evidence);
  });
}

test(
  "the sandbox runs a confined command",
  { skip: !findProgram("bwrap", { env: { PATH: "/usr/bin" } }) },
  async () => {
    await using world = tempWorld();
    world.settings({ guardrails: { sandbox: true } });
    assert.equal((await rowOf(world, "sandbox")).evidence, "a command ran confined");
  },
);

test("a refusal turns its row, and the deep check asks the provider", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(() => fails(401, { message: "Bad key" }));
  const statuses = (env) =>
    Promise.all(["model-refusals", "provider-reach"].map(async (id) => (await rowOf(world, id, env)).status));
  assert.deepEqual(await statuses(model.env), ["ok", "ok"]);
  assert.equal((await rowOf(world, "provider-reach", SIGNED_IN)).status, "warn");

  await runRows(world, model, ["Hello"]);
  const { status, evidence, remedy } = await rowOf(world, "model-refusals", model.env);
  assert.deepEqual(
    [status, /HTTP 401.*Bad key/.test(evidence), /^Correct ANTHROPIC_/.test(remedy)],
    ["fail", true, true],
  );
});

test("only the deep form reads every line of a journal", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hello")]);
  await runRows(world, model, ["Hello"]);
  assert.equal((await rowOf(world, "journal-lines")).evidence, "every line of 1 journal can be read");
  const [journal] = journalsOf(world);
  world.write(journal, `${world.read(journal)}{"type":"inp`);
  assert.equal((await rowOf(world, "journals")).status, "ok");
  assert.equal((await rowOf(world, "journal-lines")).evidence, `"${journal}" has 1 line that cannot be read`);
});

test("a damaged ripgrep is unpacked afresh", async () => {
  await using world = tempWorld();
  const search = (...words) => health(world, ["--only", "search", ...words], { build: "executable" });
  assert.equal((await search()).verdict, "certified");
  inHome(world, `bin/${readdirSync(join(world.configHome, "bin"))[0]}`, "#!/bin/sh\nexit 1\n");
  const { before, fixes, after, code } = await search("--fix");
  assert.deepEqual([before.verdict, fixes[0].verified, after.verdict, code], ["fault", true, "certified", 0]);
});

test("no check starts a server, a hook or a key command", async () => {
  await using world = tempWorld();
  const touch = `touch ${world.path("started")}`;
  world.trust();
  world.settings({ events: { hooks: { "session.start": [{ run: touch }] } }, credentials: { keyCommand: touch } });
  inHome(world, "mcp.json", servers({ command: "sh", args: ["-c", touch] }));
  const { readiness } = await health(world, [], { env: onPath(world, "gopls", touch) });
  const states = Object.fromEntries(readiness.map(({ id, state }) => [id, state]));
  assert.deepEqual([states["mcp:files"], states["engine:anthropic"]], ["configured", "configured"]);
  assert.deepEqual([existsSync(world.path("started")), journalsOf(world)], [false, []]);
});
