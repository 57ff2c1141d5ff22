// Records which functions short sessions use. Bun lays them out side by side, so that each start reads fewer pages of
// the executable: about 4 MB less memory.
import { runtime } from "#runtime";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { sleep } from "../lib/protocol/waiting.ts";
import { calls, says, scriptedModel } from "../lib/testing/scripted-model.ts";
import { type Code, compile } from "./compile.ts";

const STEPS = [
  calls("Bash", { command: "echo one && ls | head -1" }),
  calls("Read", { file_path: "a.txt" }),
  calls("Edit", { file_path: "a.txt", old_string: "one", new_string: "two" }),
];
const [GREETED, TASK, ANSWER] = ["Welcome", "Mend", "Finished"];
/** A terminal's background colour and its kind. */
const TERMINAL_REPLIES = "\x1b]11;rgb:0000/0000/0000\x07\x1b[?62;22c\x1b[?62;22c";
const KEY_MS = 100;
/** Long enough for the heartbeats and other timers of an idle session to run. */
const REST_MS = 3000;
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

/** Starts the program in a terminal. `draws` waits for a text that it has not drawn since the last wait. */
async function inTerminal(argv: string[], launch: Launch) {
  let drawn = "";
  const onStdout = (chunk: Uint8Array) => void (drawn += new TextDecoder().decode(chunk));
  const child = await runtime.spawn(argv, { ...launch, terminal: { columns: 120, rows: 40 }, onStdout });
  async function draws(text: string): Promise<void> {
    for (const deadline = performance.now() + PATIENCE_MS; !drawn.includes(text); await sleep(20)) {
      if (performance.now() > deadline) throw new Error(`Cannot record a profile: "${text}" never came in:\n${drawn}`);
    }
    drawn = "";
  }
  return { ...child, draws };
}

/**
 * The screen as it is mostly used: from the home page to a reply, a rest, and then some work. A function that this
 * leaves out costs 64 KB when it runs, since the system maps that much around each page that is read.
 */
async function chat(program: string, launch: Launch): Promise<void> {
  // A daemon that the window starts is not given the variable that has it record.
  const daemon = await inTerminal([program, "daemon", "run"], launch);
  await daemon.draws("running");
  const window = await inTerminal([program, "--mode", "flow", "--model", "claude-sonnet-5-5"], launch);
  try {
    await window.draws("Type a task");
    window.write(`${TERMINAL_REPLIES}H`);
    await window.draws("% context");
    for (const key of ["e", "l", "ó", "\x7f", "l", "o", "\r"]) await sleep(KEY_MS).then(() => window.write(key));
    await window.draws(GREETED);
    await sleep(REST_MS);
    for (const key of ["\r", ...TASK, "\r"]) await sleep(KEY_MS).then(() => window.write(key));
    await window.draws(ANSWER);
    window.write("/exit\r");
    await window.exited;
  } finally {
    window.endInput();
    await run(program, ["daemon", "stop"], launch);
    await daemon.exited;
  }
}

function reply({ messages }: { messages: { role: string }[] }) {
  const asked = messages.findIndex((message) => JSON.stringify(message).includes(TASK));
  if (asked < 0) return says(`${GREETED}. What shall we work on?`);
  return STEPS[messages.slice(asked).filter(({ role }) => role === "assistant").length] ?? says(ANSWER);
}

/** Builds an executable for this machine, uses it in a throw-away home, and fills `folder` with a profile a process. */
export async function recordStartup(code: Code, folder: string): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "mercury-profile-"));
  const [home, cwd, recorded] = [join(root, "home"), join(root, "project"), join(root, "recorded")];
  const program = join(root, "mercury.exe");
  await using model = await scriptedModel(reply);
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
    await run("git", ["init", "--quiet"], { cwd, env });
    await run(program, ["run", TASK, "--mode", "flow", "--format", "rows"], { cwd, env });
    if (process.platform !== "win32") await chat(program, { cwd, env });

    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const pids = readdirSync(recorded).sort((a, b) => Number(a) - Number(b));
    pids.forEach((pid, index) => writeFileSync(join(folder, `${index + 1}.order`), readFileSync(join(recorded, pid))));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
