import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PAUSE_MS } from "../../../../cli/screen/chat/cards/lone-key.ts";
import { calls, says } from "../../../../lib/testing/scripted-model.ts";
import { answered, chatWorld, pressAlone } from "../../../support/chatting.ts";
import { eventually } from "../../../support/windows.ts";

const files = { "app/port.txt": "80\n" };
const edit = (from, to) => calls("Edit", { file_path: "app/port.txt", old_string: from, new_string: to });
const question = (text, extra) => ({
  question: text,
  options: ["Red", "Green", "Blue", "Grey"].map((label) => ({ label })),
  ...extra,
});

test("an edit is approved, declined, and then allowed for good", async () => {
  const script = [edit("80", "81"), edit("81", "82"), edit("81", "83"), edit("83", "84"), says("Finished")];
  await using world = await chatWorld(script, { files });
  const { terminal } = world;
  await terminal.submit("Change the port");

  assert.match(await terminal.waitFor("Allow it?"), /1 - 80 +│\n│ 1 \+ 81/);
  assert.equal(terminal.bells, 1);
  terminal.press("enter");
  await terminal.waitFor("│ 1 + 82");
  terminal.press("3");
  await terminal.waitFor("│ 1 + 83");
  assert.equal(world.read("app/port.txt"), "81\n");
  assert.match(world.model.lastToolResult(), /^The user declined/);

  terminal.press("2");
  await answered(terminal, "Finished");
  assert.equal(world.read("app/port.txt"), "84\n");
  assert.deepEqual(JSON.parse(world.read(".mercury/settings.local.json")), {
    guardrails: { allow: ["Edit(./app/**)"] },
  });
  for (const [line, shown] of [["/status ", "Folder"], ["/usage ", "This chat"]]) {
    terminal.press(line, "enter");
    await answered(terminal, shown);
  }
  assert.doesNotMatch(terminal.text(), /could allow/);
});

test("a card that opens mid-sentence takes no typed key for an answer", async () => {
  const typing = Promise.withResolvers();
  await using world = await chatWorld([() => typing.promise, edit("80", "90"), says("Finished")], { files });
  const { terminal } = world;
  await terminal.submit("Change the port");
  terminal.type("and then");
  await terminal.waitFor("❯ and then");
  typing.resolve(edit("80", "81"));
  await terminal.waitFor("Allow it?");

  terminal.press("enter", " use 2x", "backspace", "enter", "90");
  const screen = await terminal.waitFor("✎ and then use 290");
  assert.match(screen, /╯\n {2}✎ and then use 290\n {2}1 approves · 3 declines with these words · Backspace edits/);
  assert.equal(world.read("app/port.txt"), "80\n");

  await pressAlone(terminal, "use 290", "3");
  await terminal.waitFor("│ 1 + 90");
  assert.match(world.model.lastToolResult(), /declined.*and then use 290/s);
  terminal.type("keep me");
  await pressAlone(terminal, "keep me", "1");
  await answered(terminal, "❯ keep me");
  assert.equal(world.read("app/port.txt"), "90\n");
});

test("Shift+Tab goes round the available modes, and releases an ask that the new mode allows", async () => {
  const settings = { guardrails: { disableFlowMode: true, sovereignConsentSeen: true } };
  await using world = await chatWorld([edit("80", "81"), says("Finished")], { files, settings });
  const { terminal } = world;
  await terminal.submit("Change the port");
  await terminal.waitFor("Allow it?");

  terminal.press("shift+tab");
  assert.match(await answered(terminal, "Finished"), /implement mode/);
  assert.equal(world.read("app/port.txt"), "81\n");
  for (const mode of ["Apollo", "Sovereign", "default"]) {
    terminal.press("shift+tab");
    await terminal.waitFor(`${mode} mode`);
  }
});

test("digits at the start, in the middle and at the end of typed words answer nothing", async () => {
  const script = [calls("Bash", { command: "git push" }), says("Waiting")];
  await using world = await chatWorld(script, { args: ["--mode", "flow"] });
  const { terminal } = world;
  await terminal.submit("Go");
  await terminal.waitFor("Allow it?");

  terminal.type("2 things: no, wait for PR 412 and 31");
  await pressAlone(terminal, "and 31", "1st");
  await pressAlone(terminal, "and 311st", "3");
  await answered(terminal, "Waiting");
  assert.equal(world.model.lastToolResult(), "The user declined this call: 2 things: no, wait for PR 412 and 311st");
});

