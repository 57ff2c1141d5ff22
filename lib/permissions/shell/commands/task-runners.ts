// Programs that run a project's own tasks. A task's name may say that it ships, whatever its body shows.
import type { Call, Judge, Table } from "../call.ts";
import { beneath } from "../file-tool.ts";
import { readMakeTargets, readPackageScript } from "../task-bodies.ts";
import { isAmong, lastSegment } from "../values.ts";
import { isRehearsal, nameVerb } from "../verb-tool.ts";

const SHIPS = "deploy redeploy undeploy release publish unpublish";
const STOPS_SHORT = "build test tests spec check lint validate verify dry dryrun notes changelog plan diff status help "
  + "assemble bundle compile install package pack prepare clean local debug gen generate run";

/** Whether a task's name says that it ships something: `deploy`, `docs:publish`, but not `build:release`. */
function ships(task: string): boolean {
  const words = task.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^a-z]+/);
  if (words.includes("push") && words.some((word) => isAmong(word, "docker image images"))) return true;
  if (!words.some((word) => isAmong(word, SHIPS))) return false;
  return words.includes("and") || !words.some((word) => isAmong(word, STOPS_SHORT));
}

/** Reports the first of these tasks that ships something. */
export function judgeTasks(call: Call, tasks: readonly string[]): void {
  const task = tasks.find(ships);
  if (task !== undefined && !call.args.some((arg) => /^--dry-?run$/.test(arg))) call.hazard("publish", task);
}

/** Judges a script that we know only by its path and its first argument. */
export function judgeScriptName(call: Call, path: string, args: readonly string[] = call.args): void {
  const name = lastSegment(path);
  const [first = ""] = args;
  if (isRehearsal(args) || /(^|\/)(tests?|specs?|__tests__)\//.test(path)) return;
  if (ships(name)) call.hazard("publish", name.toLowerCase() === call.name ? "" : name);
  else if (isAmong(first, "deploy publish") || (first === "release" && !/build|test/.test(name))) {
    call.hazard("publish", first);
  }
}

const taskRunner = (valued: string, rehearsal = ""): Judge => (call) => {
  const options = call.options({ valued });
  nameVerb(call, valued);
  if (!options.has(`--help ${rehearsal}`)) {
    judgeTasks(call, options.operands.filter((operand) => !operand.includes("=")));
  }
};

const MAKE_REHEARSAL = "-n --dry-run --just-print -q";

function make(call: Call): void {
  const valued = "-C -f -I -o -W --directory --file";
  taskRunner(valued, MAKE_REHEARSAL)(call);
  const options = call.options({ valued, attached: "-j -l" });
  if (!options.has(MAKE_REHEARSAL)) readMakeTargets(call, options);
  if (!call.args.some((arg) => isAmong(arg, "install uninstall")) || call.options().has(MAKE_REHEARSAL)) return;
  const setting = (name: RegExp) => call.args.findLast((arg) => name.test(arg))?.replace(name, "");
  const destination = setting(/^DESTDIR=/) ?? setting(/^prefix=/i);
  if (destination) call.writes([beneath(destination)]);
}

const JAVA_SHIPS =
  /(^|:)(deploy(-file)?|perform|push|jib|uploadArchives|bintrayUpload|artifactoryPublish)$|^jib:build$/;

const javaBuild = (valued: string, rehearsal: string): Judge => (call) => {
  const options = call.options({ valued, attached: "-D -P" });
  nameVerb(call, valued);
  const tasks = options.operands.flatMap((operand) => operand.split(/[\s;]+/));
  const task = tasks.find((name) =>
    JAVA_SHIPS.test(name) || name === "release:prepare"
    || /(^|[:+/])(publish|release|deploy|closeAndRelease|ci-release)[^:]*$/.test(name) && !/local|M2|clean/i.test(name)
  );
  if (task !== undefined && !options.has(rehearsal)) call.hazard("publish", task);
};

export const TASK_RUNNERS: Table = {
  "make gmake": make,
  "just": taskRunner("-f -d --justfile --working-directory --show -s", "-n --dry-run --list -l"),
  "task mage rake invoke inv gulp grunt ant poe doit mask moon rush": taskRunner(
    "-d -f -t --dir --taskfile",
    "-n --dry --dry-run -T --list",
  ),
  "run-s run-p npm-run-all": (call) => {
    taskRunner("")(call);
    for (const task of call.options().operands) readPackageScript(call, task);
  },
  "turbo nx": (call) => {
    const options = call.options({ valued: "-F --filter -p --projects -c --configuration -t --target --targets" });
    // After its target, nx takes the name of a project.
    const named = call.name === "nx" && options.operands[0] !== "run" ? options.operands.slice(0, 1) : options.operands;
    nameVerb(call);
    if (!options.has("--dry --dry-run")) judgeTasks(call, [...named, ...options.values("-t --target --targets")]);
  },
  "tox nox": (call) => judgeTasks(call, call.options({ valued: "-e -s --session" }).values("-e -s --session")),
  "bazel bazelisk": (call) => {
    const [verb, target = ""] = call.options().operands;
    nameVerb(call);
    if (verb === "run") judgeTasks(call, [target.replace(/^.*:/, "").replace(/(^|[._-])push$/, "-publish")]);
  },
  "mvn mvnw": javaBuild("-f -pl -s -T -P --file --projects", "--help"),
  "gradle gradlew sbt mill": javaBuild("-x -p --tests --exclude-task --project-dir", "-m --dry-run --help"),
  "fastlane": (call) => {
    const lane = call.args.find((arg) =>
      ships(arg) || /^(beta|deliver|pilot|supply|testflight|appstore|upload_\w+)$/.test(arg)
    );
    nameVerb(call);
    if (lane) call.hazard("publish", lane);
  },
};
