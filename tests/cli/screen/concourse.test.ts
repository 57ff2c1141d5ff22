import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { calls, says, stalls } from "../../../lib/testing/steps.ts";
import { bootWorld, choose } from "../../support/booting.ts";
import { otherBuild } from "../../support/other-build.ts";
import { eventually } from "../../support/windows.ts";

const write = calls("Write", { file_path: "notes.txt", content: "hello\n" });

function byTask({ messages }) {
  const said = JSON.stringify(messages);
  if (said.includes("Slow task")) return stalls(says("Working"), { keepAlive: true });
  if (!said.includes("Write task")) return says("Quick answer");
  return said.includes("notes.txt") ? says("Written") : write;
}

test("three sessions run at once, and a row is opened, stopped, parked and removed", async () => {
  await using world = await bootWorld(byTask, { files: { "a.txt": "a" } });
  for (const words of [["init"], ["add", "."], ["commit", "-m", "Start"]]) world.git(...words);
  const terminal = world.boot();
  await choose(terminal, "Session Concourse");
  await terminal.waitFor("No session of this project");
  await terminal.submit("Write task");
  await terminal.waitFor(/NEEDS YOU\n❯ ◆ Write task +Approve Write notes.txt/);
  await terminal.submit("Quick task");
  await terminal.waitFor(/❯ ○ Quick task +Quick answer/);
  terminal.press("tab");
  await terminal.submit("Slow task");
  await terminal.waitFor(/1 waiting · 1 working · 1 idle[^]*❯ ● Slow task .* in work-\w+/);

  for (const [how, after] of [["stop", /❯ ○ Slow task/], ["park", /PARKED\n❯ · Slow task/], ["remove", /1 idle\n/]]) {
    terminal.press("ctrl+x");
    await terminal.waitFor(`Ctrl+X again to ${how} "Slow task"`);
    terminal.press("ctrl+x");
    await terminal.waitFor(after);
  }
  assert.match((await world.mercury(["sessions", "list"])).stdout, /Slow task/);

  await choose(terminal, "Write task");
  await terminal.waitFor("1. Yes");
  terminal.press("1");
  await terminal.waitFor("Written");
  assert.equal(world.read("notes.txt"), "hello\n");
  terminal.press("shift+left");
  await terminal.waitFor("2 idle");
  terminal.press("shift+left");
  await terminal.waitFor("Continue Last Session");
});

test("a killed screen loses neither its turn nor the ask that waits", async () => {
  await using world = await bootWorld([write, says("Written")]);
  const killed = world.boot(["Write task"]);
  await killed.waitFor("1. Yes");
  killed.kill("SIGKILL");
  await killed.exited;

  const terminal = world.boot(["-c"]);
  await terminal.waitFor(/Write task[^]*1\. Yes/);
  terminal.press("1");
  await terminal.waitFor("Written");
  assert.equal(world.read("notes.txt"), "hello\n");
});

test("a killed daemon is replaced, and the chat goes on in its own mode", async () => {
  await using world = await bootWorld([says("First answer"), says("Second answer")]);
  const terminal = world.boot(["First prompt"]);
  await terminal.waitFor("First answer");
  await terminal.submit("/permissions flow");
  await eventually(async () => (await world.daemon.status()).sessions[0].mode === "flow");
  process.kill(await world.daemon.pid(), "SIGKILL");
  await terminal.waitFor("this session is back");
  await terminal.submit("Second prompt");
  await terminal.waitFor("Second answer");

  assert.match(JSON.stringify(world.model.requests[1].messages), /First answer/);
  assert.deepEqual((await world.daemon.status()).sessions.map(({ mode }) => mode), ["flow"]);
  assert.equal(terminal.screen().split("First answer").length, 2);
});

test("a screen says when the daemon is of another build", async () => {
  await using world = await bootWorld();
  await world.daemon.open({ command: otherBuild(world) });
  const terminal = world.boot();
  await choose(terminal, "Session Concourse");
  await terminal.waitFor("The daemon runs build");
});
