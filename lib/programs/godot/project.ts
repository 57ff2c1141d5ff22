import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { godotRoot } from "../../features/skills/godot-skill.ts";
import { UsageError } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";

/** A Godot project, and where Mercury keeps its work on it. */
export interface Project {
  place: Place;
  root: string;
  /** `.mercury/engine`. It may not exist yet. */
  store: string;
}

export function openProject(place: Place): Project {
  const root = godotRoot(place.cwd);
  if (root) return { place, root, store: join(root, ".mercury", "engine") };
  throw new UsageError(`Cannot find project.godot in "${place.cwd}" or above it; run this inside a Godot project`);
}

/** What we need of a folder's `project.godot`. */
export function projectFacts(folder: string): { configVersion: number; autoloads: string[] } {
  const text = readText(join(folder, "project.godot")) ?? "";
  const section = text.split(/^(?=\[)/m).find((part) => part.startsWith("[autoload]")) ?? "";
  return {
    configVersion: Number(/^config_version\s*=\s*(\d+)/m.exec(text)?.[1]),
    autoloads: [...section.matchAll(/^(\w+)\s*=/gm)].map(([, name]) => name!),
  };
}

/** A path from the project's top, with forward slashes. `file` is a `res://` address, or a path from `base`. */
export function projectPath({ root }: Project, file: string, base = root): string {
  const full = file.startsWith("res://") ? join(root, file.slice("res://".length)) : resolve(base, file);
  const inside = relative(root, full);
  if (inside === "" || inside.split(sep)[0] === ".." || isAbsolute(inside)) {
    throw new UsageError(`Cannot use "${file}": name a file inside the project "${root}"`);
  }
  return inside.replaceAll(sep, "/");
}
