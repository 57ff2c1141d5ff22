// Runs a hook that is a shell command.
import { Buffer } from "node:buffer";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { HookHost } from "../../agent/hooks.ts";
import { bashCommand } from "../../tools/shell/find-bash.ts";
import type { Env, Place } from "../../workspace/place.ts";
import { startProcess } from "../../workspace/processes.ts";
import { projectRoot } from "../../workspace/project.ts";
import { decodeText, readText } from "../../workspace/read-text.ts";
import { withVariables } from "../extensions/substitute.ts";
import { findPowerShell } from "../powershell/find-powershell.ts";
import { EVENTS, type HookAnswer, parseAnswer, refusalIn } from "./answer.ts";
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
  const { toolEnv } = job.agent;
  // Beside the scratch folder, because the model writes freely inside it.
  const folder = mkdtempSync(join(dirname(toolEnv.scratch), "env-"));
  const file = join(folder, "variables");
  try {
    writeFileSync(file, "");
    const answer = await runWith({ MERCURY_ENV_FILE: file }, job);
    job.exportVariables(variablesIn(readText(file) ?? "", toolEnv.childEnv()));
    return answer;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function runWith(extra: Env, { hook, agent, payload, signal }: HookJob): Promise<HookAnswer> {
  const { place, toolEnv, settings, transcript } = agent;
  const env = {
    ...toolEnv.childEnv(),
    ...hook.extension?.env,
    MERCURY_PROJECT_DIR: settings.folders[0] ?? projectRoot(place),
    MERCURY_SESSION_ID: transcript.sessionId,
    MERCURY_HOOK_EVENT: hook.event,
    ...extra,
  };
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
  if (code === 0) return parseAnswer(stdout.text(), hook.event);
  const refusal = refusalIn(stdout.text(), hook.event);
  if (refusal) return refusal;
  if (code === BLOCKS && (EVENTS[hook.event].reads.includes("block") || hook.entry.wake)) {
    return { block: stderr.text() || `"${hook.label}" gave no reason` };
  }
  throw new Error([`it exited ${code}`, toolEnv.mask(stderr.text()).slice(-SHOWN_STDERR)].filter(Boolean).join(": "));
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

/** Reads `NAME=value` lines. Quotes around a value go, and `$NAME` is expanded inside double ones. */
export function variablesIn(text: string, env: Env): Record<string, string> {
  const variables: Record<string, string> = {};
  const valueOf = (_: string, braced?: string, name = braced!) => variables[name] ?? env[name] ?? "";
  for (const [, name, quote, value] of text.matchAll(/^(?:export +)?([A-Za-z_]\w*)=(["']?)([^\0\r\n]*)\2$/gm)) {
    variables[name!] = quote === "\"" ? value!.replace(/\$(?:\{(\w+)\}|(\w+))/g, valueOf) : value!;
  }
  return variables;
}
