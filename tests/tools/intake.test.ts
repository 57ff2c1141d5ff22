import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls, replies, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { builtinTools } from "../../lib/tools/builtin.ts";
import { fitInput } from "../../lib/tools/intake/fit-input.ts";
import { readCall } from "../../lib/tools/intake/read-call.ts";
import { Toolbox } from "../../lib/tools/toolbox.ts";
import { runRows } from "../support/run.ts";
import { insisting } from "../support/script.ts";
import { tempWorld } from "../support/world.ts";

const tools = builtinTools({ lean: false, sandboxed: false, editsByPatch: true });
const toolbox = new Toolbox(() => tools, { guard: { withholds: () => undefined } });

const block = (old, text) => `------- SEARCH\n${old}=======\n${text}+++++++ REPLACE`;
const patchOf = (path) => `*** Begin Patch\n*** Add File: ${path}\n+hi\n*** End Patch`;
const heredoc = (path) => `apply_patch <<'EOF'\n${patchOf(path)}\nEOF`;

const MEANINGS = [
  ["grep_search", { pattern: "a", after: 2, total_max_matches: 9 }, "Grep", {
    pattern: "a",
    "-A": 2,
    head_limit: 9,
    output_mode: "content",
  }],
  ["grep_search", { pattern: "a", names_only: true }, "Grep", { pattern: "a", output_mode: "files_with_matches" }],
  ["bash", { cmd: "ls", workdir: "sub", timeout_ms: "500" }, "Bash", { command: "ls", cwd: "sub", timeout: 500 }],
  ["shell", { command: ["bash", "-lc", "ls | wc"] }, "Bash", { command: "ls | wc" }],
  ["shell", { command: ["echo", "a b", "$HOME"] }, "Bash", { command: "echo 'a b' '$HOME'" }],
  ["run_shell_command", { command: "x", dir_path: "a", is_background: "true" }, "Bash", {
    command: "x",
    cwd: "a",
    run_in_background: true,
  }],
  ["functions.Bash", { arguments: { command: "ls" } }, "Bash", { command: "ls" }],
  ["read_file", { path: "a", start_line: 5, end_line: "7" }, "Read", { file_path: "a", offset: 5, limit: 3 }],
  ["read", { filePath: "a", offset: "1" }, "Read", { file_path: "a", offset: 1 }],
  ["Read", { file_path: null, path: "a" }, "Read", { file_path: "a" }],
  ["str_replace_editor", { command: "view", path: "a", view_range: [2, -1] }, "Read", { file_path: "a", offset: 2 }],
  ["str_replace_based_edit_tool", { command: "create", path: "a", file_text: "" }, "Write", {
    file_path: "a",
    content: "",
  }],
  ["edit", { filePath: "a", oldString: "1", newString: 2, replaceAll: true }, "Edit", {
    file_path: "a",
    old_string: "1",
    new_string: "2",
    replace_all: true,
  }],
  ["Edit", { path: "a", old_str: "x", new_str: "" }, "Edit", { file_path: "a", old_string: "x", new_string: "" }],
  ["apply_patch", { input: "P" }, "ApplyPatch", { patch: "P" }],
  ["grep", { pattern: "a.b", include: "*.ts", literal: true, ignoreCase: true, limit: 5 }, "Grep", {
    pattern: "a\\.b",
    glob: "*.ts",
    "-i": true,
    head_limit: 5,
    output_mode: "content",
  }],
  ["update_plan", { plan: "[{\"step\":\"One\",\"status\":\"done\"}]" }, "TodoWrite", {
    todos: [{ content: "One", status: "completed" }],
  }],
  ["ToolCall", { name: "glob", arguments: "{\"pattern\":\"*\"}" }, "Glob", { pattern: "*" }],
  ["bash", { command: "make", timeout: 30 }, "Bash", { command: "make", timeout: 30_000 }],
  ["bash", { command: "make", timeout: 30_000 }, "Bash", { command: "make", timeout: 30_000 }],
  ["Bash", { command: "make", timeout: 30 }, "Bash", { command: "make", timeout: 30 }],
  ["run_command", { CommandLine: "ls", Cwd: "a" }, "Bash", { command: "ls", cwd: "a" }],
  ["Bash", { command: "make", timeout: "60s" }, "Bash", { command: "make", timeout: 60_000 }],
  ["bash", { command: "make", timeout: "500 ms" }, "Bash", { command: "make", timeout: 500 }],
  ["shell", { command: "make", timeout_seconds: "1m30s" }, "Bash", { command: "make", timeout: 90_000 }],
  ["Bash", { command: "make", timeout: "2 minutes" }, "Bash", { command: "make", timeout: 120_000 }],
  ["Bash", { command: "make", timeout: "2 months" }, "Bash", { command: "make", timeout: "2 months" }],
  ["ls", {}, "Read", { file_path: "." }],
  ["list_dir", { dir_path: "a" }, "Read", { file_path: "a" }],
  ["list_dir", { DirectoryPath: "a" }, "Read", { file_path: "a" }],
  ["read_file", { target_file: "a", start_line_one_indexed: 2, end_line_one_indexed_inclusive: 3 }, "Read", {
    file_path: "a",
    offset: 2,
    limit: 2,
  }],
  ["write_to_file", { TargetFile: "a", CodeContent: "x" }, "Write", { file_path: "a", content: "x" }],
  ["grep_files", { pattern: "x" }, "Grep", { pattern: "x" }],
  ["grep", { pattern: "x", output_mode: "count" }, "Grep", { pattern: "x", output_mode: "count" }],
  ["todowrite", { todos: [{ content: "A", status: "cancelled" }, { content: "B", status: "pending" }] }, "TodoWrite", {
    todos: [{ content: "B", status: "pending" }],
  }],
  ["replace_in_file", { path: "a", diff: `${block("1\n", "2\n")}\n\n${block("3\n", "")}\n` }, "Edit", {
    file_path: "a",
    edits: [{ old_string: "1", new_string: "2" }, { old_string: "3\n", new_string: "" }],
  }],
  [
    "apply_diff",
    { path: "a", diff: "<<<<<<< SEARCH\n:start_line:4\n-------\n1\n=======\n2\n>>>>>>> REPLACE" },
    "Edit",
    {
      file_path: "a",
      edits: [{ old_string: "1", new_string: "2" }],
    },
  ],
  ["shell", { command: ["apply_patch", patchOf("a")] }, "ApplyPatch", { patch: patchOf("a") }],
  ["Bash", { command: heredoc("a") }, "ApplyPatch", { patch: patchOf("a") }],
  ["shell", { command: ["bash", "-lc", heredoc("a")], workdir: "sub" }, "ApplyPatch", { patch: patchOf("sub/a") }],
  ["Bash", { command: `${heredoc("a")}\nmake` }, "Bash", { command: `${heredoc("a")}\nmake` }],
];

