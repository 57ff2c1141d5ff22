// `mercury godot` on the sample game and the real engines, headless and under Xvfb.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { encodePng } from "../../lib/workspace/images/codecs.ts";
import { openImage } from "../../lib/workspace/images/open-image.ts";
import { godot, pick, start, untilLogged } from "../programs/godot/drive.ts";
import { paint, RED } from "../programs/image/paint.ts";
import { gameWorld, GODOTS } from "./support/godots.ts";

const COLORS = { grass: [0x20, 0x60, 0x40], felt: [0xff, 0xe0, 0x40], white: [0xff, 0xff, 0xff] };

/** The name of the colour at a pixel. The renderer's rounding may leave a channel one off. */
function colorAt(path, x, y) {
  const { width, data } = openImage(path);
  const isNear = (value, channel) => Math.abs(value - data[(y * width + x) * 4 + channel]) <= 1;
  return Object.keys(COLORS).find((name) => COLORS[name].every(isNear));
}

for (const engine of GODOTS) {
  const { name, gd, shader, complaints, nodes } = engine;
  const game = (suites) => gameWorld(engine, suites);

  test(`${name}: a suite passes at HEAD, and fails once the game is broken`, async () => {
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

  test(`${name}: a scene suite gets imported assets and an empty user directory; a script error does not hang`, async () => {
    await using world = game({ scene: [], crash: ["var nothing = null", "nothing.call_me()", "quit()"] });
    world.write("red.png", encodePng(paint(4, 4, () => RED)));
    world.write("tests/scene.tscn", world.read("court.tscn").replace("res://court.gd", "res://tests/scene.gd"));
    world.write(
      "tests/scene.gd",
      `extends Node2D
func _ready():
	if load("res://red.png").get_width() == 4 and Score.bounces == 0 and not ${gd.exists}("user://save"):
		print("OK")
	${gd.create("user://save")}
	get_tree().quit()
`,
    );
    const { results: [scene, crash] } = await godot(world, ["run", "scene", "crash"]);
    assert.deepEqual([scene.ok, crash.ok, crash.stalled, crash.timedOut], [true, false, true, false]);
    assert.match(crash.faults[0], /call_me.* at: .*res:\/\/tests\/crash.gd:4/i);
    assert.equal((await godot(world, ["run", "scene"])).code, 0);
  });

  test(`${name}: check gives the file and line of a parse error, past an autoload's name and in a shader`, async () => {
    await using world = game();
    world.write("broken.gd", "extends Node\n\nfunc f():\n\tvar = 3\n");
    world.write("late.gd", "extends Node\nfunc f():\n\tScore.bounces = 0\n\treturn nowhere\n");
    world.write("sound.gd", "extends Node\nfunc f():\n\treturn Score.bounces + Ball.COURT.end.x\n");
    world.write(`bad.${shader}`, "shader_type canvas_item;\nvoid fragment() {\n\tCOLOR = nope;\n}\n");
    world.write(`good.${shader}`, "shader_type canvas_item;\n");
    const { code, checked, skipped, diagnostics } = await godot(world, ["check"]);
    assert.deepEqual(
      [code, checked, skipped],
      [1, [`bad.${shader}`, "broken.gd", `good.${shader}`, "late.gd", "sound.gd"], []],
    );
    assert.deepEqual(diagnostics, [
      { file: `bad.${shader}`, line: 3, message: complaints.shader, class: "shader" },
      { file: "broken.gd", line: 4, message: complaints.syntax, class: "parse" },
      { file: "late.gd", line: 4, message: complaints.unknownName, class: "parse" },
    ]);
  });

  test(`${name}: a hung suite is cut at its budget, or cancelled from another terminal`, async () => {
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

  test(`${name}: an edit made during a job does not change its result`, async () => {
    await using world = game({
      late: [
        `print("waiting")`,
        `while not ${gd.exists}(OS.get_environment("HOME") + "/go"): OS.delay_msec(20)`,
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

  test(`${name}: a tour on a display saves real frames, the same each time, and a contact sheet`, async () => {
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

  test(`${name}: a headless capture calls the hooks, and says so when there are none`, async () => {
    await using world = game();
    world.write("request.json", { steps: [{ name: "côté \"b\"", ball: [100, 100] }] });
    const { code, frames } = await godot(world, ["capture", "court", "--request", "request.json"]);
    assert.deepEqual([code, frames.length, colorAt(frames[0].path, 11, 10)], [0, 1, "felt"]);
    world.write("court.gd", "extends Node2D\n");
    const bare = await godot(world, ["capture", "court"]);
    assert.equal(bare.code, 1);
    assert.match(bare.faults[0], /renders nothing: pass --display/);
  });

  test(`${name}: a native suite's pictures are collected`, async () => {
    await using world = game({
      shot: [
        gd.awaitDrawing,
        `${gd.screen}.save_png(OS.get_environment("MERCURY_CAPTURE_DIR") + "/a.png")`,
        `print("OK")`,
        "quit()",
      ],
    });
    const { code, frames } = await godot(world, ["run", "shot", "--native", "--capture"]);
    assert.deepEqual([code, frames.map(({ name, path }) => [name, openImage(path).width])], [0, [["shot", 320]]]);
  });

  test(`${name}: a profile samples each step, and sees a slow one`, async () => {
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
        [code, steps.map((step) => [step.name, step.samples, step.nodes.median])],
        [0, [
          ["serve", 120, nodes + 1],
          ["rally", 120, nodes + 2],
          ["net", 120, nodes + 3],
        ]],
      );
      assert.ok(steps[1].frameMs.median >= 5 && steps[1].frameMs.p95 >= steps[1].frameMs.median);
    }
  });
}

test("Godot 3's server build is known not to compile shaders", async () => {
  await using world = gameWorld(GODOTS[1]);
  world.write("bad.shader", "nonsense");
  const blind = await godot(world, ["check", "bad.shader"], { env: { MERCURY_GODOT: "godot3-server" } });
  assert.deepEqual(pick(blind, "checked", "skipped"), {
    checked: [],
    skipped: [{ file: "bad.shader", reason: "this build of the engine compiles no shaders" }],
  });
});
