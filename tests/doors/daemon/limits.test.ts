import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says } from "../../../lib/testing/scripted-model.ts";
import { bootWorld } from "../../support/booting.ts";

test("a hosted session has the umask and limits of its own terminal, not of the daemon's", async () => {
  const report = (name) => [calls("Bash", { command: `echo $(umask) $(ulimit -t) > ${name}` }), says(`Wrote ${name}`)];
  await using world = await bootWorld([...report("first"), ...report("second"), ...report("third")]);
  async function openWith(name, setup) {
    const wrap = (argv) => ["sh", "-c", `${setup}; exec "$@"`, "sh", ...argv];
    await world.boot(["--mode", "flow", "Go"], { wrap }).waitFor(`Wrote ${name}`);
    return world.read(name).trim();
  }
  assert.equal(await openWith("first", "umask 000; ulimit -S -t 5000"), "0000 5000");
  assert.equal(await openWith("second", "umask 077"), "0077 unlimited");
  assert.equal(await openWith("third", "umask 027; ulimit -t 4000"), "0027 4000");
});