for (const [name, input, ...meant] of MEANINGS) {
  test(`${name} ${JSON.stringify(input)} is understood`, () => {
    const call = readCall({ name, input }, toolbox);
    assert.deepEqual([call.name, call.input, call.unknown], [...meant, []]);
  });
}

test("SEARCH blocks that are cut short, or that could be read two ways, are no edit", () => {
  const whole = block("1\n", "2\n");
  for (const diff of [`${whole}\n------- SEARCH\n3\n`, `First:\n${whole}`, block("Title\n=======\n", "2\n")]) {
    assert.deepEqual(readCall({ name: "replace_in_file", input: { path: "a", diff } }, toolbox).unknown, ["diff"]);
  }
});

test("any schema's keys and types are met, and none that it has is renamed", () => {
  const schema = {
    type: "object",
    properties: {
      path: { type: "string" },
      file_path: { type: "string" },
      page_size: { anyOf: [{ type: "integer" }, { type: "null" }] },
      id: { type: ["string", "number"] },
      big: { type: "integer" },
      filter: { $ref: "#/$defs/filter" },
    },
    $defs: { filter: { type: "object", properties: { tags: { type: "array", items: { type: "string" } } } } },
  };
  const given = {
    path: "a",
    pageSize: "20",
    id: "7",
    big: "12345678901234567890",
    filter: "{\"tags\":\"x\"}",
    more: 1,
  };
  assert.deepEqual(fitInput(given, schema), {
    input: { path: "a", page_size: 20, id: "7", big: "12345678901234567890", filter: { tags: ["x"] }, more: 1 },
    unknown: ["more"],
  });
  const open = { path: "a", filePath: "b" };
  assert.equal(fitInput(open, { ...schema, additionalProperties: true }).input, open);
});

