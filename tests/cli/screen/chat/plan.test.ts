import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls, replies, says } from "../../../../lib/testing/scripted-model.ts";
import { bootWorld } from "../../../support/booting.ts";
import { answered, chatWorld, pressAlone } from "../../../support/chatting.ts";

const write = calls("Write", { file_path: "made.txt", content: "made" });
const lastWords = (request) => request.body.messages.at(-1).content.at(-1).text;

test("a plan is sent back, outlasts its window, is edited, and is built in the mode that the user picks", async () => {
  await using world = await chatWorld([write, says("1. First try"), says("1. Second try"), write, says("Built")], {
    args: ["--mode", "flow"],
    files: { "a.txt": "the pattern" },
    settings: { memory: { enabled: false } },
  });
  const { terminal, model } = world;
  await terminal.submit("/plan Make a file like @a.txt too");
  await model.received(1);
  assert.match(model.requests[0].text, /the pattern/);
  assert.match(await terminal.waitFor(/Build this plan\?.*≡ planning/s), /until you approve the plan\.\n.*First try/s);
  terminal.type("be brief");
  await pressAlone(terminal, "✎ be brief", "5");
  await terminal.waitFor(/Second try.*Build this plan\?/s);
  assert.equal(lastWords(model.requests[2]), "be brief");
  assert.equal(existsSync(world.path("made.txt")), false);

  terminal.hangUp();
  await world.mercury(["daemon", "stop"]);
  const again = world.boot(["-c"], { env: { ...model.env, EDITOR: "printf '\\n2. My step' >>" } });
  await again.waitFor("4. Edit the plan");
  again.press("4", "enter");
  await again.waitFor(/as you edited it.*2\. My step.*3\. Build in implement mode/s);
  again.press("3", "enter");
  assert.doesNotMatch(await again.waitFor(/● Built.*Ask anything.*implement mode/s), /≡ planning/);
  assert.equal(lastWords(model.requests[3]), "Build the plan, as I have edited it:\n\n1. Second try\n2. My step");
  assert.equal(world.read("made.txt"), "made");
});

test("/plan alone plans the next prompt, and /plan off ends that", async () => {
  await using world = await chatWorld([says("1. A step"), write, says("Wrote it")], { args: ["--mode", "flow"] });
  const { terminal } = world;
  terminal.press("/plan ", "enter");
  await answered(terminal, "≡ planning");
  await terminal.submit("A task");
  await terminal.waitFor("Build this plan?");
  terminal.press("escape");
  await terminal.submit("/plan off");
  await answered(terminal, "Planning is off");
  await terminal.submit("Just do it");
  await answered(terminal, "Wrote it");
  assert.equal(world.read("made.txt"), "made");
});

test("in a run, even Sovereign mode and a crewmate change nothing, and the next run may build", async () => {
  const tries = [write, calls("Bash", { command: "touch made.txt" }), calls("Bash", { command: "cat a.txt" })];
  await using world = await bootWorld([
    replies(
      ...tries,
      calls("Crewmate", { description: "Apart", prompt: "Look", isolation: "worktree" }),
      calls("Crewmate", { description: "Help", prompt: "Write it" }),
    ),
    write,
    says("I could not"),
    says("1. Make the file"),
    write,
    says("Built"),
  ], { files: { "a.txt": "seen" } });
  const run = (...args) => world.mercury(["run", "--sovereign", ...args], { env: world.model.env });
  const { code, stdout } = await run("/plan Make a file");
  assert.deepEqual([code, stdout, existsSync(world.path("made.txt"))], [0, "1. Make the file\n", false]);
  assert.match(world.model.requests[3].text, /seen.*no worktree until the plan/s);

  await run("-c", "Go ahead");
  assert.match(world.model.requests[4].text, /Planning is over/);
  assert.equal(world.read("made.txt"), "made");
});

test("a crewmate that was already at work changes nothing once planning starts", async () => {
  const planning = Promise.withResolvers();
  const told = Promise.withResolvers();
  const lead = [calls("Crewmate", { description: "Help", prompt: "Write it", run_in_background: true }), says("Sent")];
  const crewmate = [() => planning.promise.then(() => write), (request) => (told.resolve(request.text), says("No"))];
  await using world = await chatWorld(
    (request) =>
      request.text.includes("You are a crewmate")
        ? (crewmate.shift()?.(request) ?? says("No"))
        : lead.shift() ?? says("Heard"),
    { args: ["--mode", "flow"] },
  );
  const { terminal } = world;
  await terminal.submit("Go");
  await terminal.waitFor("● Sent");
  terminal.press("/plan ", "enter");
  await terminal.waitFor("≡ planning");
  planning.resolve();
  assert.match(await told.promise, /Nothing may change until the user approves the plan/);
  assert.equal(existsSync(world.path("made.txt")), false);
});
