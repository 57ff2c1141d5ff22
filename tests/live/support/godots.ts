// Godot 4 from Debian's unstable release and Godot 3 from this one, each with the sample game in its own GDScript.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../../../lib/workspace/shell-quote.ts";
import { ROOT, tempWorld } from "../../support/world.ts";
import { debianPackages, inDebian } from "./debian.ts";

await debianPackages("godot3-server", "godot3", "xvfb", "libgl1-mesa-dri");
const SID = await inDebian("sid", ["godot", "libgl1-mesa-dri", "libgl1"]);

/** `nodes` counts the tree with the game's scene in it. */
export const GODOTS = [
  {
    name: "Godot 4",
    game: "examples/godot",
    nodes: 5,
    shader: "gdshader",
    gd: {
      exists: "FileAccess.file_exists",
      create: (path) => `FileAccess.open("${path}", FileAccess.WRITE)`,
      awaitDrawing: "await RenderingServer.frame_post_draw",
      screen: "root.get_texture().get_image()",
    },
    complaints: {
      shader: "Unknown identifier in expression: 'nope'.",
      syntax: `Expected variable name after "var".`,
      unknownName: `Identifier "nowhere" not declared in the current scope.`,
    },
  },
  {
    name: "Godot 3",
    game: "tests/fixtures/godot-3",
    nodes: 4,
    shader: "shader",
    gd: {
      exists: "File.new().file_exists",
      create: (path) => `File.new().open("${path}", File.WRITE)`,
      awaitDrawing: `yield(VisualServer, "frame_post_draw")`,
      screen: "root.get_texture().get_data()",
    },
    complaints: {
      shader: "Unknown identifier in expression: nope",
      syntax: "Expected an identifier for the local variable name.",
      unknownName: `The identifier "nowhere" isn't declared in the current scope.`,
    },
  },
];

/** An engine's game, committed, with both engines on PATH. Each of `suites` is the body of a script's `_initialize`. */
export function gameWorld({ game }, suites = {}) {
  const world = tempWorld();
  world.trust();
  const bin = join(world.root, "bin");
  mkdirSync(bin);
  const script = `#!/bin/sh\nexec ${SID.map(shellQuote).join(" ")} /usr/bin/godot "$@"\n`;
  writeFileSync(join(bin, "godot"), script, { mode: 0o755 });
  world.env.PATH = `${bin}:${world.env.PATH}`;

  cpSync(join(ROOT, game), world.project, { recursive: true });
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
