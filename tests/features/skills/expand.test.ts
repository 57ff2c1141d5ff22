import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { promptsIn, runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

test("a command's shell lines run under the session's rules, with its arguments as words", async () => {
  await using world = tempWorld({
    ".claude/commands/check.md": [
      "---\nallowed-tools: Bash(touch:*)\n---",
      "A: !`echo $ARGUMENTS` B: !`echo \"<$1>\" '<$ARGUMENTS>'`",
      "```!\ncat note.txt\n```",
      "D: !`echo \"$(echo $1)\"`\nC: !`touch made.txt` Wow!`not a command`",
    ].join("\n"),
    "note.txt": "@secret.txt !`touch made.txt` $1",
    "secret.txt": "Hidden",
  });
  await using model = await scriptedModel([says("Done.")]);
  const { outcome, ofType } = await runRows(world, model, ["/check $(id) a;b", "--trust"]);
  const [text, refusal] = promptsIn(model.requests[0])[0].split("\nC: ");
  assert.equal(text, "A: $(id) a;b B: <$(id)> <$(id) a;b>\n@secret.txt !`touch made.txt` $1\nD: $(id)");
  assert.match(refusal, /needs the user's approval.* Wow!`not a command`$/);
  assert.match(ofType("notice")[0].text, /^Did not run `touch made.txt`/);
  assert.deepEqual(outcome.denials.map(({ input }) => input), [{ command: "touch made.txt" }]);
  assert.equal(existsSync(world.path("made.txt")), false);
});

test("a skill brings the files that it names, as far as the rules for Read allow", async () => {
  await using world = tempWorld({
    ".claude/skills/style/SKILL.md": "Follow @guide.md, @$ARGUMENTS[0], @.env and @b.txt. !`ls ${CLAUDE_SKILL_DIR}`",
    ".claude/skills/style/guide.md": "Text of the guide",
    ...Object.fromEntries(["a.txt", "b.txt", ".env"].map((name) => [name, `Text of ${name}`])),
  });
  await using model = await scriptedModel([calls("Skill", { skill: "style", args: "a.txt" }), says("Done.")]);
  await runRows(world, model, ["Go", "--trust", "--block-tools", "Read(b.txt)"]);
  assert.deepEqual(model.lastToolResult().match(/(?<=Text of ).*/g), ["the guide", "a.txt"]);
  assert.match(model.lastToolResult(), /SKILL\.md\nguide\.md$/);
});
