import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { projectStore } from "../../../lib/workspace/project.ts";
import { bootWorld } from "../../support/booting.ts";
import { ROOT, tempWorld } from "../../support/world.ts";
import { health, KEY, rowsIn, SIGNED_IN } from "./checking.ts";

const statusesIn = (certificate) => Object.fromEntries(rowsIn(certificate).map(({ id, status }) => [id, status]));
const summaryOf = (world) => join(projectStore(world.place()), "health", "last-cert.json");

test("the certificate has its shape, and a summary of it is kept", async () => {
  await using world = tempWorld({ "a.txt": "a" });
  world.git("init", "--initial-branch=trunk");
  world.git("add", ".");
  world.git("commit", "--message=First");
  world.write("a.txt", "b");
  world.settings({ guardrails: { deny: ["Grep"] } });
  const { code, ...certificate } = await health(world, [], { env: SIGNED_IN });
  const { certSchema, verdict, ranAt, version, depth, head, readiness } = certificate;

  assert.deepEqual(
    Object.keys(certificate).sort().join(" "),
    "certSchema depth durationMs head nodeRuntime ranAt readiness sections verdict version",
  );
  assert.deepEqual([code, certSchema, verdict, depth], [0, 2, "caution", "fast"]);
  assert.deepEqual(head, { sha: world.git("rev-parse", "HEAD").trim(), branch: "trunk", dirty: true });
  assert.equal(
    Object.keys(rowsIn(certificate)[0]).join(" "),
    "id label probe depth durationMs evidenceAt status evidence",
  );
  assert.deepEqual(readiness.map(({ id, state, source }) => `${id} ${state} ${source}`), [
    "engine:anthropic configured provider-slots",
    "tool:Grep disabled tools-withheld",
    "tool:Bash ready shell",
    "tool:Glob ready search",
  ]);
  const checks = statusesIn(certificate);
  assert.deepEqual(JSON.parse(world.read(summaryOf(world))), {
    certSchema,
    verdict,
    ranAt,
    version,
    depth,
    head,
    checks,
  });
});

test("--deep adds the deep checks, --only keeps one, and the manual lists them all", async () => {
  await using world = tempWorld();
  const one = await world.mercury(["health", "--only", "hooks"]);
  assert.match(
    one.stdout,
    /^Mercury \S+: 1 fast check in \d+ ms\n\nKit\n {2}off {6}Hooks {2}none\n\nVerdict: certified\n$/,
  );
  assert.equal(existsSync(summaryOf(world)), false);

  const [fast, deep] = [statusesIn(await health(world)), statusesIn(await health(world, ["--deep"]))];
  assert.deepEqual(Object.keys(deep).filter((id) => !fast[id]), [
    "artifact-signature-payload",
    "provider-reach",
    "journal-lines",
  ]);
  const documented = [...world.read(join(ROOT, "docs/reference/health.md")).matchAll(/^\| `([a-z-]+)` +\|[^|]+\|$/gm)];
  assert.deepEqual(documented.map(([, id]) => id), Object.keys(deep));

  const { stdout, code } = await world.mercury(["health", "--only", "shel", "--json"]);
  const { error, ...rest } = JSON.parse(stdout);
  assert.deepEqual([code, rest], [1, { code: "unknown-check-id", knownIds: Object.keys(deep) }]);
  const plain = await world.mercury(["health", "--only", "shel"]);
  assert.deepEqual([plain.code, plain.stdout, plain.stderr], [1, "", `${error}\n`]);
  assert.equal((await world.mercury(["health", "--yes"])).code, 2);
});

test("it runs when all else is broken, and writes nothing into the project", async () => {
  await using world = tempWorld({ file: "" });
  const faults = [
    [{ HOME: "", PATH: "" }, { "config-home": "fail", git: "warn", settings: "unknown" }],
    [{ MERCURY_CONFIG_DIR: world.path("file") }, { "config-home": "fail", journals: "fail", shell: "ok" }],
    [{}, { settings: "fail", "default-model": "unknown", search: "ok" }],
  ];
  world.settings("{ nonsense");
  for (const [env, expected] of faults) {
    const { code, ...certificate } = await health(world, ["--deep"], { env });
    const statuses = statusesIn(certificate);
    assert.deepEqual([code, certificate.verdict, statuses], [3, "fault", { ...statuses, ...expected }]);
  }
  assert.deepEqual(readdirSync(world.project), ["file"]);
});

