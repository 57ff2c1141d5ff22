// `mercury godot` on the sample game and the real engine: Debian's Godot 3, headless and under Xvfb.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { before, test } from "node:test";
import { encodePng } from "../../lib/workspace/images/codecs.ts";
import { openImage } from "../../lib/workspace/images/open-image.ts";
import { godot, pick, start, untilLogged } from "../programs/godot/drive.ts";
import { paint, RED } from "../programs/image/paint.ts";
import { ROOT, tempWorld } from "../support/world.ts";
import { run } from "./support/cache.ts";

const COLORS = { grass: [0x20, 0x60, 0x40], felt: [0xff, 0xe0, 0x40], white: [0xff, 0xff, 0xff] };

before(async () => {
  if (["godot3-server", "godot3", "Xvfb"].every((name) => existsSync(`/usr/bin/${name}`))) return;
  const [program, ...apt] = [...process.getuid() === 0 ? [] : ["sudo", "-n"], "apt-get", "-qq"];
  await run(program, [...apt, "update"]);
  const packages = ["godot3-server", "godot3", "xvfb", "libgl1-mesa-dri"];
  await run(program, [...apt, "install", "-y", "--no-install-recommends", ...packages]);
});

/** The sample game, committed, with more suites. Each is the body of a script's `_initialize`. */
function game(suites = {}) {
  const world = tempWorld();
  world.trust();
  cpSync(join(ROOT, "examples", "godot"), world.project, { recursive: true });
  const manifest = JSON.parse(world.read(".mercury/engine-suites.json"));
  for (const [name, lines] of Object.entries(suites)) {
    manifest.suites.push({ name, marker: "OK" });
    world.write(`tests/${name}.gd`, ["extends SceneTree\nfunc _initialize():", ...lines].join("\n\t"));
  }
  world.write(".mercury/engine-suites.json", manifest);
  world.git("init", "-q");
  world.git("add", "-A");
  world.git("commit", "-qm", "First");
  return world;
}

/** The name of the colour at a pixel. The renderer's rounding may leave a channel one off. */
function colorAt(path, x, y) {
  const { width, data } = openImage(path);
  const isNear = (value, channel) => Math.abs(value - data[(y * width + x) * 4 + channel]) <= 1;
  return Object.keys(COLORS).find((name) => COLORS[name].every(isNear));
}

test("a suite passes at HEAD, and fails once the game is broken", async () => {
  await using world = game();
  world.write("ball.gd", world.read("ball.gd").replace("= -velocity.x", "= velocity.x"));
  const good = await godot(world, ["run", "--tree", "HEAD"]);
  assert.deepEqual(pick(good, "code", "allPass", "complete"), { code: 0, allPass: true, complete: true });
  const bad = await godot(world, ["run"]);
  assert.deepEqual(
    { code: bad.code, ...pick(bad.results[0], "ok", "exitCode", "marker", "faults") },
    { code: 1, ok: false, exitCode: 0, marker: false, faults: ["FAIL: the ball went through the wall"] },
  );
  assert.equal(world.git("status", "--porcelain"), " M ball.gd\n");
});

test("a scene suite gets imported assets and an empty user directory; a script error does not hang", async () => {
  await using world = game({ scene: [], crash: ["var nothing = null", "nothing.call_me()", "quit()"] });
  world.write("red.png", encodePng(paint(4, 4, () => RED)));
  world.write("tests/scene.tscn", world.read("court.tscn").replace("res://court.gd", "res://tests/scene.gd"));
  world.write(
    "tests/scene.gd",
    `extends Node2D
func _ready():
	if load("res://red.png").get_width() == 4 and Score.bounces == 0 and not File.new().file_exists("user://save"):
		print("OK")
	File.new().open("user://save", File.WRITE)
	get_tree().quit()
`,
  );
  const { results: [scene, crash] } = await godot(world, ["run", "scene", "crash"]);
  assert.deepEqual([scene.ok, crash.ok, crash.stalled, crash.timedOut], [true, false, true, false]);
  assert.match(crash.faults[0], /call_me.* At: res:\/\/tests\/crash.gd:4/);
  assert.equal((await godot(world, ["run", "scene"])).code, 0);
});

test("check gives the file and line of a parse error, past an autoload's name and in a shader", async () => {
  await using world = game();
  world.write("broken.gd", "extends Node\n\nfunc f():\n\tvar = 3\n");
  world.write("late.gd", "extends Node\nfunc f():\n\tScore.bounces = 0\n\treturn nowhere\n");
  world.write("sound.gd", "extends Node\nfunc f():\n\treturn Score.bounces + Ball.COURT.end.x\n");
  world.write("bad.shader", "shader_type canvas_item;\nvoid fragment() {\n\tCOLOR = nope;\n}\n");
  world.write("good.shader", "shader_type canvas_item;\n");
  const { code, checked, skipped, diagnostics } = await godot(world, ["check"]);
  assert.deepEqual(
    [code, checked, skipped],
    [1, ["bad.shader", "broken.gd", "good.shader", "late.gd", "sound.gd"], []],
  );
  assert.deepEqual(diagnostics, [
    { file: "bad.shader", line: 3, message: "Unknown identifier in expression: nope", class: "shader" },
    { file: "broken.gd", line: 4, message: "Expected an identifier for the local variable name.", class: "parse" },
    {
      file: "late.gd",
      line: 4,
      message: `The identifier "nowhere" isn't declared in the current scope.`,
      class: "parse",
    },
  ]);
  const blind = await godot(world, ["check", "bad.shader"], { env: { MERCURY_GODOT: "godot3-server" } });
  assert.deepEqual(pick(blind, "checked", "skipped"), {
    checked: [],
    skipped: [{ file: "bad.shader", reason: "this build of the engine compiles no shaders" }],
  });
});

