import assert from "node:assert/strict";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addToBank } from "../../../lib/programs/bank/add-to-bank.ts";
import { bankFolder, listBank, rememberBank } from "../../../lib/programs/bank/bank.ts";
import { verifyWeights } from "../../../lib/programs/bank/verify.ts";
import { allRecipes } from "../../../lib/programs/host/recipes.ts";
import { digestOf, hostWorld } from "../../support/hosting.ts";

const writing = (files) => async (staging) => {
  for (const [file, content] of Object.entries(await files)) writeFileSync(join(staging, file), content);
};

test("the Bank is the remembered folder, else a usual one that exists", async () => {
  await using world = hostWorld();
  const found = [bankFolder(world.place())];
  mkdirSync(join(world.home, "models"));
  found.push(bankFolder(world.place()));
  await rememberBank(world.place(), world.project);
  assert.deepEqual([...found, bankFolder(world.place())], [world.bank, join(world.home, "models"), world.project]);
});

test("a model enters with its sums and its registration, beside the files already under its key", async () => {
  await using world = hostWorld();
  const path = join(world.bank, "me--tuned");
  await addToBank(world.place(), { key: "me/tuned", fill: writing({ "a.gguf": "old", "b.gguf": "kept" }) });
  const entry = await addToBank(world.place(), { key: "me/tuned", fill: writing({ "a.gguf": "newer" }) });

  const sums = world.read(join(path, "SHA256SUMS"));
  assert.deepEqual(sums.split("\n").sort(), ["", `${digestOf("kept")}  b.gguf`, `${digestOf("newer")}  a.gguf`].sort());
  assert.deepEqual(world.saved("bank.json"), {
    folder: world.bank,
    models: { "me/tuned": { path, bytes: 9, verifiedAt: entry.verifiedAt, sha256: digestOf(sums) } },
  });
  assert.deepEqual(readdirSync(world.bank), ["me--tuned"]);
  await verifyWeights(path);
});

test("a full disk, a rival and a bad key each leave the Bank as it was", async () => {
  await using world = hostWorld();
  const place = world.place();
  await addToBank(place, { key: "tuned", fill: writing({ "a.gguf": "old" }) });
  const before = world.saved("bank.json");
  async function fill(staging) {
    await writing({ "a.gguf": "half" })(staging);
    await assert.rejects(addToBank(place, { key: "tuned", fill }), /process \d+ is adding it/);
    writeFileSync("/dev/full", "the rest");
  }
  await assert.rejects(addToBank(place, { key: "tuned", fill }), /the disk is full; free some space/);
  await assert.rejects(addToBank(place, { key: "../out", fill }), /Cannot keep a model as "\.\.\/out"/);
  assert.deepEqual([readdirSync(world.bank), world.saved("bank.json")], [["tuned"], before]);
  assert.equal(world.read(join(world.bank, "tuned", "a.gguf")), "old");
});

test("sums are read as people save them, and each fault is named", async () => {
  await using world = hostWorld();
  world.write("m/a b.gguf", "weights");
  const verify = (sums, files) => (world.write("m/SHA256SUMS", sums), verifyWeights(world.path("m"), files));
  const right = digestOf("weights");
  await verify(`\uFEFF# mine\r\n${right.toUpperCase()} *./a b.gguf\r\n`);
  await assert.rejects(verify(`${digestOf("other")}  a b.gguf`), new RegExp(`of "a b.gguf" is ${right}, but`));
  await assert.rejects(verify(`${right}  gone.gguf`), /"gone.gguf" is missing/);
  await assert.rejects(verify(`${right}  other.gguf`, ["a b.gguf"]), /does not list "a b.gguf"/);
  await assert.rejects(verify(`\n${right}  ../a b.gguf`), /line 2: expected a SHA-256/);
  await assert.rejects(verify(""), /it has no SHA256SUMS/);
});

test("each GGUF in the Bank is a recipe, and a broken folder costs one warning", async () => {
  await using world = hostWorld();
  const shards = ["big-00001-of-00002.gguf", "big-00002-of-00002.gguf"];
  const files = Object.fromEntries([...shards, "small.gguf", "mmproj-F16.gguf"].map((file) => [file, "x"]));
  await addToBank(world.place(), { key: "me/many", fill: writing(files) });
  world.stock(join(world.bank, "by-hand"), "x");
  world.stock(join(world.bank, "unsloth--Qwen3.5-4B-GGUF"), "x", "Qwen3.5-4B-Q4_K_M.gguf");
  world.write(join(world.bank, "broken", "SHA256SUMS"), "nonsense");

  const warnings = [];
  const recipes = await allRecipes(world.place(), (text) => warnings.push(text));
  assert.deepEqual(recipes.filter(({ folder }) => folder).map(({ name, files }) => [name, files]), [
    ["by-hand", ["by-hand.gguf"]],
    ["me/many/big", shards],
    ["me/many/small", ["small.gguf"]],
  ]);
  assert.equal(warnings.length, 1);
  assert.equal((await listBank(world.place(), () => {})).length, 3);
});
