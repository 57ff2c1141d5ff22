// The programs that a session's tools stand on. Each is really started.
import { runtime } from "#runtime";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../protocol/errors.ts";
import { ripgrep } from "../../../tools/search/ripgrep.ts";
import { findBash } from "../../../tools/shell/find-bash.ts";
import { findProgram } from "../../../workspace/find-program.ts";
import { git } from "../../../workspace/git.ts";
import { runProgram } from "../../../workspace/processes.ts";
import { gitRoot, scratchFolder } from "../../../workspace/project.ts";
import { type Check, fail, type Finding, type Fix, off, ok, warn } from "../check.ts";
import type { HealthContext } from "../context.ts";
import { nodeRuntime } from "../node-runtime.ts";

/** Adds what a finding says of the tools that need its program. */
function forTools(tools: string[], finding: Finding): Finding {
  const state = finding.status === "ok" ? "ready" : "unavailable";
  return { ...finding, readiness: tools.map((label) => ({ kind: "tool", label, state, detail: finding.evidence })) };
}

async function checkGit(health: HealthContext): Promise<Finding> {
  const { place, signal } = health;
  if (!findProgram("git", place)) return warn("git is not on PATH", "Install git, for worktrees and /diff");
  try {
    const [version, { sha, branch, dirty }] = await Promise.all([git(place, ["version"], { signal }), health.head()]);
    if (!gitRoot(place.cwd)) return ok(`${version}; this folder is in no repository`);
    const state = `${branch ?? "detached"} at ${sha?.slice(0, 7) ?? "no commit"}${dirty ? ", with changes" : ""}`;
    return ok(`${version}; ${state}`);
  } catch (error) {
    return warn(messageOf(error), "Run git status here, and mend what it reports");
  }
}

function checkRuntime(): Finding {
  const { label, range, verdict } = nodeRuntime();
  return verdict === "supported" ? ok(label) : fail(`${label} is too old`, `Install Node ${range}`);
}

async function checkShell({ place: { cwd, platform }, childEnv: env, signal }: HealthContext): Promise<Finding> {
  const remedy = `Put a working ${platform === "win32" ? "Git for Windows" : "bash"} first on PATH`;
  try {
    const bash = findBash(env, platform);
    const { code, stdout } = await runProgram([bash, "-c", "echo \"bash $BASH_VERSION\""], { cwd, env, signal });
    const [version] = /^bash \d.*/m.exec(stdout) ?? [];
    return version ? ok(`${version}, at ${bash}`) : fail(`"${bash}" did not run a command (exit ${code})`, remedy);
  } catch (error) {
    return fail(messageOf(error), remedy);
  }
}

function unpackAfresh({ place }: HealthContext): Fix | undefined {
  const embedded = runtime.embeddedRipgrep?.();
  return embedded && {
    plan: "Unpack ripgrep afresh from the executable",
    class: "safe",
    apply: () => rmSync(join(place.configHome, "bin", embedded.name), { force: true }),
  };
}

async function checkSearch(health: HealthContext): Promise<Finding> {
  const context = { toolEnv: { place: health.housed, childEnv: () => health.childEnv }, signal: health.signal };
  const lines: string[] = [];
  const fault = await ripgrep(["--version"], "\n", { ...context, keepsBroken: true }, (line) => void lines.push(line))
    .then(() => "it did not give its version", messageOf);
  if (lines[0]?.startsWith("ripgrep ")) return ok(lines[0]);
  const fix = unpackAfresh(health);
  const remedy = fix ? `Let programs be written and run in "${health.place.configHome}"` : "Install Mercury again";
  return fail(`ripgrep does not run: ${fault}`, remedy, fix);
}

function checkScratch({ housed }: HealthContext): Finding {
  try {
    return ok(scratchFolder(housed, "health"));
  } catch (error) {
    return fail(messageOf(error), "Set MERCURY_TMPDIR to a folder that you can write");
  }
}

async function checkSandbox({ place, settings, session }: HealthContext): Promise<Finding> {
  const isWanted = settings.values.guardrails?.sandbox || session?.agent.toolEnv.sandbox;
  const { openSandbox } = await import("../../../permissions/sandbox/sandbox.ts");
  try {
    openSandbox({ place, scratch: scratchFolder(place, "health") });
    return ok("a command ran confined");
  } catch (error) {
    if (isWanted) {
      return fail(`Cannot start the sandbox: ${messageOf(error)}`, "Mend that, or turn guardrails.sandbox off");
    }
    return off(`Flow cannot confine scripts and unknown programs: ${messageOf(error)}`);
  }
}

export const GIT: Check[] = [{ id: "git", label: "Git", probe: "functional", run: checkGit }];

export const PROGRAMS: Check[] = [
  { id: "runtime", label: "Runtime", probe: "configuration", run: checkRuntime },
  {
    id: "shell",
    label: "Shell",
    probe: "functional",
    run: async (health) => forTools(["Bash"], await checkShell(health)),
  },
  {
    id: "search",
    label: "Search",
    probe: "functional",
    run: async (health) => forTools(["Glob", "Grep"], await checkSearch(health)),
  },
  { id: "scratch", label: "Scratch folder", probe: "functional", run: checkScratch },
  { id: "sandbox", label: "Sandbox", probe: "functional", run: checkSandbox },
];
