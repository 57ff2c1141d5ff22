// Records which functions short sessions use. Bun lays them out side by side, so that each start reads fewer pages of
// the executable: about 4 MB less memory.
import { runtime } from "#runtime";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { calls, says, scriptedModel } from "../lib/testing/scripted-model.ts";
import { type Code, compile } from "./compile.ts";

const STEPS = [
  calls("Bash", { command: "echo one && ls | head -1" }),
  calls("Read", { file_path: "a.txt" }),
  calls("Edit", { file_path: "a.txt", old_string: "one", new_string: "two" }),
];
const ANSWER = "Finished";
const PATIENCE_MS = 60_000;

interface Launch {
  cwd: string;
  env: Record<string, string | undefined>;
}

async function run(program: string, words: string[], launch: Launch): Promise<void> {
  const running = promisify(execFile)(program, words, launch);
  running.child.stdin?.end();
  await running;
}

/** One turn on the screen, which also starts the daemon and a runner. */
async function chat(program: string, launch: Launch): Promise<void> {
  const answered = Promise.withResolvers<void>();
  const onStdout = (chunk: Uint8Array) => new TextDecoder().decode(chunk).includes(ANSWER) && answered.resolve();
  const terminal = { columns: 120, rows: 40 };
  const window = await runtime.spawn([program, "--chat", "--mode", "flow", "Go"], { ...launch, terminal, onStdout });
  setTimeout(() => answered.reject(new Error("Cannot record a profile: the chat never answered")), PATIENCE_MS).unref();
  try {
    await answered.promise;
    window.write("/exit\r");
    await window.exited;
  } finally {
    window.endInput();
    await run(program, ["daemon", "stop"], launch);
  }
}

/** Builds an executable for this machine, uses it in a throw-away home, and fills `folder` with a profile a process. */
export async function recordStartup(code: Code, folder: string): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "mercury-profile-"));
  const [home, cwd, recorded] = [join(root, "home"), join(root, "project"), join(root, "recorded")];
  const program = join(root, "mercury.exe");
  await using model = await scriptedModel(({ messages }) =>
    STEPS[messages.filter(({ role }) => role === "assistant").length] ?? says(ANSWER)
  );
  try {
    for (const made of [join(home, ".mercury"), cwd, recorded]) mkdirSync(made, { recursive: true });
    writeFileSync(join(cwd, "a.txt"), "one\n");
    const trust = { projects: { [cwd]: { hasTrustDialogAccepted: true } } };
    writeFileSync(join(home, ".mercury", ".mercury.json"), JSON.stringify(trust));
    await compile({ outfile: program, code, records: true });
    const { PATH, SystemRoot } = process.env;
    const env = {
      ...{ PATH, SystemRoot, TERM: "xterm-256color", HOME: home, USERPROFILE: home, TMPDIR: root, TEMP: root },
      ...model.env,
      MERCURY_LOCAL_PROBE_TARGETS: "none",
      MERCURY_CATALOGUE_URL: "none",
      [code === "bytecode" ? "BUN_BYTECODE_ORDER_OUT" : "BUN_AOT_ORDER_OUT"]: join(recorded, "%p"),
    };
    await run(program, ["run", "Go", "--mode", "flow", "--format", "rows"], { cwd, env });
    if (process.platform !== "win32") await chat(program, { cwd, env });

    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const pids = readdirSync(recorded).sort((a, b) => Number(a) - Number(b));
    pids.forEach((pid, index) => writeFileSync(join(folder, `${index + 1}.order`), readFileSync(join(recorded, pid))));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
