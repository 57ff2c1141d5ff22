// What the model is taught about `mercury godot`. This file is light, because every session asks whether it applies.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The folder at or above this one that holds `project.godot`. */
export function godotRoot(folder: string): string | undefined {
  if (existsSync(join(folder, "project.godot"))) return folder;
  return dirname(folder) === folder ? undefined : godotRoot(dirname(folder));
}

export const isGodotProject = (folder: string): boolean => godotRoot(folder) !== undefined;

export const godotSkill = {
  name: "godot",
  description:
    "Compile, test, capture and profile this Godot project. Use it after changing a script, scene or shader.",
  text:
    `Use \`mercury godot\` from the shell, and do not start the engine yourself: its exit code hides script errors, \
and it can hang. Each job works on a frozen copy, so you may keep editing while it runs. Each verb prints one JSON \
value and exits 0 for a pass, 1 for a failure or 2 for wrong usage.

1. After an edit: \`mercury godot check\` compiles what changed since HEAD (\`--all\` for everything). Fix each of its \
\`diagnostics\`. What it lists under \`skipped\` was not checked.
2. Then: \`mercury godot run [suite…] --budget-ms 90000\`. Read a failed suite's \`faults\`, then \
\`mercury godot result <id> --tail 40\`. \`--tree HEAD\` shows whether it failed before your change, and \
\`--tree HEAD+a.gd,b.gd\` tries only those edits.
3. For anything visual: \`mercury godot tour <tour> --display\`, then read the \`contactSheet\` picture and any of the \
\`frames\`. \`mercury godot frames diff <a> <b>\` finds what changed; \`frames stats <png>\` finds blank or tiled areas.
4. For speed: \`mercury godot profile <tour>\` with and without \`--tree HEAD\`. Compare medians and p95.

\`mercury godot jobs\` shows the queue, and \`cancel <id>\` ends a job.

Suites and tours are listed in \`.mercury/engine-suites.json\`:

{"version": 1,
 "suites": [{"name": "rules", "marker": "RULES OK"}],
 "tours": {"level": {"scene": "level.tscn", "steps": [{"name": "start", "camera": "Player/Camera", "frames": 1}]}}}

The suite "rules" is \`tests/rules.tscn\`, or \`tests/rules.gd\` extending SceneTree. It must print its marker as a \
whole line, free its nodes and quit with 0. A line that starts with \`FAIL:\` or \`ERROR:\` fails it. A tour's root node \
may define \`mercury_media_configure(step)\` to set up each step. Without \`--display\` nothing is rendered, and it must \
also define \`mercury_media_capture(step)\`, which returns an Image.`,
};
