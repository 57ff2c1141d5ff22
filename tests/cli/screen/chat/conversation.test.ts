import assert from "node:assert/strict";
import { test } from "node:test";
import { pastedImagePath } from "../../../../cli/screen/chat/composer/composer.ts";
import { clipboardOf } from "../../../../cli/screen/chat/composer/outside.ts";
import { Conversation } from "../../../../cli/screen/chat/conversation.ts";
import { diffLines } from "../../../../cli/screen/chat/log/diff-lines.ts";
import { highlight, loadHighlighter } from "../../../../cli/screen/chat/log/highlight.ts";
import { schemeOf, theme } from "../../../../cli/screen/theme.ts";
import { plain } from "../../../../lib/protocol/plain.ts";
import { placeOf } from "../../../../lib/workspace/place.ts";

const place = { cwd: "/project", env: {}, platform: "linux", userHome: "/home/me" };
const at = { message_id: "m", block: 0 };
const bare = (lines) => lines.map((line) => plain(line).trimEnd());

function conversationOf(rows) {
  const conversation = new Conversation(place, () => {});
  conversation.log.takeSettled(60);
  for (const row of rows) conversation.take(row);
  return conversation;
}

await loadHighlighter();

test("a reply looks the same however it was cut into deltas", () => {
  const code = Array.from({ length: 70 }, (_, n) => (n % 9 === 8 && n < 20 ? "" : `  call(${n});`)).join("\n");
  const text = "Title\n=====\n\nSome **bold**\ntext.\n\n1. one\n2. two\n   - inner\n3. three\n\n- loose\n\n- list\n\n"
    + `\`\`\`js\n${code}\n\`\`\`\n\n| a | b |\n|---|---|\n| 1 | a longer cell |\n\n> quoted\n\nsame\n\nsame`
    + `\n\n${"Some **bold words that run on** and `a span of code` - 1. or # not. ".repeat(12)}\n\n## Last\n\n${
      "word ".repeat(90)
    }`;
  const whole = conversationOf([{ type: "text", ...at, text }]).log.takeSettled(60);
  for (const size of [1, 7, 90]) {
    const deltas = text.match(new RegExp(`[^]{1,${size}}`, "g")).map((text) => ({ type: "text_delta", ...at, text }));
    const rows = [{ type: "block_start", ...at, of: "text" }, ...deltas, { type: "text", ...at, text }];
    const conversation = conversationOf([]);
    const drawn = rows.flatMap((row) => (conversation.take(row), conversation.log.takeSettled(60)));
    assert.deepEqual(bare(drawn), bare(whole));
    conversation.log.rewrite();
    assert.deepEqual(bare(conversation.log.takeSettled(60)).slice(2), bare(whole));
  }
});

test("a reply that was joined midway is shown whole, once", () => {
  const { log } = conversationOf([
    { type: "text_delta", ...at, text: "half" },
    { type: "text", ...at, text: "One half" },
  ]);
  assert.deepEqual(bare(log.takeSettled(60)), ["", "● One half"]);
});

test("a crewmate's calls show under the call that started it, and its words do not", () => {
  const call = (call_id, tool, input, parent_call_id) => ({
    type: "tool_call",
    ...at,
    call_id,
    tool,
    input,
    parent_call_id,
  });
  const conversation = conversationOf([
    call("lead", "Agent", { description: "Survey" }),
    { type: "task", state: "started", task_id: "t", call_id: "lead", description: "Survey" },
    { type: "text", ...at, text: "Private", parent_call_id: "lead" },
    ...[1, 2, 3, 4].map((n) => call(`c${n}`, "Read", { file_path: `/project/${n}.ts` }, "lead")),
  ]);
  const steps = ["  └ 1 earlier call", "    Read 2.ts", "    Read 3.ts", "    Read 4.ts"];
  assert.deepEqual(bare(conversation.log.live(60)), ["", "○ Agent Survey", ...steps]);
  assert.deepEqual(conversation.backgroundTasks, []);
  conversation.take({ type: "tool_result", call_id: "lead", status: "ok", output: "Started" });
  assert.deepEqual(conversation.backgroundTasks.map(({ task_id }) => task_id), ["t"]);
});

test("a diff keeps lines that look like its headers, and every space", () => {
  const diff = "--- a.sql\n+++ a.sql\n@@ -9,2 +9,2 @@\n keep\r\n--- old\n+++ new  and   long\n";
  assert.deepEqual(bare(diffLines(diff, 15)), [" 9   keep", "10 - -- old", "10 + ++ new  an", "   + d   long"]);
});

test("each line of highlighted code carries its own colour", () => {
  assert.deepEqual(highlight("/* a <b>\nc */", "js"), [theme.muted("/* a <b>"), theme.muted("c */")]);
  assert.deepEqual(highlight("a < b", "nonesuch"), ["a < b"]);
});

test("the scheme, the clipboard and a dropped image's path follow the platform and environment", () => {
  assert.deepEqual([{}, { COLORFGBG: "0;15" }, { NO_COLOR: "1" }].map(schemeOf), ["dark", "light", "none"]);
  const machines = [["darwin", {}], ["win32", {}], ["linux", { WAYLAND_DISPLAY: "w" }], ["linux", {}]];
  assert.deepEqual(
    machines.map(([platform, env]) => clipboardOf({ platform, env })?.copy[0]),
    ["pbcopy", "powershell.exe", "wl-copy", undefined],
  );
  const windows = placeOf("C:\\project", { USERPROFILE: "C:\\Users\\me" }, "win32");
  assert.equal(pastedImagePath("\"C:\\My shots\\a.PNG\"", windows), "C:\\My shots\\a.PNG");
  assert.equal(pastedImagePath("/shots/a\\ b.png ", place), "/shots/a b.png");
  assert.equal(pastedImagePath("see /shots/a.png", place), undefined);
});
