import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as v from "valibot";
import { EnvelopeSchema, RowBodySchema } from "../../lib/protocol/rows.ts";
import { calls, fails, replies, says, scriptedModel, thinks } from "../../lib/testing/scripted-model.ts";
import { journalsOf, promptsIn, runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";

test("text format prints the answer alone, without control sequences", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hello \x1b[2J\x1b]0;title\x07there")]);
  const { code, stdout, stderr } = await world.mercury(["run", "Hi"], { env: model.env });
  assert.deepEqual({ code, stdout, stderr }, { code: 0, stdout: "Hello there\n", stderr: "" });
});

test("json format prints the outcome as one object", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hello")]);
  const { stdout } = await world.mercury(["run", "Hi", "--format", "json"], { env: model.env });
  const { type, schema, turn, status, stop, answer, steps, usage, denials, models } = JSON.parse(stdout);
  const used = { input_tokens: 100, cached_input_tokens: 0, cache_write_input_tokens: 0, output_tokens: 10 };
  assert.deepEqual(
    { type, schema, turn, status, stop, answer, steps, usage, denials },
    {
      type: "outcome",
      schema: 1,
      turn: 1,
      status: "completed",
      stop: "end_turn",
      answer: "Hello",
      steps: 1,
      usage: used,
      denials: [],
    },
  );
  assert.deepEqual(Object.keys(models), [model.id]);
});

test("rows are valid, numbered without gaps, and partial ones come only on request", async () => {
  const script = [
    replies(thinks("Hm"), says("Looking"), calls("Read", { file_path: "a.txt" })),
    says(["It ", "says a"]),
  ];
  await using world = tempWorld({ "a.txt": "a\n" });
  await using model = await scriptedModel([...script, ...script]);

  const settled = await runRows(world, model, ["Read it"]);
  const streamed = await runRows(world, model, ["Read it", "--partial"]);

  assert.equal(
    settled.rows.map((row) => row.type).join(" "),
    "session turn reasoning text tool_call step tool_result text step outcome",
  );
  for (const { rows } of [settled, streamed]) {
    for (const row of rows) v.parse(v.intersect([RowBodySchema, EnvelopeSchema]), row);
    assert.deepEqual(rows.map((row) => row.seq), rows.map((_, index) => index + 1));
  }
  assert.deepEqual(streamed.ofType("block_start").map((row) => row.of), ["reasoning", "text", "tool_call", "text"]);
  const { message_id } = streamed.ofType("text").at(-1);
  const deltas = streamed.ofType("text_delta").filter((row) => row.message_id === message_id);
  assert.equal(deltas.map((row) => row.text).join(""), "It says a");
  assert.equal(streamed.ofType("tool_input_delta").map((row) => row.json).join(""), "{\"file_path\":\"a.txt\"}");
});

