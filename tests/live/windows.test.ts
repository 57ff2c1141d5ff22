// The Windows executable at work, under Wine.
import assert from "node:assert/strict";
import { readdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { fetchMachine } from "../../scripts/release/fetch-machine.ts";
import { openHost } from "../support/host.ts";
import { BUN } from "../support/releases.ts";
import { promptsIn, runRows } from "../support/run.ts";
import { ROOT } from "../support/world.ts";
import { run } from "./support/cache.ts";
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

test("the daemon hosts a session over a named pipe, and stops", async () => {
  await using world = await wineWorld();
  await using model = await scriptedModel([says("Hosted")]);
  const { bun } = await fetchMachine({ platform: "win32", arch: "x64" });
  const script = join(ROOT, "tests/live/support/windows-window.ts");
  await run(BUN, ["build", script, "--target=bun", `--outfile=${world.path("window.js")}`]);
  const { stdout, stderr } = await world.wine([bun, "window.js", `Z:${world.command.at(-1)}`], { env: model.env });
  assert.equal(stderr, "");
  const { answer, status, stopped } = JSON.parse(stdout);
  assert.deepEqual([answer, status.sessions.length, stopped], ["Hosted", 1, "The daemon has stopped.\n"]);
  assert.match(status.socket, /^\\\\\.\\pipe\\mercury-/);
});

test("Git's bash runs commands, and keeps their folder and exit code; what they wrote is rewound", async () => {
  await using world = await wineWorld({ "src/a.txt": "é\n" });
  world.installGitBash();
  const commands = ["cd src; read -r line < a.txt; echo \"$line\"", "echo b > b.txt; echo c > a.txt; exit 3"];
  await using model = await scriptedModel([...commands.map((command) => calls("Bash", { command })), says("Done")]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  const results = model.toolResults().map((text) => text.replace(/Cygwin WARNING:[^]*?\n\n/, ""));
  assert.deepEqual(results, ["é\n[The shell is now in C:\\project\\src]", "[Exit code 3]"]);
  assert.deepEqual([world.read("src/a.txt"), world.read("src/b.txt")], ["c\n", "b\n"]);

  assert.equal((await world.mercury(["sessions", "rewind"])).code, 0);
  assert.deepEqual([readdirSync(world.path("src")), world.read("src/a.txt")], [["a.txt"], "é\n"]);
});

test("Windows itself holds a session's lock, whatever its pid says, until the holder is killed", async () => {
  await using world = await wineWorld();
  await using model = await scriptedModel([says("Saved"), says("Resumed")]);
  const host = await openHost(world, model);
  await host.prompt("Go");
  await host.outcome();
  const entries = readdirSync(world.configHome, { recursive: true });
  const [holder, ...others] = entries.filter((name) => /\.lock\/\d+-/.test(name));
  assert.deepEqual([holder.endsWith("-unlocked"), others], [false, []]);
  const lock = join(world.configHome, dirname(holder));
  renameSync(join(world.configHome, holder), join(lock, "999999-1-x"));
  const resume = () => world.mercury(["run", "Again", "-c"], { env: model.env });
  assert.match((await resume()).stderr, /a process in another container is using it/);
  await world.wine(["taskkill", "/f", "/pid", basename(holder).split("-")[0]]);
  await host.exited;
  const { stdout, stderr } = await resume();
  assert.deepEqual([stdout.trim(), stderr], ["Resumed", ""]);
});
