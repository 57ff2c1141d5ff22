import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { localSetup } from "../../../lib/programs/host/local-setup.ts";
import { RECIPES } from "../../../lib/programs/host/recipe-table.ts";
import { bestRecipe } from "../../../lib/programs/host/recipes.ts";
import { openSettings } from "../../../lib/settings/settings.ts";
import { says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { hostWorld } from "../../support/hosting.ts";

/** Answers each question in turn: with a boolean, or with the start of a choice's label. */
async function converse(world, answers, env) {
  const heard = [];
  const answer = (question) => (heard.push(question), Promise.resolve(answers.shift()));
  const guide = {
    say: (text) => heard.push(text),
    progress() {},
    confirm: answer,
    async choose(question, choices) {
      const start = await answer(question);
      return choices.find(({ label }) => label.startsWith(start))?.value;
    },
  };
  const place = world.place(env);
  const settings = openSettings(place, { warn: assert.fail });
  return { id: await localSetup({ place, settings, guide, signal: new AbortController().signal }), heard };
}

test("with no server, it starts a Bank model with the chosen window and proves a reply", async () => {
  await using world = hostWorld();
  world.stock(join(world.bank, "tuned"), "Hello!");
  const { id, heard } = await converse(world, [true, "tuned (llama.cpp, in your Bank)", "65536", true, true, true]);
  assert.deepEqual([id, world.saved("settings.json").engine], ["compat/box-this-computer/tuned", { model: id }]);
  assert.deepEqual(heard.slice(-3), [
    `Ask ${id} for one reply?`,
    `${id} has a window of 65536 tokens, and replied: Hello!`,
    "Use it for new sessions?",
  ]);
  await world.host("restart");
  assert.match((await world.host("logs")).stdout, /"--ctx-size","65536"/);
  await world.host("uninstall");
  assert.equal(world.saved("settings.json").engine?.model, undefined);
});

test("it finds a running Ollama, and the reply is asked for with the chosen window", async () => {
  await using world = hostWorld();
  await using model = await scriptedModel([says("Hi.")], { wire: "ollama" });
  const env = { MERCURY_LOCAL_PROBE_TARGETS: `ollama=${model.url}` };
  const { id, heard } = await converse(world, [true, "local/", "16384", true, false], env);
  assert.equal(heard[1], `Found Ollama at ${model.url}.`);
  assert.equal(model.requests[0].body.options.num_ctx, 16384);
  assert.deepEqual(world.saved("settings.json"), { models: { [id]: { contextWindow: 16384 } } });
});

test("a no at any step before the start changes nothing", async () => {
  await using world = hostWorld();
  const steps = [true, "qwen35-2b-gguf", "32768", true];
  for (let taken = 0; taken <= steps.length; taken++) {
    assert.equal((await converse(world, steps.slice(0, taken))).id, undefined);
  }
  assert.deepEqual([world.bank, join(world.configHome, "settings.json")].filter(existsSync), []);
});

test("the best recipe fits, and is never Ollama's", () => {
  const best = (gibibytes) =>
    bestRecipe(RECIPES, { memory: gibibytes * 2 ** 30, programs: { ollama: "ollama" } })?.name;
  assert.deepEqual([7.6, 16, 32, 2].map(best), ["qwen35-4b-gguf", "qwen35-9b-gguf", "qwen38-27b-gguf", undefined]);
});

test("--yes never picks Ollama, even where nothing else can be had", async () => {
  await using world = hostWorld({ ollama: "touch ~/ollama-ran" });
  world.env.PATH = `${world.bin}:/usr/bin:/bin`;
  world.recipes({ open: { engine: "ollama", model: "tiny", memoryGb: 0 } });
  for (const verb of ["start", "setup"]) {
    const { code, stderr } = await world.host(verb, "--yes");
    assert.equal(code, 1);
    assert.match(stderr, /has no llama-server; install it from .*, or name open, which Ollama serves to every user/);
  }
  const named = await world.host("start", "open");
  assert.match(named.stdout + named.stderr, /Ollama takes no key, so every user of this-computer can reach this model/);
  assert.equal(existsSync(join(world.home, "ollama-ran")), false);
});