test("usage errors exit 2 and name the remedy", async () => {
  await using world = tempWorld();
  const cases = [
    [["run", "--project", ".", "Hi"], /mercury --project <dir> run …/],
    [["--project", "missing", "run", "Hi"], /no such folder/],
    [[], /mercury run -- "<prompt>"/],
    [["fix the bug"], /mercury run -- "<prompt>"/],
    [["helth"], /Unknown command "helth".*mercury run -- "helth"/],
    [["sesions", "list"], /"sesions": use mercury sessions,/],
    [["model", "the", "schema"], /not a terminal/],
    [["help", "me"], /not a terminal/],
    [["uninstall"], /has mercury install --uninstall/],
    [["uninstall", "lodash"], /not a terminal/],
    [["run", "Hi", "--mode", "plan"], /For plan, .*\/plan <task>/],
    [["run", "Hi", "--mode=acceptEdits"], /For acceptEdits, .*--mode implement/],
    [["run", "-r", "Go on"], /-r took "Go on"/],
    [["mcp", "add", "files", "npx", "-y", "server"], /<name> -- <command/],
    [["mcp", "add", "tracker", "localhost:3000/mcp"], /write http:\/\/ or https:\/\/ ahead/],
    [["permissions", "check", "git", "push"], /one quoted call/],
    [["run"], /no prompt/],
    [["run", "Hi", "--partial"], /--format rows/],
    [["run", "Hi", "--format", "xml"], /text, json, rows/],
    [["run", "Hi", "--max-time", "soon"], /90s, 10m or 1h/],
    [["run", "Hi", "--max-turns", "0"], /above zero/],
    [["run", "Hi", "--effort", "huge"], /low, medium/],
    [["run", "Hi", "--mode", "apollo"], /interview/],
    [["run", "Hi", "--schema", "{"], /--schema/],
    [["run", "Hi", "--schema", "{\"type\":\"objekt\"}"], /#\/type/],
    [["run", "Hi", "--brief-file", "missing.md"], /no such file/],
    [["run", "Hi", "--no-such-flag"], /unknown option/],
  ];
  for (const [args, remedy] of cases) {
    const { code, stdout, stderr } = await world.mercury(args);
    assert.deepEqual({ args, code, stdout }, { args, code: 2, stdout: "" });
    assert.match(stderr, remedy);
  }
});

test("--help lists every flag of run with its default", async () => {
  await using world = tempWorld();
  const entries = async (args) =>
    (await world.mercury(args)).stdout.split(/\n(?= {2}-)|\n\n/).filter((e) => /^ {2}-/.test(e));
  const flagOf = (entry) => (/--[\w-]+/.exec(entry) ?? /-\w/.exec(entry))[0];
  const [root, run] = [await entries(["--help"]), await entries(["run", "--help"])];
  assert.deepEqual(run.map(flagOf).filter((flag) => !root.map(flagOf).includes(flag)), []);
  assert.deepEqual(root.filter((entry) => !entry.includes("default:")).map(flagOf).sort(), ["--help", "--version"]);
});

test("with no key, one line names the remedy and nothing is saved", async () => {
  await using world = tempWorld();
  const { code, stdout, stderr } = await world.mercury(["run", "Hi"]);
  assert.deepEqual({ code, stdout }, { code: 1, stdout: "" });
  assert.match(stderr, /^[^\n]*mercury auth login[^\n]*\n$/);
  assert.deepEqual(journalsOf(world), []);
});

test("an unusable --model is refused before a session exists", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const { code, stderr } = await runRows(world, model, ["Hi", "--model", "gpt-5.5"]);
  assert.equal(code, 1);
  assert.match(stderr, /gpt-5\.5|OpenAI/);
  assert.deepEqual(journalsOf(world), []);
});

test("C3: a refused key or connection fails the run, with the reason on stderr", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(() => fails(401, { message: "invalid x-api-key" }));
  const refused = await world.mercury(["run", "Hi"], { env: model.env });
  assert.deepEqual([refused.code, refused.stdout], [1, ""]);
  assert.match(refused.stderr, /^Anthropic refused .*invalid x-api-key.*\n$/);

  const gone = await scriptedModel([]);
  await gone[Symbol.asyncDispose]();
  const { code, outcome } = await runRows(world, gone, ["Hi"]);
  assert.deepEqual([code, outcome.status], [1, "failed"]);
  assert.match(outcome.error.message, /127\.0\.0\.1/);
});

