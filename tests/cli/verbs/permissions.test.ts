import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { jsonLines, tempWorld } from "../../support/world.ts";

const check = (world, words, options) => world.mercury(["permissions", "check", ...words], options);
const line = (tool, input) => JSON.stringify({ tool, input });

test("it prints the verdict, the rule, its file and the part, and runs nothing", async () => {
  await using world = tempWorld();
  world.settings({ guardrails: { deny: ["Bash(git commit *)"] } });
  const source = join(world.configHome, "settings.json");
  const [plain, json] = await Promise.all([
    check(world, ["Bash(touch made && git commit -m x)"]),
    check(world, ["--mode", "flow", "--json", "Bash(touch made; echo x > ~/a)"]),
  ]);
  assert.deepEqual(
    [plain.code, ...plain.stdout.split("\n")],
    [
      0,
      "deny: Your deny rule Bash(git commit *) refuses this.",
      "  rule:   Bash(git commit *)",
      `  source: ${source}`,
      "  part:   git commit -m x",
      "",
    ],
  );
  const path = join(world.home, "a");
  const reason = `This writes to ${path}, outside the project.`;
  assert.deepEqual(JSON.parse(json.stdout), {
    decision: "ask",
    ask: "outside",
    reason,
    by: "mode",
    part: "echo x > ~/a",
    path,
  });
  assert.equal(existsSync(world.path("made")), false);
});

test("it answers each line of any tool, and a bad line costs that line only", async () => {
  await using world = tempWorld();
  const table = [
    [`\uFEFF${line("Read", { file_path: "a.ts" })}`, "allow"],
    [line("Edit", { file_path: "src/a.ts" }), "allow"],
    [line("Write", { file_path: "b.ts", content: "a\u2028b" }), "ask"],
    ["{ not json", "deny"],
    [line("Bash", { command: {} }), "deny"],
    [line("Bash", { command: "echo 'unclosed" }), "ask"],
    [line("Grep", { pattern: "x", path: "/etc" }), "ask"],
    [line("Glob", { pattern: "src/**" }), "allow"],
    [line("WebFetch", { urls: ["https://example.com/", "http://169.254.169.254/"] }), "deny"],
    [line("Crewmate", { crewmate_type: "scout" }), "allow"],
    [line("mcp__db__drop"), "deny"],
  ];
  const flags = ["--allowed-tools", "Edit(src/**), Crewmate(scout)", "--block-tools", "mcp__db"];
  const stdin = table.map(([text]) => text).join("\r\n\r\n");
  const { code, stdout } = await check(world, [...flags, "-"], { stdin });
  const verdicts = jsonLines(stdout);
  assert.deepEqual([code, ...verdicts.map(({ decision }) => decision)], [0, ...table.map(([, decision]) => decision)]);
  assert.match(verdicts[4].reason, /^Line 9: Cannot check Bash: command: /);
});

test("it answers a line before its input closes", async () => {
  await using world = tempWorld();
  const { child } = world.start(["permissions", "check", "-"]);
  child.stdin.write(`${line("Bash", { command: "ls" })}\n`);
  const [answer] = await once(child.stdout, "data");
  assert.equal(JSON.parse(answer).decision, "allow");
});

test("a project's allow rules count only once it is trusted", async () => {
  await using world = tempWorld({ ".mercury/settings.json": { guardrails: { allow: ["Bash(make)"] } } });
  const [untrusted, trusted] = await Promise.all([
    check(world, ["Bash(make)"]),
    check(world, ["--trust", "Bash(make)"]),
  ]);
  assert.match(untrusted.stdout, /^ask: /);
  assert.match(untrusted.stderr, /--trust/);
  assert.match(trusted.stdout, /^allow: /);
});

test("what is not a call, a rule or a mode is a usage error", async () => {
  await using world = tempWorld();
  const table = [
    [["git push"], /Cannot check "git push": write Tool\(argument\)/],
    [["--block-tools", "Bash(", "Bash(ls)"], /--block-tools: .*"Bash\("/],
    [["--mode", "fast", "Bash(ls)"], /fast/],
  ];
  for (const [words, complaint] of table) {
    const { code, stdout, stderr } = await check(world, words);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, complaint);
  }
});

test("language servers and the debugger are judged by what they read, change and run", async () => {
  await using world = tempWorld();
  const rules = ["--block-tools", "Read(secret.ts),Edit(fixed.ts),Bash(./deploy --live)"];
  const cases = [
    ["LspRead", { operation: "hover", filePath: "a.ts" }, "allow"],
    ["LspRead", { operation: "diagnostics", paths: ["a.ts", "secret.ts"] }, "deny"],
    ["LspRename", { filePath: "fixed.ts" }, "allow"],
    ["LspRename", { filePath: "fixed.ts", apply: true }, "deny"],
    ["LspRename", { filePath: "a.ts", apply: true }, "ask"],
    ["Debug", { op: "stack" }, "allow"],
    ["Debug", { op: "evaluate", expression: "1" }, "ask"],
    ["Debug", { op: "launch", program: "deploy", args: ["--live"] }, "deny"],
  ];
  const stdin = cases.map(([tool, input]) => JSON.stringify({ tool, input })).join("\n");
  const { stdout } = await check(world, ["-", ...rules], { stdin });
  assert.deepEqual(jsonLines(stdout).map(({ decision }) => decision), cases.map((each) => each[2]));
  for (const call of ["LspRead(secret.ts)", "LspRename(fixed.ts)", "Debug(deploy --live)"]) {
    assert.match((await check(world, [call, ...rules])).stdout, /^deny: Your deny rule/);
  }
});

test("another agent's built-in type is judged as the crewmate that would start", async () => {
  await using world = tempWorld();
  const { stdout } = await check(world, ["--block-tools", "Crewmate(mercury-scout)", "--json", "Crewmate(Explore)"]);
  assert.equal(JSON.parse(stdout).decision, "deny");
});

test("in Flow, a read of a path that cannot be known asks only while a rule denies some file", async () => {
  await using world = tempWorld({ list: "secret.txt\n" });
  const commands = ["cat $(cat list)", "xargs -a list cat", "cat list | xargs head", "ls $(cat list)"];
  const stdin = commands.map((command) => line("Bash", { command })).join("\n");
  const decisions = async (...flags) =>
    jsonLines((await check(world, ["--mode", "flow", ...flags, "-"], { stdin })).stdout).map(({ decision }) =>
      decision
    );
  assert.deepEqual(await decisions(), ["allow", "allow", "allow", "allow"]);
  assert.deepEqual(await decisions("--block-tools", "Read(secret.txt)"), ["ask", "ask", "ask", "allow"]);
});
