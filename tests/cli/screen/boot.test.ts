import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { projectFirst } from "../../../cli/project-first.ts";
import { says } from "../../../lib/testing/steps.ts";
import { bootWorld, choose } from "../../support/booting.ts";
import { eventually } from "../../support/windows.ts";

const sent = ({ body }) => JSON.stringify(body);

test("a first boot leads through sign-in and trust to an answer", async () => {
  await using world = await bootWorld([says("Hi there")], { trusted: false, files: { "AGENTS.md": "Prefer tabs." } });
  const terminal = world.boot([], { env: { ANTHROPIC_BASE_URL: world.model.url } });
  await choose(terminal, "Sign in to a provider");
  await terminal.waitFor("type to filter");
  terminal.press("enter");
  await terminal.waitFor("Anthropic API key");
  terminal.paste(world.model.env.ANTHROPIC_API_KEY);
  terminal.press("enter");
  await terminal.waitFor("Found here: AGENTS.md");
  terminal.press("enter");
  await terminal.waitFor("New Session");
  await terminal.submit("Hello");
  await terminal.waitFor("Hi there");

  assert.match(sent(world.model.requests[0]), /Prefer tabs/);
  assert.deepEqual(world.saved(".mercury.json").projects, { [world.project]: { hasTrustDialogAccepted: true } });
  assert.ok(!terminal.raw().includes(world.model.env.ANTHROPIC_API_KEY));
});

test("keys typed before anything has loaded become the prompt, and answer no dialog", async () => {
  await using world = await bootWorld([says("Heard")], { trusted: false, files: { "AGENTS.md": "Prefer tabs." } });
  const terminal = world.boot();
  terminal.type("1 early word\r");
  await terminal.waitFor("Do you trust this folder?");
  terminal.press("2");
  await terminal.waitFor("Heard");

  assert.match(sent(world.model.requests[0]), /1 early word/);
  assert.doesNotMatch(sent(world.model.requests[0]), /Prefer tabs/);
  assert.equal(existsSync(join(world.configHome, ".mercury.json")), false);
});

test("the Boot Menu warns of Sovereign mode, and turns it on only with consent", async () => {
  await using world = await bootWorld();
  const terminal = world.boot();
  await choose(terminal, "Boot Menu");
  await terminal.waitFor(/Sovereign mode +off +│\n│ +Nothing asks first/);
  terminal.press("enter");
  await terminal.waitFor("❯ 2. No, leave it off");
  terminal.press("enter");
  await terminal.waitFor(/Sovereign mode +off/);
  assert.equal(existsSync(join(world.configHome, "settings.json")), false);

  terminal.press("enter");
  await terminal.waitFor("Turn on Sovereign mode?");
  terminal.press("1");
  await terminal.waitFor(/Sovereign mode +on/);
  assert.deepEqual(world.saved(), { guardrails: { sovereignConsentSeen: true, mode: "sovereign" } });
});

test("--sovereign asks for consent, whatever the project's settings say", async () => {
  const files = { ".mercury/settings.json": { guardrails: { sovereignConsentSeen: true } } };
  await using world = await bootWorld([says("Declined"), says("Accepted")], { files });
  for (const [key, answer, mode, source] of [
    ["2", "Declined", "default", "flag"],
    ["1", "Accepted", "sovereign", "flag"],
  ]) {
    const terminal = world.boot(["--sovereign", "--title", answer.toUpperCase(), "Go"]);
    await terminal.waitFor("Turn on Sovereign mode?");
    terminal.press(key);
    await terminal.waitFor(answer);
    const { sessions } = await world.daemon.status();
    assert.equal(sessions.find(({ title }) => title === answer.toUpperCase()).mode, mode);
    const { at: _at, ...posture } = world.saved("permission-posture.json")[world.project];
    assert.deepEqual(posture, { mode, source });
  }
});

test("the carousel asks for consent on first reaching Sovereign mode", async () => {
  await using world = await bootWorld([says("Ready")]);
  const terminal = world.boot(["--mode", "flow", "Hello"]);
  await terminal.waitFor(/Ready[^]*flow mode/);
  terminal.press("shift+tab");
  for (const key of "keys 1111111111111111111111") {
    terminal.type(key);
    await sleep(80);
  }
  await terminal.waitFor("Turn on Sovereign mode?");
  assert.equal((await world.daemon.status()).sessions[0].mode, "flow");
  terminal.press("1");
  await eventually(async () => (await world.daemon.status()).sessions[0].mode === "sovereign");
});

test("--chat hides the concourse once, and --concourse-off until --concourse-on", async () => {
  await using world = await bootWorld();
  const shown = [];
  for (const args of [["--chat"], [], ["--concourse-off"], [], ["--concourse-on"], []]) {
    const terminal = world.boot(args);
    shown.push((await terminal.waitFor("Ctrl+C exit")).includes("Session Concourse"));
    terminal.press("ctrl+c");
    await terminal.exited;
    assert.equal(terminal.emulator.buffer.active.type, "normal");
  }
  assert.deepEqual(shown, [false, true, false, false, true, true]);
});

test("MERCURY_SPLASH=off skips the enter screen", async () => {
  await using world = await bootWorld();
  for (const MERCURY_SPLASH of ["", "off"]) {
    const terminal = world.boot([], { env: { ...world.model.env, MERCURY_SPLASH } });
    await terminal.waitFor("New Session");
    assert.equal(terminal.raw().includes("Starting…"), MERCURY_SPLASH !== "off");
  }
});

test("-r picks a saved session, and a launch that names none is refused", async () => {
  await using world = await bootWorld([says("The old answer")]);
  const refused = world.boot(["-r", "nothing"]);
  assert.equal((await refused.exited).code, 1);
  assert.match(refused.text(), /^Cannot resume "nothing": no such session/);

  await world.mercury(["run", "An old prompt"], { env: world.model.env });
  const terminal = world.boot(["-r", "--project", world.project], { cwd: world.home });
  await terminal.waitFor("❯ An old prompt");
  terminal.press("enter");
  await terminal.waitFor("The old answer");
});

test("-c with nothing to continue opens a new chat, and says so", async () => {
  await using world = await bootWorld([says("A first answer")]);
  const terminal = world.boot(["-c", "Hello"]);
  await terminal.waitFor("A first answer");
  await terminal.waitFor("Starting a new session");
});

test("--project moves to the front of a boot's words only", () => {
  assert.deepEqual(projectFirst(["--chat", "--project", "a", "Hi"]), ["--project", "a", "--chat", "Hi"]);
  assert.deepEqual(projectFirst(["Hi", "--project=a"]), ["--project=a", "Hi"]);
  for (const words of [["run", "--project", "a"], ["--", "--project", "a"]]) {
    assert.deepEqual(projectFirst(words), words);
  }
});