test("--project, --effort, --title, --lean, --brief and --debug shape the session", async () => {
  await using world = tempWorld({ "AGENTS.md": "Use tabs.", "more.md": "\ufeffBe kind." });
  await using model = await scriptedModel([says("One"), says("Two"), says("Three")]);
  world.trust();
  const launch = async (...flags) => {
    const args = ["--project", world.project, "run", "Hi", "--format", "rows", ...flags];
    const { stdout, stderr } = await world.mercury(args, { env: model.env, cwd: world.home });
    return { session: JSON.parse(stdout.split("\n")[0]), stderr };
  };

  const full = await launch("--effort", "low", "--title", "Tabs", "--brief-add-file", "more.md", "--debug");
  const lean = await launch("--lean");
  await launch("--lean", "--brief", "Only this.", "--toolset", "Read");

  assert.deepEqual([full.session.cwd, full.session.title], [world.project, "Tabs"]);
  assert.deepEqual(model.requests[0].body.output_config, { effort: "low" });
  assert.match(model.requests[0].system, /^You are Mercury[^]*\n\nBe kind\.\n[^]*Use tabs\./);
  assert.match(readFileSync(/\S+\.log/.exec(full.stderr)[0], "utf8"), /"type":"outcome"/);
  assert.deepEqual(lean.session.tools, ["Bash", "Read", "Edit", "Write"]);
  assert.doesNotMatch(model.requests[1].system, /Use tabs/);
  assert.deepEqual([model.requests[2].system, model.requests[2].tools], ["Only this.", ["Read"]]);
});

test("the first request stays within its bytes", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("One"), says("Two")]);
  await runRows(world, model, ["Hi"]);
  await runRows(world, model, ["Hi", "--lean"]);
  const [full, lean] = model.requests.map((request) => new TextEncoder().encode(request.text).length);
  assert.ok(full < 9000 && lean <= 3200, `${full} bytes, and ${lean} with --lean`);
});

test("a prompt after a flag of several values is still the prompt", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Done")]);
  await world.mercury(["run", "--allowed-tools", "Read", "Bash(ls *)", "list the files"], { env: model.env });
  assert.deepEqual(promptsIn(model.requests[0]), ["list the files"]);
});

test("such a prompt may have more flags after it, and a mistyped rule is never taken for one", async () => {
  await using world = tempWorld({ "docs/a.md": "" });
  await using model = await scriptedModel([says("Done"), says("Done")]);
  await runRows(world, model, ["--allowed-tools", "Bash(git push *)", "push it"]);
  await runRows(world, model, ["--add-dir", "docs", "read them"]);
  assert.deepEqual(model.requests.map(promptsIn), [["push it"], ["read them"]]);
  assert.equal((await runRows(world, model, ["--block-tools", "Grep", "Bash(rm *"], { stdin: "Go" })).code, 2);
});

test("a flag ahead of the command word is refused with its place", async () => {
  await using world = tempWorld();
  const { code, stderr } = await world.mercury(["--mode", "flow", "run", "Hi"]);
  assert.deepEqual(
    [code, stderr],
    [2, "Only --project goes before the command word: put the other flags after mercury run\n"],
  );
});

test("a mistyped or screen-only slash command exits 1, and a path is a prompt", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Let me look")]);
  const run = (prompt) => world.mercury(["run", prompt], { env: model.env });
  const [mistyped, screenOnly, path] = [await run("/compcat"), await run("/usage"), await run("/usr is full")];
  assert.deepEqual([mistyped.code, screenOnly.code, path.code], [1, 1, 0]);
  assert.match(mistyped.stderr, /Unknown command \/compcat.*\/compact/);
  assert.match(screenOnly.stderr, /interactive screen.*mercury usage/);
  assert.deepEqual(journalsOf(world).length, 1);
});

test("children get no provider key and never wait on a prompt, unless the user set that", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("Bash", { command: "printenv" }), says("Done")]);
  await runRows(world, model, ["Look"], { env: { PAGER: "less", DEPLOY_TOKEN: "hunter2-hunter2" } });
  const lines = model.lastToolResult().split("\n");
  for (const line of ["GIT_TERMINAL_PROMPT=0", "GIT_PAGER=cat", "PAGER=less"]) assert.ok(lines.includes(line), line);
  assert.doesNotMatch(model.lastToolResult(), /ANTHROPIC_API_KEY|hunter2/);
  assert.doesNotMatch(readFileSync(journalsOf(world)[0], "utf8"), /hunter2/);
});
