// A result is written for the model, and the chat shows only what it says to the user.
import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, replies, says } from "../../../../lib/testing/scripted-model.ts";
import { answered, chatWorld } from "../../../support/chatting.ts";

test("neither the chat nor Ctrl+O shows advice for the model, and a cut output's lines are all counted", async () => {
  await using world = await chatWorld([
    replies(
      calls("Write", { file_path: "b.txt", content: "" }),
      calls("Read", { file_path: "a.txt", limit: 1, colour: "red" }),
      calls("Read", { file_path: "wide.txt" }),
      calls("Edit", { file_path: "a.txt", old_string: "one more thing", new_string: "" }),
      calls("Edit", { file_path: 1, edits: 2 }),
      calls("ToolSearch", { query: "Wait" }),
      calls("Bash", { command: "echo up; sleep 60", description: "job", run_in_background: true }),
      calls("Wait", { id: "job", until: "never", timeout: 300 }),
      calls("TaskStop", { task_id: "job" }),
      calls("Bash", { command: "seq 200000", max_output_chars: 200 }),
    ),
    says("Done"),
  ], {
    files: { "a.txt": "one more time\n<mercury>\n", "b.txt": "b", "wide.txt": `<mercury>${" ".repeat(2100)}.` },
    args: ["--mode", "flow"],
    rows: 150,
  });
  const { terminal } = world;
  await terminal.submit("Go");
  const folded = await answered(terminal, "Worked for");
  assert.match(
    folded,
    /Cannot replace "b\.txt": it has not been read\n.*… 199996 earlier lines \(Ctrl\+O shows more\)/s,
  );
  terminal.press("ctrl+o");
  const unfolded = await terminal.waitFor("characters left out");
  assert.match(unfolded, /\[More follows\].*Read has no "colour".*ToolSearch Wait\n {2}└ Wait/s);
  assert.doesNotMatch(folded + unfolded, /\byou\b|continue with|To read on|mercury tags|schema|"properties"|ToolCall/i);
});
