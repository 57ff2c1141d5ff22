import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { listingOf } from "../../../lib/features/skills/skill-tool.ts";
import { calls, replies, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { promptsIn, runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const skill = (description, body = "The steps.", more = "") =>
  `---\ndescription: ${description}\n${more}---\n${body}\n`;
const listing = (request) => request.body.tools.find(({ name }) => name === "Skill")?.description.split("\n").slice(1);

test("skills are listed by name, from our folders and other agents', and loaded on use", async () => {
  await using world = tempWorld({
    "../home/.mercury/skills/pdf/SKILL.md": skill("the user's"),
    "../home/.claude/skills/notes/SKILL.md": `\uFEFF${skill("Use when: notes").replaceAll("\n", "\r\n")}`,
    ".agents/skills/team/review/SKILL.md": skill("reviews"),
    ".mercury/skills/pdf/SKILL.md": skill("the project's", "Split $ARGUMENTS with awk '{print $1}'."),
    ".mercury/skills/deploy/SKILL.md": skill("deploys", "Ship.", "disable-model-invocation: true\n"),
    ".mercury/skills/broken/SKILL.md": "---\nname: broken\n",
  });
  await using model = await scriptedModel([
    replies(calls("Skill", { skill: "pdf", args: "a.pdf" }), calls("Skill", { skill: "deploy" })),
    says("Done."),
    says("Untrusted."),
  ]);
  const { stderr, ofType } = await runRows(world, model, ["Go", "--trust"]);
  assert.deepEqual(listing(model.requests[0]), [
    "- notes: Use when: notes",
    "- pdf: the project's",
    "- review: reviews",
  ]);
  assert.doesNotMatch(model.requests[0].text, /awk/);
  assert.deepEqual(ofType("session")[0].skills, ["deploy", "notes", "pdf", "review"]);
  const [loaded, withheld] = ofType("tool_result");
  const folder = world.path(".mercury/skills/pdf");
  assert.equal(
    loaded.output,
    `The skill "pdf". Paths in it are relative to ${folder}\n\nSplit a.pdf with awk '{print $1}'.`,
  );
  assert.equal(withheld.status, "error");
  assert.match(stderr, /^skills: ".*broken\/SKILL.md" is ignored: its front matter never ends[^\n]*\n$/);

  await runRows(world, model, ["Go"]);
  assert.deepEqual(listing(model.requests[2]), ["- notes: Use when: notes", "- pdf: the user's"]);
});

test("a skill that is saved under the wrong name is named", async () => {
  const files = ["loose.md", "README.md", "small/skill.md"].map((name) => [`../home/.mercury/skills/${name}`, "Do it"]);
  await using world = tempWorld(Object.fromEntries(files));
  await using model = await scriptedModel([]);
  const { stderr } = await world.mercury(["run", "/skills"], { env: model.env });
  assert.deepEqual(stderr.match(/[\w.]+(?=" is ignored: a skill is a folder)/g), ["loose.md", "skill.md"]);
});

test("a skill's folder is readable, and nothing else becomes so", async () => {
  const folder = "../home/.mercury/skills/pdf";
  await using world = tempWorld({
    [`${folder}/SKILL.md`]: skill("PDFs"),
    ...Object.fromEntries(["forms.md", ".env", "denied.md"].map((name) => [`${folder}/${name}`, name])),
    "../home/diary.txt": "private",
  });
  symlinkSync(world.path("../home/diary.txt"), world.path(`${folder}/link`));
  world.settings({ guardrails: { deny: ["Read(~/**/denied.md)"] } });
  const read = (name) => calls("Read", { file_path: world.path(`${folder}/${name}`) });
  const shell = (name) => calls("Bash", { command: `cat ${world.path(folder)}/${name}` });
  const write = calls("Write", { file_path: world.path(`${folder}/new.md`), content: "x" });
  await using model = await scriptedModel([
    replies(read("forms.md"), shell("forms.md"), read(".env"), read("denied.md"), read("link"), shell("l*"), write),
    says("Done."),
  ]);
  const { ofType } = await runRows(world, model, ["Go"]);
  assert.deepEqual(ofType("tool_result").map(({ status }) => status), ["ok", "ok", ...Array(5).fill("refused")]);
});

test("Markdown commands and skills are slash commands, and take arguments as text", async () => {
  await using world = tempWorld({
    ".mercury/commands/git/fix.md": skill("Fix one", "Fix $1 as $2$3 ($ARGUMENTS) for $5.00", "argument-hint: [n]\n"),
    ".claude/commands/plain.md": "Just do it.",
    ".mercury/commands/compact.md": "Not ours to take.",
  });
  world.trust();
  await using model = await scriptedModel([says("Done."), says("Done.")]);
  await runRows(world, model, ["/git:fix 12 \"$1 $&\""]);
  await runRows(world, model, ["/plain now"]);
  assert.deepEqual(model.requests.flatMap(promptsIn), [
    "Fix 12 as $1 $& (12 \"$1 $&\") for $5.00",
    "Just do it.\n\nArguments: now",
  ]);
  assert.equal(listing(model.requests[0]), undefined);
  const { outcome } = await runRows(world, model, ["/skills"]);
  assert.match(outcome.answer, /^compact: .*\n.*one of Mercury's own commands\)\n\/git:fix: Fix one\n.*\n\/plain: /);
});

test("the Godot skill is offered only in a Godot project", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("No."), calls("Skill", { skill: "godot" }), says("Yes.")]);
  await runRows(world, model, ["Go"]);
  world.write("project.godot", "");
  await runRows(world, model, ["Go"]);
  assert.equal(listing(model.requests[0]), undefined);
  assert.match(model.lastToolResult(), /mercury godot check/);
});

test("the listing keeps to its budget, by descriptions first and then by names", () => {
  const many = (count) =>
    Array.from({ length: count }, (_, index) => ({ name: `skill-${index}`, description: "é".repeat(900) }));
  for (const count of [3, 40, 2000]) assert.ok(Buffer.byteLength(listingOf(many(count))) <= 8000);
  assert.match(listingOf(many(40)), /- skill-39: é+…$/);
  assert.match(listingOf(many(2000)), /^- skill-0\n[^]*There are more/);
});
