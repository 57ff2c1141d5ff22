// `mercury godot run`.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../protocol/errors.ts";
import type { Env } from "../../workspace/place.ts";
import { type Job, type JobOptions, runJob, safeName } from "./job.ts";
import { markerTest } from "./judge.ts";
import { MANIFEST, notListed, readManifest, type Suite } from "./manifest.ts";
import { type Project, projectPath } from "./project.ts";
import type { Frame, JobRecord } from "./records.ts";
import { type EngineRun, ranWell } from "./run-engine.ts";

interface SuiteOptions extends JobOptions {
  /** With a window and the real renderer. */
  native?: boolean;
  /** Collect the PNGs that suites save in `MERCURY_CAPTURE_DIR`. */
  capture?: boolean;
  /** For all the suites together, from the start of the first. */
  budgetMs?: number;
}

interface SuiteResult extends EngineRun {
  name: string;
  ok: boolean;
  /** Whether it printed its marker. */
  marker: boolean;
}

/** Runs the named suites, or all of them, side by side. */
export async function runSuites(project: Project, names: string[], options: SuiteOptions): Promise<JobRecord> {
  const { suites, skipped } = choose(readManifest(project).suites, names, options.native);
  const results: SuiteResult[] = [];
  const frames: Frame[] | undefined = options.capture ? [] : undefined;
  const findings = { ok: false, complete: true, allPass: false, results, skipped, frames };

  return await runJob(project, "run", options, findings, async (job) => {
    const planned = suites.map((suite, index) => ({ suite, index, entry: entryWords(job, suite) }));
    const dialect = await job.prepare();
    let deadline: number | undefined;
    await job.withDisplay(options.native, (display) =>
      job.forEach(planned, async ({ suite, index, entry }) => {
        deadline ??= performance.now() + (options.budgetMs ?? Infinity);
        const timeoutMs = Math.min(suite.timeoutMs, deadline - performance.now());
        if (timeoutMs <= 0) {
          skipped.push({ name: suite.name, reason: "the budget ran out" });
          findings.complete = false;
          return;
        }
        const pictures = frames && join(job.folder, "frames", `${index + 1}-${safeName(suite.name)}`);
        const userWords = suite.userArgs.length > 0 ? ["--", ...suite.userArgs] : [];
        const words = [...dialect.quitAfterFlags(suite.quitAfter), ...entry, ...userWords];
        results.push(await runSuite(job, suite, { words, timeoutMs, display }, pictures));
        if (pictures) frames.push(...pngsIn(pictures).map((path) => ({ name: suite.name, path })));
      }));
    const order = suites.map(({ name }) => name);
    results.sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
    findings.ok = findings.allPass = findings.complete && results.every(({ ok }) => ok);
  });
}

function choose(listed: Suite[], names: string[], native = false) {
  const known = listed.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw notListed("suite", unknown, known);
  if (listed.length === 0) {
    const example = `{"version": 1, "suites": [{"name": "rules", "marker": "RULES OK"}]}`;
    throw new UsageError(`Cannot run suites: ${MANIFEST} lists none; for tests/rules.gd, write ${example}`);
  }
  const asked = listed.filter(({ name }) => names.length === 0 || names.includes(name));
  const suites = asked.filter(({ nativeOnly }) => native || !nativeOnly);
  const leftOut = asked.filter((suite) => !suites.includes(suite));
  if (leftOut[0] && (names.length > 0 || suites.length === 0)) {
    throw new UsageError(`Cannot run "${leftOut[0].name}" headless: it is nativeOnly; pass --native`);
  }
  return { suites, skipped: leftOut.map(({ name }) => ({ name, reason: "it needs --native" })) };
}

/** The words that start a suite's scene or script. */
function entryWords({ project, tree }: Job, { name, scene, script }: Suite): string[] {
  const given = scene ?? script;
  const paths = (given ? [given] : [`tests/${name}.tscn`, `tests/${name}.gd`]).map((file) =>
    projectPath(project, file)
  );
  const path = paths.find((each) => existsSync(join(tree, each)));
  if (!path) throw new UsageError(`Cannot run the suite "${name}": the tree has no ${paths.join(" or ")}`);
  return /\.t?scn$/.test(path) ? [`res://${path}`] : ["--script", `res://${path}`];
}

async function runSuite(
  job: Job,
  suite: Suite,
  launch: { words: string[]; timeoutMs: number; display?: Env },
  pictures: string | undefined,
): Promise<SuiteResult> {
  if (pictures) mkdirSync(pictures, { recursive: true });
  const isMarker = markerTest(suite.marker);
  let marker = false;
  const onLine = (line: string) => (marker ||= isMarker(line));
  const run = await job.launch({ ...launch, name: suite.name, env: { MERCURY_CAPTURE_DIR: pictures ?? "" }, onLine });
  return { name: suite.name, ok: marker && ranWell(run), marker, ...run };
}

const pngsIn = (folder: string) =>
  readdirSync(folder).filter((name) => name.endsWith(".png")).sort().map((name) => join(folder, name));