test("a hung suite is cut at its budget, or cancelled from another terminal", async () => {
  await using world = game({ hang: [`print("spinning")`, "while true: OS.delay_msec(50)"] });
  const cut = await godot(world, ["run", "hang", "--budget-ms", "1500"]);
  assert.deepEqual([cut.code, cut.results[0].timedOut], [1, true]);

  const job = start(world, ["run", "hang"]);
  const id = await job.id();
  await untilLogged(world, id, "spinning");
  assert.deepEqual((await godot(world, ["jobs"])).running.map((each) => each.id), [id]);
  assert.deepEqual(await godot(world, ["cancel", id]), { code: 0, id, ok: true, status: "cancelled" });
  assert.deepEqual(pick(await job.ended, "code", "status", "complete"), {
    code: 1,
    status: "cancelled",
    complete: false,
  });
});

test("an edit made during a job does not change its result", async () => {
  await using world = game({
    late: [
      `print("waiting")`,
      `while not File.new().file_exists(OS.get_environment("HOME") + "/go"): OS.delay_msec(20)`,
      `print("OK" if load("res://value.gd").VALUE == 1 else "FAIL: edited")`,
      "quit()",
    ],
  });
  world.write("value.gd", "const VALUE = 1\n");
  const job = start(world, ["run", "late"]);
  await untilLogged(world, await job.id(), "waiting");
  world.write("value.gd", "const VALUE = 2\n");
  world.write(join(world.home, "go"), "");
  assert.equal((await job.ended).code, 0);
  assert.deepEqual((await godot(world, ["run", "late"])).results[0].faults, ["FAIL: edited"]);
});

test("a tour on a display saves real frames, the same each time, and a contact sheet", async () => {
  await using world = game();
  const { code, frames, contactSheet } = await godot(world, ["tour", "court", "--display"]);
  assert.deepEqual([code, frames.map(({ name }) => name)], [0, ["serve", "rally", "rally", "net"]]);
  const rally = frames[1].path;
  assert.deepEqual(
    [colorAt(rally, 242, 127), colorAt(rally, 20, 177), colorAt(rally, 20, 2)],
    ["felt", "grass", "white"],
  );
  assert.deepEqual(colorAt(frames[3].path, 20, 2), "grass", "the close camera leaves the top line out");
  assert.deepEqual(colorAt(contactSheet, 336 + 242, 8 + 127), "felt");

  const again = await godot(world, ["capture", "court", "--display", "--tree", "HEAD"]);
  const diff = (other) => godot(world, ["frames", "diff", rally, other.path]);
  assert.equal((await diff(again.frames[1])).changedPixels, 0);
  assert.equal((await diff(frames[0])).regions, 2);
  const { path } = await godot(world, ["frames", "contact-sheet", again.id]);
  assert.deepEqual(readFileSync(path), readFileSync(contactSheet));
});

test("a headless capture calls the hooks, and says so when there are none", async () => {
  await using world = game();
  world.write("request.json", { steps: [{ name: "côté \"b\"", ball: [100, 100] }] });
  const { code, frames } = await godot(world, ["capture", "court", "--request", "request.json"]);
  assert.deepEqual([code, frames.length, colorAt(frames[0].path, 11, 10)], [0, 1, "felt"]);
  world.write("court.gd", "extends Node2D\n");
  const bare = await godot(world, ["capture", "court"]);
  assert.equal(bare.code, 1);
  assert.match(bare.faults[0], /renders nothing: pass --display/);
});

test("a native suite's pictures are collected", async () => {
  await using world = game({
    shot: [
      `yield(VisualServer, "frame_post_draw")`,
      `root.get_texture().get_data().save_png(OS.get_environment("MERCURY_CAPTURE_DIR") + "/a.png")`,
      `print("OK")`,
      "quit()",
    ],
  });
  const { code, frames } = await godot(world, ["run", "shot", "--native", "--capture"]);
  assert.deepEqual([code, frames.map(({ name, path }) => [name, openImage(path).width])], [0, [["shot", 320]]]);
});

test("a profile samples each step, and sees a slow one", async () => {
  await using world = game();
  world.write(
    "court.gd",
    `extends Node2D
var slow = false
var frame = 0
func mercury_media_configure(step):
	slow = step.name == "rally"
	frame = 0
func _process(_delta):
	frame += 1
	if frame == 60: add_child(Node.new())
	if slow: OS.delay_msec(5)
`,
  );
  for (const flags of [[], ["--display"]]) {
    const { code, steps } = await godot(world, ["profile", "court", ...flags]);
    assert.deepEqual(
      [code, steps.map(({ name, samples, nodes }) => [name, samples, nodes.median])],
      [0, [
        ["serve", 120, 5],
        ["rally", 120, 6],
        ["net", 120, 7],
      ]],
    );
    assert.ok(steps[1].frameMs.median >= 5 && steps[1].frameMs.p95 >= steps[1].frameMs.median);
  }
});
