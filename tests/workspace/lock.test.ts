import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, renameSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { lockHolder, tryLock, withLock } from "../../lib/workspace/lock.ts";
import { startScript } from "../support/script.ts";
import { tempWorld } from "../support/world.ts";

/** Resolves to another process, once it holds the lock. */
async function startHolder(world, path) {
  const holder = startScript(
    world,
    `import { tryLock } from "lib/workspace/lock.ts";
     tryLock(${JSON.stringify(path)}); console.log("held"); await Deno.stdin.read(new Uint8Array(1));`,
  );
  await once(holder.stdout, "data");
  return holder;
}

test("a lock has one holder, and leaves nothing behind", async () => {
  await using world = tempWorld();
  const path = world.path("deep/a.lock");
  const lock = tryLock(path);
  assert.deepEqual([tryLock(path), lockHolder(path)], [{ heldBy: process.pid }, process.pid]);
  lock.release();
  assert.deepEqual([lockHolder(path), readdirSync(world.path("deep"))], [undefined, []]);
});

test("releasing twice does not free the next holder's lock", async () => {
  await using world = tempWorld();
  const first = tryLock(world.path("a.lock"));
  first.release();
  tryLock(world.path("a.lock"));
  first.release();
  assert.equal(lockHolder(world.path("a.lock")), process.pid);
});

test("a killed holder frees its lock at once", async () => {
  await using world = tempWorld();
  const path = world.path("a.lock");
  const holder = await startHolder(world, path);
  assert.deepEqual(tryLock(path), { heldBy: holder.pid });
  holder.kill("SIGKILL");
  await once(holder, "close");
  tryLock(path);
  assert.equal(lockHolder(path), process.pid);
});

test("processes that evict dead holders all at once never hold the lock together", async () => {
  await using world = tempWorld({ count: "0" });
  // Each holder ends by giving the lock to a process that is gone, so that every turn begins with an eviction.
  const code = `
    import { tryLock } from "lib/workspace/lock.ts";
    Deno.chdir(${JSON.stringify(world.project)});
    console.log("ready");
    await Deno.stdin.read(new Uint8Array(1));
    for (let turn = 0; turn < 100;) {
      if ("heldBy" in tryLock("a.lock")) continue;
      Deno.writeTextFileSync("count", String(Number(Deno.readTextFileSync("count")) + 1));
      const [{ name }] = Deno.readDirSync("a.lock");
      Deno.renameSync("a.lock/" + name, "a.lock/" + Deno.pid + "-" + turn++);
    }`;
  const rivals = [1, 2, 3, 4].map(() => startScript(world, code));
  await Promise.all(rivals.map((rival) => once(rival.stdout, "data")));
  const ends = await Promise.all(rivals.map((rival) => (rival.stdin.end(), once(rival, "close"))));
  assert.deepEqual([ends.map(([code]) => code), world.read("count")], [[0, 0, 0, 0], "400"]);
});

test("withLock takes turns, and frees the lock when the work fails", async () => {
  await using world = tempWorld();
  const path = world.path("a.lock");
  const steps = [];
  const failing = withLock(path, async () => {
    await new Promise(setImmediate);
    steps.push("first");
    throw new Error("failed");
  });
  const waiting = withLock(path, () => steps.push("second"));
  await assert.rejects(failing, /failed/);
  assert.deepEqual([await waiting, steps], [2, ["first", "second"]]);
});

test("withLock names the holder once its patience is spent", async () => {
  await using world = tempWorld();
  const held = tryLock(world.path("lock"));
  await assert.rejects(withLock(world.path("lock"), assert.fail, 0), new RegExp(`process ${process.pid} holds it`));
  held.release();
});

test("a file in the lock's place is an error, and is kept", async () => {
  await using world = tempWorld({ "a.lock": "mine" });
  assert.throws(() => tryLock(world.path("a.lock")), /Cannot take the lock ".*a.lock"/);
  assert.deepEqual([readdirSync(world.project), world.read("a.lock")], [["a.lock"], "mine"]);
});

test("a holder whose pid means nothing here, as in another container, still holds until it dies", async () => {
  await using world = tempWorld();
  const path = world.path("a.lock");
  const holder = await startHolder(world, path);
  renameSync(`${path}/${readdirSync(path)[0]}`, `${path}/7-elsewhere.1-x`);
  assert.deepEqual([tryLock(path), lockHolder(path)], [{ heldBy: 7 }, 7]);
  holder.kill("SIGKILL");
  await once(holder, "close");
  assert.equal(lockHolder(path), undefined);
});
