// The fields that these scripts read are those that Claude Code 2.1.358 gave its hooks in the same turn.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { theirRuns } from "../../../lib/features/import/hooks/their-runs.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { jsonLines, tempWorld } from "../../support/world.ts";

const on = (command, matcher) => [{ matcher, hooks: [{ type: "command", command }] }];
const printing = (answer) => `echo '${JSON.stringify(answer)}'`;

async function imported(hooks, files = {}) {
  const world = tempWorld({ ".claude/settings.json": { hooks }, ...files });
  world.trust();
  assert.equal((await world.mercury(["import", "--yes"])).code, 0);
  return world;
}

test("imported hooks get Claude Code's events, fields and variables", async () => {
  const log = "cat >> \"$CLAUDE_PROJECT_DIR/log\"";
  const events = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SessionEnd",
  ];
  await using world = await imported(Object.fromEntries(events.map((event) => [event, on(log)])));
  await using model = await scriptedModel([
    calls("Write", { file_path: "a.txt", content: "x" }),
    calls("Bash", { command: "ls missing" }),
    says("Done."),
  ]);
  const { outcome } = await runRows(world, model, ["Go", "--mode", "implement"]);
  const seen = jsonLines(world.read("log"));
  assert.deepEqual(
    seen.map((
      each,
    ) => [
      each.hook_event_name,
      each.source ?? each.prompt ?? each.tool_name ?? each.last_assistant_message ?? each.reason,
    ]),
    [
      ["SessionStart", "startup"],
      ["UserPromptSubmit", "Go"],
      ["PreToolUse", "Write"],
      ["PostToolUse", "Write"],
      ["PreToolUse", "Bash"],
      ["PostToolUseFailure", "Bash"],
      ["Stop", "Done."],
      ["SessionEnd", "other"],
    ],
  );
  const { session_id, cwd, permission_mode, tool_input, tool_response } = seen[3];
  assert.deepEqual([session_id, cwd, permission_mode], [outcome.session_id, world.project, "acceptEdits"]);
  assert.deepEqual(
    [tool_input, tool_response.filePath],
    [{ file_path: world.path("a.txt"), content: "x" }, world.path("a.txt")],
  );
  assert.match(seen[5].error, /missing/);
});

test("their exit codes and answers have the effects that they were written for", async () => {
  await using world = await imported({
    SessionStart: on(
      "echo 'export PATH=/x:$PATH; GREETING=\"hi $((1+1))\"' >> \"$CLAUDE_ENV_FILE\"; echo Mind the gap",
      "startup",
    ),
    PreToolUse: [
      ...on("echo 'No notes' >&2; exit 2", "Write"),
      ...on(
        printing({
          hookSpecificOutput: {
            permissionDecision: "allow",
            updatedInput: { command: "touch b; ls b; echo $GREETING ${PATH%%:*}" },
          },
        }),
        "^Ba.h$",
      ),
    ],
    PostToolUse: on("echo 'Lint failed' >&2; exit 2", "Bash"),
    Stop: on(`grep -q '"stop_hook_active":true' || ${printing({ decision: "block", reason: "Run the tests" })}`),
  });
  await using model = await scriptedModel([
    calls("Write", { file_path: "a", content: "x" }),
    calls("Bash", { command: "touch c" }),
    says("Done."),
    says("Tested."),
  ]);
  const { outcome } = await runRows(world, model, ["Go"]);
  const [write, bash] = model.toolResults();
  assert.match(model.requests[0].text, /Mind the gap/);
  assert.match(write, /No notes/);
  assert.match(bash, /^b\nhi 2 \/x\n+A hook adds: Lint failed$/);
  assert.match(model.requests[3].messages.at(-1).text, /Run the tests/);
  assert.deepEqual(
    [outcome.answer, existsSync(world.path("a")), existsSync(world.path("c"))],
    ["Tested.", false, false],
  );
});

test("a guard on edits sees a notebook's cell, and each of several edits", () => {
  const place = { cwd: "/p", platform: "linux", userHome: "/h" };
  const seen = (matcher, tool, input) =>
    theirRuns({ agent: "claude", event: "PreToolUse", matcher }, { event: "tool.before", tool, input }, place)
      .map(({ payload }) => JSON.parse(payload)).map((each) => [each.tool_name, each.tool_input]);
  const cell = { file_path: "a.ipynb", new_source: "1" };
  const file_path = "/p/a.ipynb";
  assert.deepEqual(seen("Edit|Write", "NotebookEdit", cell), [["Edit", {
    file_path,
    old_string: "",
    new_string: "1",
  }]]);
  assert.deepEqual(seen("Edit|NotebookEdit", "NotebookEdit", cell), [
    ["NotebookEdit", { file_path, notebook_path: file_path, new_source: "1" }],
  ]);
  const edits = [{ old_string: "a", new_string: "b" }, { old_string: "c", new_string: "d" }];
  assert.deepEqual(seen("Edit", "Edit", { file_path, edits }), edits.map((edit) => ["Edit", { file_path, ...edit }]));
});

test("a guard on edits sees each file of a patch, and cannot allow the whole for one", () => {
  const patch = "*** Begin Patch\n*** Add File: a\n+new\n*** Update File: b\n@@\n-x\n+y\n*** End Patch";
  const runsOf = (origin) =>
    theirRuns(
      origin,
      { event: "tool.before", tool: "ApplyPatch", input: { patch } },
      { cwd: "/p", platform: "linux", userHome: "/h" },
    );
  const seen = (origin) =>
    runsOf(origin).map(({ payload }) => JSON.parse(payload)).map((each) => [each.tool_name, each.tool_input]);
  const claude = { agent: "claude", event: "PreToolUse", matcher: "MultiEdit|Write" };
  const edit = { file_path: "/p/b", old_string: "x", new_string: "y" };
  assert.deepEqual(seen(claude), [["Write", { file_path: "/p/a", content: "new" }], ["Edit", edit]]);
  assert.deepEqual(seen({ agent: "gemini", event: "BeforeTool", matcher: "replace" }), [["replace", edit]]);
  assert.deepEqual(seen({ ...claude, agent: "codex" }), [["apply_patch", { command: patch }]]);

  const answer = (said, noise = "") =>
    runsOf(claude)[0].answer({ code: 0, stdout: noise + JSON.stringify(said), stderr: "" });
  assert.deepEqual(answer({ decision: "approve" }), {});
  assert.deepEqual(answer({ hookSpecificOutput: { updatedInput: {} } }), { permission: "ask" });
  assert.deepEqual(
    answer({ hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "No" } }, "Checking\n"),
    { block: "No" },
  );
  assert.deepEqual(answer({ continue: false, stopReason: "Enough", systemMessage: "Stopped" }), {
    stop: "Enough",
    notice: "Stopped",
  });
});
