// The GDScript that we run inside the engine. It keeps to what both major versions share, and the table gives the rest.
import type { Dialect } from "./dialects.ts";
import type { Step } from "./manifest.ts";

/** A string literal that holds a value as JSON. */
const embedded = (value: unknown) => JSON.stringify(JSON.stringify(value));

/** Compiles a script after the autoloads have been registered, which `--check-only` never does. */
export const scriptDriver = (file: string) => `extends SceneTree

func _initialize():
	quit()
	load(${JSON.stringify(`res://${file}`)})
`;

export const COMPILES_SHADERS = "mercury-compiles-shaders";

/** Compiles a shader. An engine that cannot says nothing, so a sound shader goes first, to prove that it can. */
export const shaderDriver = ({ code }: Dialect, file: string) => `extends SceneTree

func _initialize():
	quit()
	var shader = Shader.new()
	shader.code = "shader_type canvas_item; uniform float proof;"
	if ${code.uniforms}.size() > 0:
		print("${COMPILES_SHADERS}")
	shader = load(${JSON.stringify(`res://${file}`)})
	${code.uniforms}
`;

export interface TourPlan {
  /** The `res://` address of a scene, or of a script that extends a node. */
  stage: string;
  display: boolean;
  settleFrames: number;
  /** After settling, each stop saves its pictures on successive frames, or times `samples` frames. */
  stops: { step: Step; pictures: string[]; samples: number }[];
}

/** Opens a line that goes on with the stop's index, a frame's microseconds, its draw calls and its nodes. */
export const SAMPLE = "mercury-sample";
export const TOUR_DONE = "mercury-tour-done";

/** Takes a stage through its steps. Each frame is counted before any hook is called, so an error cannot make it loop. */
export const tourDriver = ({ code }: Dialect, plan: TourPlan) => `extends SceneTree

var plan = ${code.parseJson}(${embedded(plan)})
var stage = null
var index = 0
var frame = 0
var last_tick = 0
var samples = []

func ${code.onFrame}(_delta):
	frame += 1
	if frame == 1 and index == 0:
		open_stage()
	if not is_instance_valid(stage):
		return fail("the stage did not load as a node, or was freed")
	var stop = plan.stops[index]
	var taken = frame - int(plan.settleFrames) - 1
	var is_last = taken >= max(stop.pictures.size(), stop.samples)
	if frame == 1:
		begin(stop.step)
	elif taken > 0 and stop.samples > 0:
		samples.append([index, ${code.clock}.get_ticks_usec() - last_tick, ${code.drawCalls}, get_node_count()])
	elif taken > 0:
		save(stop.step, stop.pictures[taken - 1])
	last_tick = ${code.clock}.get_ticks_usec()
	if is_last:
		index += 1
		frame = 0
	if index == plan.stops.size():
		for sample in samples:
			prints("${SAMPLE}", sample[0], sample[1], sample[2], sample[3])
		print("${TOUR_DONE}")
		quit()
	return false

func open_stage():
	seed(0)
	if plan.display:
		${code.noVsync}
	var source = load(plan.stage)
	var made = source.${code.instantiate}() if source is PackedScene else source.new()
	if made is Node:
		stage = made
		root.add_child(stage)
		current_scene = stage

func begin(step):
	var has_hook = stage.has_method("mercury_media_configure")
	var name = step.get("camera")
	var camera = stage.get_node_or_null(name) if name is String else null
	if camera != null and camera.has_method("make_current"):
		camera.make_current()
	elif name != null and not has_hook:
		fail("the stage has no camera at " + str(name))
	if has_hook:
		stage.mercury_media_configure(step)

func save(step, path):
	if not plan.display and not stage.has_method("mercury_media_capture"):
		return fail("a headless engine renders nothing: pass --display, or define mercury_media_capture(step)")
	var image = screen() if plan.display else stage.mercury_media_capture(step)
	if not (image is Image) or image.is_empty() or image.save_png(path) != OK:
		fail("there was no image to save for the step " + step.name)

func screen():
	${code.grabScreen.join("\n\t")}
	# What is left in the screen's alpha channel is not seen by the player.
	image.convert(Image.FORMAT_RGB8)
	return image

func fail(message):
	printerr("FAIL: " + message)
	quit(1)
	return false
`;
