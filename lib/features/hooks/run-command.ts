// Runs a hook that is a shell command.
import { Buffer } from "node:buffer";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HookHost } from "../../agent/hooks.ts";
import { bashCommand } from "../../tools/shell/find-bash.ts";
import type { Env, Place } from "../../workspace/place.ts";
import { startProcess } from "../../workspace/processes.ts";
import { projectRoot, scratchFolder } from "../../workspace/project.ts";
import { decodeText, readText } from "../../workspace/read-text.ts";
import { withVariables } from "../extensions/substitute.ts";
import { type Exit, theirRuns, theirVariables } from "../import/hooks/their-runs.ts";
import { findPowerShell } from "../powershell/find-powershell.ts";
import { combine, EVENTS, type HookAnswer, parseAnswer, refusalIn } from "./answer.ts";
import { sourcedVariables, variablesIn } from "./env-file.ts";
import type { Hook } from "./list-hooks.ts";

const MOST_BYTES = 8 * 1024 * 1024;
const SHOWN_STDERR = 500;
const BLOCKS = 2;

/** By itself, PowerShell turns a script's exit 2 into 1, and so a block into a mere failure. */
const KEEP_EXIT_CODE = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }";

export interface HookJob {
  hook: Hook;
  agent: HookHost;
  /** One line of JSON. */
  payload: string;
  signal: AbortSignal;
  /** Takes what the hook wrote to `MERCURY_ENV_FILE`. */
  exportVariables(variables: Record<string, string>): void;
}

export async function runCommand(job: HookJob): Promise<HookAnswer> {
  if (!EVENTS[job.hook.event].setsEnv) return await runWith({}, job);
  const { transcript, place, settings } = job.agent;
  // Beside the scratch folder, because the model writes freely inside it. The temp folder may have been cleaned.
  const folder = mkdtempSync(join(dirname(scratchFolder(place, transcript.sessionId)), "env-"));
  const file = join(folder, "variables");
  try {
    writeFileSync(file, "");
    const answer = await runWith({ MERCURY_ENV_FILE: file }, job);
    const [text, env] = [readText(file) ?? "", environmentOf(job)];
    const isBash = job.hook.entry.shell !== "powershell";
    job.exportVariables(
      isBash
        ? await sourcedVariables(text, { ...place, cwd: settings.programFolder(place.cwd) }, env, job.signal)
        : variablesIn(text, env),
    );
    return answer;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function environmentOf({ hook, agent }: HookJob, extra: Env = {}): Env {
  const { place, toolEnv, settings, transcript } = agent;
  const env = {
    ...toolEnv.childEnv(),
    ...hook.extension?.env,
    MERCURY_PROJECT_DIR: settings.folders[0] ?? projectRoot(place),
    MERCURY_SESSION_ID: transcript.sessionId,
    MERCURY_HOOK_EVENT: hook.event,
    ...extra,
  };
  return hook.entry.origin ? { ...env, ...theirVariables(env) } : env;
}

async function runWith(extra: Env, job: HookJob): Promise<HookAnswer> {
  const { hook, agent, payload } = job;
  const { origin, wake } = hook.entry;
  const runs = origin
    ? theirRuns(origin, JSON.parse(payload), agent.place)
    : [{ payload, answer: (exit: Exit) => ownAnswer(exit, hook) }];
  const answers: HookAnswer[] = [];
  for (const run of runs) {
    const exit = await start(run.payload, environmentOf(job, extra), job);
    const answer = origin && wake && exit.code === BLOCKS ? ownAnswer(exit, hook) : run.answer(exit);
    if (answer) answers.push(answer);
    else {
      const cause = [`it exited ${exit.code}`, agent.toolEnv.mask(exit.stderr).slice(-SHOWN_STDERR)].filter(Boolean)
        .join(": ");
      // Its failure on one file of a patch must not hide its refusal of another.
      if (runs.length === 1 || hook.entry.failClosed) throw new Error(cause);
      answers.push({ notice: `The hook "${hook.label}" failed: ${cause}` });
    }
  }
  const notice = answers.flatMap(({ notice }) => notice ?? []).join("\n");
  return answers.length === 1 ? answers[0]! : { ...combine(answers), notice };
}

/** Nothing, when the command failed. */
function ownAnswer({ code, stdout, stderr }: Exit, hook: Hook): HookAnswer | undefined {
  if (code === 0) return parseAnswer(stdout, hook.event);
  const blocks = code === BLOCKS && (EVENTS[hook.event].reads.includes("block") || hook.entry.wake);
  return refusalIn(stdout, hook.event) ?? (blocks ? { block: stderr || `"${hook.label}" gave no reason` } : undefined);
}

async function start(payload: string, env: Env, { hook, agent, signal }: HookJob): Promise<Exit> {
  const { place, toolEnv, settings } = agent;
  const [stdout, stderr] = [collector(), collector()];
  const listeners = { onStdout: stdout.add, onStderr: stderr.add };
  const child = await startProcess(argvOf(hook, place), {
    cwd: settings.programFolder(place.cwd),
    env,
    input: `${payload}\n`,
    signal,
    ...listeners,
  });
  const { code } = await child.exited;
  // Only what it left running. A hook that is still at work when the session closes has a moment to finish.
  toolEnv.adopt(child);
  signal.throwIfAborted();
  return { code, stdout: stdout.text(), stderr: stderr.text() };
}

/** An extension's values reach the command as variables, so that the shell never reads them as code. */
export function argvOf({ text, entry, extension }: Pick<Hook, "text" | "entry" | "extension">, place: Place): string[] {
  if (entry.shell !== "powershell") {
    return bashCommand(extension ? withVariables(text, "") : text, place);
  }
  const program = findPowerShell(place) ?? (place.platform === "win32" ? "powershell.exe" : "pwsh");
  const script = `${extension ? withVariables(text, "env:") : text}\n${KEEP_EXIT_CODE}`;
  return [program, "-NoProfile", "-NonInteractive", "-Command", script];
}

function collector() {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  return {
    add(chunk: Uint8Array): void {
      chunks.push(chunk);
      bytes += chunk.length;
      // The end is kept, since an answer comes after whatever else a script prints.
      while (bytes - chunks[0]!.length >= MOST_BYTES) bytes -= chunks.shift()!.length;
    },
    text: () => decodeText(Buffer.concat(chunks)).trim(),
  };
}
