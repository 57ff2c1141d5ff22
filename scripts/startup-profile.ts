// Records which functions a short session uses. Bun lays their bytecode out side by side, so that each start reads
// fewer pages of the executable: about 4 MB less memory.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { calls, says, scriptedModel } from "../lib/testing/scripted-model.ts";
import { compile } from "./compile.ts";

const STEPS = [
  calls("Bash", { command: "echo one && ls | head -1" }),
  calls("Read", { file_path: "a.txt" }),
  calls("Edit", { file_path: "a.txt", old_string: "one", new_string: "two" }),
];

/** Builds an executable for this machine, runs it in a throw-away home, and writes its profile to `file`. */
export async function recordStartup(file: string): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "mercury-profile-"));
  const [home, cwd, program] = ["home", "project", "mercury.exe"].map((name) => join(root, name)) as [
    string,
    string,
    string,
  ];
  await using model = await scriptedModel(({ messages }) =>
    STEPS[messages.filter(({ role }) => role === "assistant").length] ?? says("Done")
  );
  try {
    for (const folder of [home, cwd, resolve(file, "..")]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(cwd, "a.txt"), "one\n");
    await compile({ outfile: program });
    const { PATH, SystemRoot } = process.env;
    const places = { HOME: home, USERPROFILE: home, TMPDIR: root, TEMP: root, BUN_BYTECODE_ORDER_OUT: resolve(file) };
    const env = {
      PATH,
      SystemRoot,
      ...places,
      ...model.env,
      MERCURY_LOCAL_PROBE_TARGETS: "none",
      MERCURY_CATALOGUE_URL: "none",
    };
    const running = promisify(execFile)(program, ["run", "Go", "--mode", "flow", "--format", "rows"], { cwd, env });
    running.child.stdin?.end();
    await running;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
