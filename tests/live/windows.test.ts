// The Windows executable at work, under Wine.
import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { openHost } from "../support/host.ts";
import { promptsIn, runRows } from "../support/run.ts";
import { wineWorld } from "./support/wine.ts";

test("a turn reads, edits, writes and searches by Windows paths; it is then rewound and continued", async () => {
  await using world = await wineWorld({ "src/café.txt": "port 80\r\n", "other.txt": "8080" });
  await using model = await scriptedModel([
    calls("Read", { file_path: "src\\café.txt" }),
    calls("Edit", { file_path: "c:\\PROJECT\\src\\café.txt", old_string: "80", new_string: "8080" }),
    calls("Write", { file_path: "C:/project/new/b.txt", content: "b\n" }),
    calls("Grep", { pattern: "8080", glob: "src\\*.txt" }),
    calls("Glob", { pattern: "src\\**" }),
    says("Changed"),
    says("Still here"),
  ]);
  const { outcome, stderr } = await runRows(world, model, ["Use port 8080", "--mode", "implement"]);
  assert.deepEqual([outcome.status, stderr], ["completed", ""]);
  assert.deepEqual(model.toolResults().slice(3), ["src\\café.txt", "src\\café.txt"]);
  assert.deepEqual([world.read("src/café.txt"), world.read("new/b.txt")], ["port 8080\r\n", "b\n"]);

  assert.equal((await world.mercury(["sessions", "rewind"])).code, 0);
  assert.equal(world.read("src/café.txt"), "port 80\r\n");
  await runRows(world, model, ["Go on", "-c"]);
  assert.deepEqual(promptsIn(model.requests.at(-1)), ["Use port 8080", "Go on"]);
});

test("the runner puts an ask to its host, and carries out the answer", async () => {
  await using world = await wineWorld();
  await using model = await scriptedModel([calls("Write", { file_path: "a.txt", content: "a" }), says("Written")]);
  const host = await openHost(world, model);
  await host.prompt("Write it");
  host.answer(await host.permissionRequest(), { outcome: "allow" });
  assert.equal((await host.outcome()).answer, "Written");
  assert.deepEqual([(await host.close()).code, world.read("a.txt")], [0, "a"]);
});
