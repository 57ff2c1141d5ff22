// `mercury godot check`: the compile gate.
import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import { MercuryError, UsageError } from "../../protocol/errors.ts";
import type { Env } from "../../workspace/place.ts";
import { type Dialect, DIALECTS } from "./dialects.ts";
import { COMPILES_SHADERS, scriptDriver, shaderDriver } from "./drivers.ts";
import { changedFiles, visibleFiles } from "./frozen-tree.ts";
import { type Job, type JobOptions, runJob } from "./job.ts";
import { type Diagnostic, diagnosticsIn, isMissingAutoload } from "./judge.ts";
import { type Project, projectFacts, projectPath } from "./project.ts";
import type { JobRecord } from "./records.ts";

const TIMEOUT_MS = 60_000;
const MAX_LINES = 10_000;

interface CheckOptions extends JobOptions {
  all?: boolean;
  shaders: boolean;
  /** The most files to compile at once. */
  parallel?: number;
}

interface Report {
  ok: boolean;
  checked: string[];
  skipped: { file: string; reason: string }[];
  diagnostics: Diagnostic[];
}

const isScript = (file: string) => extname(file) === ".gd";
const isShader = (file: string) => DIALECTS.some(({ shaderExtensions }) => shaderExtensions.includes(extname(file)));

/** Compiles the named files, or else those that differ from HEAD. */
export async function check(project: Project, names: string[], options: CheckOptions): Promise<JobRecord> {
  const named = [...new Set(names.map((name) => projectPath(project, name, project.place.cwd)))];
  const report: Report = { ok: false, checked: [], skipped: [], diagnostics: [] };

  return await runJob(project, "check", options, report, async (job) => {
    const files = named.length > 0 && !options.all ? verified(job, named) : await candidates(job, options.all);
    const scripts = files.filter(isScript);
    const shaders = options.shaders ? files.filter(isShader) : [];
    if (scripts.length + shaders.length > 0) {
      const dialect = await job.prepare();
      await job.forEach(scripts, async (file) => note(report, file, await checkScript(job, file)), options.parallel);
      const own = shaders.filter((file) => dialect.shaderExtensions.includes(extname(file)));
      if (own.length > 0) await checkShaders(job, dialect, own, report, options.parallel);
    }
    report.checked.sort();
    report.diagnostics.sort((a, b) => a.file.localeCompare(b.file, "en") || (a.line ?? 0) - (b.line ?? 0));
    report.ok = report.diagnostics.length === 0;
  });
}

function verified({ tree }: Job, files: string[]): string[] {
  for (const file of files) {
    if (!existsSync(join(tree, file))) throw new UsageError(`Cannot check "${file}": the tree has no such file`);
    if (!isScript(file) && !isShader(file)) throw new UsageError(`Cannot check "${file}": name a script or a shader`);
  }
  return files;
}

async function candidates({ project, source, tree }: Job, all = false): Promise<string[]> {
  const changed = all ? undefined : await changedFiles(project, source);
  const wanted = changed && new Set(changed);
  return visibleFiles(tree).filter((file) => wanted?.has(file) ?? true);
}

/** A fault in a shared script is met again through each file that uses it, and is listed once. */
function note({ checked, diagnostics }: Report, file: string, found: Diagnostic[]): void {
  checked.push(file);
  for (const next of found) {
    const isSame = ({ file, line, message }: Diagnostic) =>
      file === next.file && line === next.line && message === next.message;
    if (!diagnostics.some(isSame)) diagnostics.push(next);
  }
}

async function checkScript(job: Job, file: string): Promise<Diagnostic[]> {
  const { autoloads } = projectFacts(job.tree);
  const { found } = await compile(job, file, ["--check-only", "--script", `res://${file}`]);
  if (!found.some((diagnostic) => isMissingAutoload(diagnostic, autoloads))) return found;
  // The compiler stops at an autoload's name, so merely ignoring that complaint would hide any fault below it.
  return (await compile(job, file, job.driver(scriptDriver(file)))).found;
}

async function checkShaders(job: Job, dialect: Dialect, files: string[], report: Report, parallel?: number) {
  const skip = (file: string, reason: string) => void report.skipped.push({ file, reason });
  const needsDisplay = !dialect.compilesShadersHeadless;
  let hasBegun = false;
  try {
    await job.findEngine(needsDisplay);
    await job.withDisplay(needsDisplay, (display) => {
      hasBegun = true;
      return job.forEach(files, async (file) => {
        const { found, lines } = await compile(job, file, job.driver(shaderDriver(dialect, file)), display);
        if (found.length > 0 || lines.includes(COMPILES_SHADERS)) note(report, file, found);
        else skip(file, "this build of the engine compiles no shaders");
      }, parallel);
    });
  } catch (error) {
    if (hasBegun || !(error instanceof MercuryError)) throw error;
    for (const file of files) skip(file, error.message);
  }
}

/** A run that fails without a word from the compiler is a diagnostic too, never a pass. */
async function compile(job: Job, file: string, words: string[], display?: Env) {
  const printed = { stdout: [] as string[], stderr: [] as string[] };
  const run = await job.launch({
    name: file,
    words,
    display,
    timeoutMs: TIMEOUT_MS,
    onLine: (line, stream) => printed[stream].length < MAX_LINES && printed[stream].push(line),
  });
  job.signal.throwIfAborted();
  const lines = [...printed.stdout, ...printed.stderr];
  const found = diagnosticsIn(lines, file);
  const failedToLoad = run.faults.find((fault) => fault.includes(`res://${file}`) && /load/i.test(fault));
  if (found.length === 0 && (run.exitCode !== 0 || failedToLoad)) {
    const ending = run.timedOut ? "did not finish" : `ended with ${run.signal ?? `exit code ${run.exitCode}`}`;
    found.push({
      file,
      line: null,
      message: failedToLoad ?? `The engine ${ending}; see "${run.log}"`,
      class: "engine",
    });
  }
  return { found, lines };
}
