import { check } from "../../lib/programs/godot/check.ts";
import type { Grid } from "../../lib/programs/godot/frames/statistics.ts";
import { cancelJob, jobResult, listJobs } from "../../lib/programs/godot/jobs.ts";
import { openProject, type Project } from "../../lib/programs/godot/project.ts";
import { PRIORITIES, type Priority } from "../../lib/programs/godot/records.ts";
import { runSuites } from "../../lib/programs/godot/run-suites.ts";
import { capture, profile } from "../../lib/programs/godot/tours.ts";
import { MercuryError, messageOf } from "../../lib/protocol/errors.ts";
import { covers, isPullRequest } from "../../lib/settings/folders.ts";
import { coveringGrant } from "../../lib/settings/trust.ts";
import { TRUSTED_VARIABLE } from "../../lib/tools/child-env.ts";
import { InvalidArgumentError, type Launch, Option, type Verb } from "../command.ts";
import { wholeNumber } from "../flag-values.ts";
import { printJson, warn } from "../output.ts";
import { canAsk, confirm } from "../prompt.ts";
import { endingSignal } from "../signals.ts";

/** Does a verb's work and prints the result. One that says `ok: false` exits 1. */
type Answer = (work: (project: Project) => object | Promise<object>) => Promise<void>;

const TOUR_VERBS = {
  capture: "save the frames of a tour's steps",
  tour: "capture, and lay the frames out on a contact sheet",
  profile: "let each step of a tour settle, then time its frames",
} as const;

export default function godot(verb: Verb, { place, exitWith }: Launch): void {
  // A script always gets JSON, even for a refusal. People get the same words on standard error.
  const printRefusal = (error: string) => printJson({ ok: false, error });
  verb.configureOutput({
    outputError(text, write) {
      printRefusal(text.trim());
      write(text);
    },
  });
  const answer: Answer = async (work) => {
    try {
      const result = await work(openProject(place));
      printJson(result);
      if ("ok" in result && !result.ok) exitWith(1);
    } catch (error) {
      printRefusal(messageOf(error));
      throw error;
    }
  };
  let isTrusted = false;
  verb.hook("preAction", (_, job) => void (isTrusted = (job.opts() as { trust?: true }).trust === true));
  defineJobs(verb, (work) => answer(async (project) => await work(isTrusted ? project : await withConsent(project))));
  defineFrames(verb.command("frames").description("compare and measure captured pictures"), answer);
  defineQueue(verb, answer);
}

/** Every job runs the project's code, which nobody may expect of `check`. */
async function withConsent(project: Project): Promise<Project> {
  const { place, root } = project;
  const sessionFolder = place.env[TRUSTED_VARIABLE] ?? "";
  const isGranted = covers(sessionFolder, root, place.platform) || coveringGrant(place, root, warn);
  if (isGranted && !isPullRequest(root)) return project;
  if (canAsk() && await confirm(`"${root}" is not trusted, and a job runs its code. Go on?`)) return project;
  const remedy = `${isPullRequest(root) ? "" : "run mercury trust in it, or "}pass --trust for one job`;
  throw new MercuryError(`Cannot run the code of "${root}": it is not trusted; ${remedy}`);
}

function jobCommand(verb: Verb, name: string, priority: Priority = "lane-gate") {
  return verb.command(name)
    .option("--tree <tree>", "what to freeze: working, a git ref, or ref+a.gd,b.gd", "working")
    .addOption(new Option("--priority <priority>", "its place in the queue").choices(PRIORITIES).default(priority))
    .option("--label <text>", "a note for the queue and the record")
    .option("--trust", "run the project's code although its folder is not trusted")
    .option("--keep-tree", "keep the frozen copy afterwards");
}

/** What every job is given besides its flags. */
const control = () => ({ signal: endingSignal(), onFrozen: (id: string) => warn(`Queued job ${id}`) });

function defineJobs(verb: Verb, answer: Answer): void {
  jobCommand(verb, "run")
    .description("run suites on a frozen copy")
    .argument("[suite...]", "suites from .mercury/engine-suites.json (default: all)")
    .option("--native", "use a window and the real renderer")
    .option("--capture", "collect the PNGs that suites save in MERCURY_CAPTURE_DIR")
    .option("--budget-ms <n>", "the most time for all the suites together", wholeNumber)
    .action((suites, flags) => answer((project) => runSuites(project, suites, { ...flags, ...control() })));

  jobCommand(verb, "check")
    .description("compile scripts and shaders")
    .argument("[file...]", "what to compile (default: what differs from HEAD)")
    .option("--all", "compile every file")
    .option("--no-shaders", "leave shaders out")
    .option("--parallel <n>", "the most files to compile at once", wholeNumber)
    .action((files, flags) => answer((project) => check(project, files, { ...flags, ...control() })));

  for (const kind of ["capture", "tour", "profile"] as const) {
    jobCommand(verb, kind, kind === "profile" ? "profile" : undefined)
      .description(TOUR_VERBS[kind])
      .argument("<tour>", "a tour from .mercury/engine-suites.json")
      .option("--request <file>", "JSON whose steps and frame counts replace the tour's")
      .option("--display", "use a window and the real renderer")
      .action((tour, flags) =>
        answer((project) => {
          const options = { ...flags, ...control() };
          return kind === "profile" ? profile(project, tour, options) : capture(project, kind, tour, options);
        })
      );
  }
}

function defineFrames(verb: Verb, answer: Answer): void {
  const frames = () => import("../../lib/programs/godot/frames/frames.ts");
  verb.command("diff")
    .description("find the pixels that changed")
    .argument("<a>")
    .argument("<b>")
    .option("--threshold <0..255>", "how far a channel may differ and count as the same", channelValue, 0)
    .action((a, b, { threshold }) => answer(async (project) => (await frames()).diffFrames(project, a, b, threshold)));
  verb.command("stats")
    .description("give the mean colour of each cell, and the autocorrelation")
    .argument("<png>")
    .option("--grid <CxR>", "columns and rows of cells (default: 4x4)", grid)
    .option("--max-lag <n>", "the longest shift to correlate, in pixels", wholeNumber, 32)
    .action((file, flags) => answer(async (project) => (await frames()).frameStats(project, file, flags)));
  verb.command("contact-sheet")
    .description("lay a job's frames out on one picture")
    .argument("<id>")
    .action((id) => answer(async (project) => (await frames()).contactSheetOf(project, id)));
}

function defineQueue(verb: Verb, answer: Answer): void {
  verb.command("jobs").description("list running, queued and recent jobs").action(() => answer(listJobs));
  verb.command("cancel")
    .description("end a running or queued job")
    .argument("<id>")
    .action((id) => answer((project) => cancelJob(project, id)));
  verb.command("result")
    .description("print a job's record")
    .argument("<id>")
    .option("--tail <n>", "add the last lines of each log", wholeNumber)
    .action((id, { tail }) => answer((project) => jobResult(project, id, tail)));
}

function channelValue(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 255) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 0 to 255.");
}

function grid(text: string): Grid {
  const [, columns, rows] = /^([1-9]\d*)x([1-9]\d*)$/i.exec(text) ?? [];
  if (columns) return { columns: Number(columns), rows: Number(rows) };
  throw new InvalidArgumentError("Give columns and rows, such as 8x4.");
}