test("hooks, rules and rows see what will run, and the model keeps its own words", async () => {
  await using world = tempWorld({ "sub/a.txt": "inner", "secret.txt": "hidden" });
  world.settings({
    guardrails: { deny: ["Read(secret.txt)"] },
    events: { hooks: { "tool.before": [{ match: "Bash", run: "cat > ../seen.json" }] } },
  });
  const written = { cmd: "cat a.txt", workdir: "sub", dry_run: true };
  await using model = await scriptedModel([
    replies(calls("shell", written), calls("read_file", { path: "secret.txt" })),
    says("Done"),
  ]);
  const { ofType, outcome } = await runRows(world, model, ["Go", "--mode", "flow"]);
  const input = { command: "cat a.txt", cwd: "sub" };
  assert.deepEqual(JSON.parse(world.read("../seen.json")).input, input);
  assert.deepEqual(ofType("tool_call").map(({ tool }) => tool), ["Bash", "Read"]);
  assert.equal(model.toolResults()[0], "inner\n[Bash has no \"dry_run\", so that had no effect.]");
  assert.deepEqual(outcome.denials.map(({ tool, input }) => [tool, input]), [["Read", { file_path: "secret.txt" }]]);
  assert.ok(JSON.stringify(model.requests[1].body).includes(`"name":"shell","input":${JSON.stringify(written)}`));
});

test("Task with subagent_type starts the crewmate that it names", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    calls("Task", { description: "Look", prompt: "Look", subagent_type: "mercury-scout" }),
    calls("Bash", { command: "touch made" }),
    says("Refused"),
    says("Done"),
  ]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.equal(existsSync(world.path("made")), false);
});

test("another agent's built-in type starts ours, under our rules, unless the user has one of that name", async () => {
  await using world = tempWorld();
  world.settings({ guardrails: { deny: ["Crewmate(mercury-general)"] } });
  async function start(subagent_type, steps, ...flags) {
    const task = calls("Task", { description: "Look", prompt: "Look", subagent_type });
    await using model = await scriptedModel([task, ...steps, says("Done")]);
    const { ofType, outcome } = await runRows(world, model, ["Go", "--mode", "flow", ...flags]);
    return [ofType("tool_call")[0].input.crewmate_type, outcome.denials.length];
  }
  const own = JSON.stringify({ Explore: { description: "Mine", prompt: "Explore." } });
  assert.deepEqual(await start("Explore", [says("Seen")]), ["mercury-scout", 0]);
  assert.deepEqual(await start("general-purpose", []), ["mercury-general", 1]);
  assert.deepEqual(await start("Explore", [says("Seen")], "--agent-defs", own), ["Explore", 0]);
});

test("slips in JSON are mended, and arguments that were cut short never run", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(
    insisting([
      calls("Write", "{\"file_path\": \"a\", \"content\": \"one,}\n\ttwo\",}"),
      calls("Write", "{\"file_path\": \"b\", \"content\": \"half"),
      calls("Write", "{\"file_path\": \"c\", \"content\": \"half", { stop: "max_tokens" }),
      says("Done"),
    ]),
    { wire: "chat" },
  );
  await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.equal(world.read("a"), "one,}\n\ttwo");
  assert.deepEqual(["b", "c"].filter((name) => existsSync(world.path(name))), []);
  assert.match(model.toolResults()[2], /reached the output limit.*in smaller parts/);
});