test("no secret is printed, even where an error would quote it", async () => {
  await using world = tempWorld();
  const stored = "stored-0123456789-secret";
  world.write(join(world.configHome, ".credentials.json"), `{ "openai": { "key": "${stored}"`);
  world.write(join(world.configHome, "mcp.json"), { mcpServers: { a: { type: KEY }, b: { command: stored } } });
  world.settings({ engine: { effort: KEY } });
  const env = {
    ...SIGNED_IN,
    OPENAI_BASE_URL: `me:${stored}@127.0.0.1`,
    HTTPS_PROXY: `http://me:${stored}@127.0.0.1:1`,
  };
  for (const words of [[], ["--json"]]) {
    const { stdout, stderr } = await world.mercury(["health", ...words], { env });
    assert.match(stdout, /masked:ANTHROPIC_API_KEY/);
    assert.deepEqual([KEY, stored].filter((secret) => (stdout + stderr).includes(secret)), []);
  }
});

test("--fix applies the safe fixes, and the destructive ones only with --yes, keeping the data", async () => {
  await using world = tempWorld();
  world.write(join(world.configHome, ".mercury.json"), "{ my damaged record");
  chmodSync(world.configHome, 0o755);
  const outcomes = ({ fixes }) => fixes.map(({ id, class: kind, applied, verified }) => [id, kind, applied, verified]);

  const first = await health(world, ["--fix"]);
  assert.deepEqual([first.code, outcomes(first)], [0, [["config-home", "safe", true, true]]]);
  assert.match(first.skipped.find(({ id }) => id === "trust").reason, /--yes/);
  assert.equal(statSync(world.configHome).mode & 0o777, 0o700);

  const second = await health(world, ["--fix", "--yes"]);
  assert.deepEqual([second.code, outcomes(second)], [0, [["trust", "destructive", true, true]]]);
  const aside = readdirSync(world.configHome).find((name) => name.startsWith(".mercury.json.damaged-"));
  assert.equal(world.read(join(world.configHome, aside)), "{ my damaged record");
});

test("a fix that does not verify exits 2", async () => {
  await using world = tempWorld();
  await world.mercury(["health", "--only", "search"], { build: "executable" });
  const ripgrep = join(world.configHome, "bin", readdirSync(join(world.configHome, "bin"))[0]);
  rmSync(ripgrep);
  world.write(join(ripgrep, "mine"), "a file of mine");
  const { code, stdout } = await world.mercury(["health", "--fix", "--only", "search"], { build: "executable" });
  assert.deepEqual([code, /^Could not fix search: /m.test(stdout)], [2, true]);
  assert.equal(world.read(join(ripgrep, "mine")), "a file of mine");
});

test("/health shows the session's own mode and rules", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const shown = async (...words) => (await world.mercury(["run", ...words], { env: model.env })).stdout;
  assert.match(await shown("/health", "--sovereign"), /warn +Sovereign mode +on, by the command line's flag/);
  assert.match(
    await shown("/health sovereign-mode", "--mode", "flow"),
    /off +Sovereign mode +this session is in flow mode/,
  );
  assert.match(await shown("/health tools-withheld", "--block-tools", "Write"), /Write \(denied in --block-tools\)/);
});

test("/health in the chat names the session's own choice of Sovereign, and its processes", async () => {
  await using world = await bootWorld();
  world.settings({ guardrails: { sovereignConsentSeen: true } });
  const terminal = world.boot(["--mode", "flow", "/health session-kind"]);
  await terminal.waitFor("a chat that the daemon hosts");
  terminal.press("shift+tab");
  await terminal.waitFor("Sovereign mode");
  await terminal.submit("/health sovereign-mode");
  await terminal.waitFor("on, by the session's own choice");
  const { entries } = await health(world, ["processes"]);
  assert.deepEqual(entries.map(({ kind }) => kind).sort(), ["daemon", "screen", "session"]);
});