test("neither a slow typist's 1 nor one after a stop in mid-sentence approves", async () => {
  const script = [calls("Bash", { command: "touch ran" })];
  await using world = await chatWorld(script);
  const { terminal } = world;
  await terminal.submit("Go");
  await terminal.waitFor("Allow it?");

  terminal.type("no, step ");
  await pressAlone(terminal, "no, step", "1");
  let words = "no, step 1";
  for (const key of " of 412") {
    await terminal.waitFor(`✎ ${words}`.trim());
    await sleep(PAUSE_MS + 150);
    terminal.press(key);
    words += key;
  }
  await terminal.waitFor("✎ no, step 1 of 412");
  terminal.press("escape");
  await answered(terminal, "❯ no, step 1 of 412");
  assert.equal(existsSync(world.path("ran")), false);
});

test("Shift+Tab neither runs nor refuses a waiting call on its way past Sovereign and Apollo", async () => {
  const settings = { guardrails: { sovereignConsentSeen: true } };
  const script = [calls("Bash", { command: "echo ran > note.txt; git push" }), says("Finished")];
  await using world = await chatWorld(script, { settings, args: ["--mode", "flow"] });
  const { terminal } = world;
  const restsOn = (mode) => eventually(async () => (await world.daemon.status()).sessions[0].mode === mode);
  await terminal.submit("Go");
  await terminal.waitFor("Allow it?");

  terminal.press("shift+tab", "shift+tab");
  await restsOn("default");
  terminal.press("shift+tab", "shift+tab");
  await restsOn("apollo");
  assert.match(terminal.screen(), /Allow it\?/);
  assert.equal(existsSync(world.path("note.txt")), false);

  terminal.press("1");
  await answered(terminal, "Finished");
  assert.equal(world.read("note.txt"), "ran\n");
});

test("a card names Flow's ask, hides no part of the command, and scrolls", async () => {
  const command = `echo \x1b]; git push \x07\n${"true\n".repeat(40)}echo last`;
  await using world = await chatWorld([calls("Bash", { command })], { args: ["--mode", "flow"] });
  const { terminal } = world;
  await terminal.submit("Go");

  const screen = await terminal.waitFor("PgDn");
  assert.match(screen, /\$ echo �\]; git push �/);
  assert.match(screen, /publish.*Allow it\?/s);
  terminal.type("\x1b[6~\x1b[6~");
  await terminal.waitFor("│   echo last");
  terminal.press("escape");
  await answered(terminal, "Ask anything");
});

test("an Apollo interview leads through blockers, Esc and more questions to a build", async () => {
  const review = (blockers = []) =>
    calls("ApolloReview", { summary: "A **paint** tool", blockers, specFiles: [".mercury/apollo/spec.md"] });
  await using world = await chatWorld([
    calls("AskUserQuestion", {
      questions: [question("Main colour?"), question("Others?", { multiSelect: true }), question("Its name?")],
    }),
    calls("Write", { file_path: ".mercury/apollo/spec.md", content: "# Paint\n" }),
    review(["Which licence?"]),
    review(),
    review(),
    review(),
    calls("Write", { file_path: "paint.js", content: "// paint\n" }),
    says("Built"),
  ], { rows: 50 });
  const { terminal, model } = world;
  terminal.press("shift+tab", "shift+tab");
  await terminal.waitFor("Apollo mode");
  await terminal.submit("A paint tool");

  assert.match(await terminal.waitFor("Main colour?"), /A\. Red.*B\. Green.*C\. Blue.*D\. Grey.*E\. Answer/s);
  terminal.press("b");
  await terminal.waitFor("Others?");
  terminal.press("a", "c", "enter", "daub", "enter");
  assert.match(await terminal.waitFor("1. Begin the build"), /To settle before the build:\n +- Which licence\?/);
  assert.equal(
    model.toolResults()[0],
    "Q: Main colour?\nA: Green\n\nQ: Others?\nA: Red, Blue\n\nQ: Its name?\nA: daub",
  );

  terminal.press("escape");
  assert.match(await answered(terminal, "Ask anything"), /Apollo mode/);
  await terminal.submit("Show it again");
  await terminal.waitFor("1. Begin the build");
  terminal.type("about brushes");
  await pressAlone(terminal, "about brushes", "3");
  await terminal.waitFor(/More questions: about brushes.*1\. Begin the build/s);
  assert.equal(existsSync(world.path("paint.js")), false);

  terminal.press("1");
  assert.match(await answered(terminal, "● Built"), /flow mode/);
  assert.equal(world.read("paint.js"), "// paint\n");
});

test("a build that asks first goes back to the default mode", async () => {
  const script = [calls("ApolloReview", { summary: "A server" }), edit("80", "81"), says("Built")];
  await using world = await chatWorld(script, { files, args: ["--mode", "apollo"] });
  const { terminal } = world;
  await terminal.submit("A server");
  await terminal.waitFor("2. Ask before each edit");
  terminal.press("2");
  assert.match(await terminal.waitFor("Allow it?"), /default mode/);
  terminal.press("1");
  await answered(terminal, "● Built");
});