test("apply_patch as a command changes the files where the shell is", async () => {
  await using world = tempWorld({ "sub/b": "" });
  const steps = ["cd sub", heredoc("a")].map((command) => calls("Bash", { command }));
  await using model = await scriptedModel([replies(...steps), says("Done")]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.deepEqual([world.read("sub/a"), existsSync(world.path("a"))], ["hi\n", false]);
});

test("an item that has one required field may be given as just that", () => {
  const items = { type: "object", properties: { label: { type: "string" } }, required: ["label"] };
  const schema = { type: "object", properties: { options: { type: "array", items } } };
  assert.deepEqual(fitInput({ options: ["Yes", "{\"label\": \"N"] }, schema).input, {
    options: [{ label: "Yes" }, "{\"label\": \"N"],
  });
});

test("after a cd, a file tool says where it went", async () => {
  await using world = tempWorld({ "a.txt": "outer", "sub/a.txt": "inner" });
  const read = (file_path) => calls("Read", { file_path });
  await using model = await scriptedModel([
    calls("Bash", { command: "cd sub" }),
    read("a.txt"),
    read(world.path("sub/a.txt")),
    says("Done"),
  ]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.deepEqual(model.toolResults().slice(1), [
    `1\touter\n[That was in ${
      world.path("a.txt")
    }: this tool's paths start at ${world.project}, not where the shell is.]`,
    "1\tinner",
  ]);
});

test("a server's field takes a time with units only where it says which unit it counts", () => {
  const number = { type: "number" };
  const properties = { waitMs: number, timeout: number, limit: { ...number, description: "In seconds" } };
  assert.deepEqual(fitInput({ waitMs: "2s", timeout: "2s", limit: "2m" }, { properties }).input, {
    waitMs: 2000,
    timeout: "2s",
    limit: 120,
  });
});

test("an insert adds whole lines in the file's own endings, unless its line numbers may have moved", async () => {
  const insert = (insert_line, insert_text) =>
    calls("str_replace_based_edit_tool", { command: "insert", path: "a.txt", insert_line, insert_text });
  await using world = tempWorld({ "a.txt": "\ufeffone\r\ntwo" });
  await using model = await scriptedModel([
    replies(insert(2, "end"), insert(1, "a\nb\n"), insert(0, "top"), insert(7, "far")),
    calls("Bash", { command: "printf ! >> a.txt" }),
    insert(1, "late"),
    says("Done"),
    says("Done, but for one"),
  ]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.equal(world.read("a.txt"), "\ufefftop\r\none\r\na\r\nb\r\ntwo\r\nend!");
  assert.match(model.requests.at(-1).text, /it ends at line 6.*has changed since it was read/s);
});

test("a bundle of calls runs as those calls, each under its own permissions", async () => {
  const use = (name, parameters) => ({ recipient_name: `functions.${name}`, parameters });
  await using world = tempWorld({ "a.txt": "Ay", "b.txt": "Bee", "secret.txt": "hush", "c.md": "" });
  await using model = await scriptedModel([
    calls("multi_tool_use.parallel", { tool_uses: [use("Read", { path: "a.txt" }), use("shell", { cmd: "echo hi" })] }),
    calls("read_many_files", { include: ["b.txt", "secret.txt", "*.md"] }),
    says("Done"),
  ]);
  const { rows } = await runRows(world, model, ["Go", "--block-tools", "Read(secret.txt)"]);
  const of = (type) => rows.filter((row) => row.type === type);
  assert.deepEqual(of("tool_call").map(({ tool }) => tool), ["Read", "Bash", "Read", "Read", "Glob"]);
  assert.deepEqual(
    of("tool_result").map(({ status, output }) => status === "ok" ? output : status),
    ["1\tAy", "hi", "1\tBee", "refused", "c.md"],
  );
});
