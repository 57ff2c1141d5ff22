// The releases for arm64 and for musl: installed, and then put to work through their launcher.
import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { openHost } from "../support/host.ts";
import { launcherOf } from "../support/releases.ts";
import { runRows } from "../support/run.ts";
import { windowsOf } from "../support/windows.ts";
import { tempWorld } from "../support/world.ts";
import { builtExecutable } from "./support/built-releases.ts";
import { OTHER_LINUX } from "./support/other-linux.ts";

for (const [target, prepare] of Object.entries(OTHER_LINUX)) {
  test(`${target} installs, edits, searches, runs commands, and hosts sessions`, async () => {
    const machine = await prepare();
    await using world = tempWorld({ "café.txt": "port 80\n" });
    world.command = [...machine, await builtExecutable(target)];
    const installed = await world.mercury(["install"]);
    assert.deepEqual([installed.code, installed.stderr], [0, ""]);
    world.command = [...machine, launcherOf(world)];
    const status = JSON.parse((await world.mercury(["update", "--status", "--json"])).stdout);
    assert.deepEqual([status.target, status.channel, status.signature], [target, "managed", "signed"]);

    await using model = await scriptedModel([
      calls("Read", { file_path: "café.txt" }),
      calls("Edit", { file_path: "café.txt", old_string: "80", new_string: "8080" }),
      calls("Grep", { pattern: "8080" }),
      calls("Bash", { command: "cat *.txt; exit 3" }),
      says("Changed"),
      says("Still here"),
    ]);
    const { outcome, stderr } = await runRows(world, model, ["Use port 8080", "--mode", "flow"]);
    assert.deepEqual([outcome?.status, stderr], ["completed", ""]);
    assert.deepEqual(model.toolResults().slice(2), ["café.txt", "port 8080\n[Exit code 3]"]);

    const host = await openHost(world, model, { flags: ["-c"] });
    await host.prompt("Go on");
    assert.equal((await host.outcome()).answer, "Still here");
    assert.equal((await host.close()).code, 0);

    await using windows = windowsOf(world, model);
    await (await windows.open({ command: world.command })).open({});
    assert.equal((await windows.status()).sessions.length, 1);
  });
}
