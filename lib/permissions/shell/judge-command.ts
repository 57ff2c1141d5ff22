import { isWithin, locate } from "../paths/location.ts";
import { Call, type Judge, type Site } from "./call.ts";
import { ARCHIVES } from "./commands/archives.ts";
import { CLOUDS } from "./commands/clouds.ts";
import { CONTAINERS } from "./commands/containers.ts";
import { FINDERS } from "./commands/finders.ts";
import { FORGES } from "./commands/forges.ts";
import { GIT } from "./commands/git.ts";
import { INTERPRETERS, judgeWrittenScript } from "./commands/interpreters.ts";
import { PACKAGE_MANAGERS } from "./commands/package-managers.ts";
import { PRINTERS } from "./commands/printers.ts";
import { READERS } from "./commands/readers.ts";
import { STREAM_EDITORS } from "./commands/stream-editors.ts";
import { SYSTEM } from "./commands/system.ts";
import { TASK_RUNNERS } from "./commands/task-runners.ts";
import { TOOLCHAINS } from "./commands/toolchains.ts";
import { TRANSFERS } from "./commands/transfers.ts";
import { WRAPPERS } from "./commands/wrappers.ts";
import { WRITERS } from "./commands/writers.ts";
import { isFoundInProject, isSteeredByFolder } from "./folder-code.ts";
import { judgeEnvironments, judgeSharedInstall } from "./installs.ts";
import { knownOutput } from "./known-output.ts";
import { networkPaths } from "./mentions.ts";
import { refuseMetadataFetch } from "./metadata.ts";
import { usualSide } from "./sides.ts";
import { judgeStranger } from "./strangers.ts";
import { isAmong, isExact, isUnknown, lastSegment } from "./values.ts";

/** Programs that work on files, whose rows tell all that they do. */
const FILE_TOOLS = [PRINTERS, READERS, FINDERS, STREAM_EDITORS, WRITERS, ARCHIVES];

const TABLES = [
  ...FILE_TOOLS,
  TRANSFERS,
  GIT,
  FORGES,
  PACKAGE_MANAGERS,
  TASK_RUNNERS,
  TOOLCHAINS,
  CONTAINERS,
  CLOUDS,
  WRAPPERS,
  INTERPRETERS,
  SYSTEM,
];

/** A program found anywhere else may be anything, whatever it is called. */
const SYSTEM_PROGRAM = /^((\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/)?[^\\/]+$/;

/** These run the project's own code even to print a version, or are too grave to take on trust. */
const NEVER_A_MERE_QUERY = "gradlew mvnw sudo doas su shutdown reboot halt poweroff";
const SHORT_VERSION_FLAGS: Record<string, string> = {
  "-v": "node npm pnpm yarn bun deno ruby php perl gem bundle tsc docker git gcc g++ clang make mvn gradle lua nginx",
  "-V": "python pip cargo rustc rustup uv poetry ruff mypy psql mysql ssh tmux curl wget deno",
  "-version": "java javac kotlin kotlinc scala ffmpeg ffprobe xcodebuild terraform",
  "version": "go git docker podman terraform tofu helm openssl zig gh uv hugo cargo",
};

const MAX_WRAPPERS = 64;

let judges: Map<string, Judge> | undefined;
let fileTools: Set<string> | undefined;
let depth = 0;

/** Every program that has a row, with that row. */
export function programRows(tables = TABLES): [string, Judge][] {
  return tables.flatMap((table) =>
    Object.entries(table).flatMap(([names, judge]) => names.split(" ").map((name): [string, Judge] => [name, judge]))
  );
}

/** Reports what running a program with these arguments does. It knows no shell's syntax. */
export function judgeCommand(argv: readonly string[], site: Site): Call {
  const call = new Call(argv, site, judgeCommand);
  const program = argv[0] ?? "";
  const isNamed = isExact(lastSegment(program)) || isAmongOwnFiles(call);
  if (isUnknown(program) || !isNamed || depth > MAX_WRAPPERS) {
    call.runsUnknown();
    if (!site.remote) site.facts.opaque = true;
    return call;
  }
  judges ??= new Map(programRows());
  // python3.12, pip3, gcc-14 and mkfs.ext4 share the rows of python, pip, gcc and mkfs.
  const family = judges.has(call.name) ? call.name : call.name.replace(/-?\d[\d.]{0,8}$|(?<=^mkfs|^newfs)[._].+/, "");
  const judge = judges.get(family);
  fileTools ??= new Set(programRows(FILE_TOOLS).map(([name]) => name));
  call.side = usualSide(family, fileTools.has(family));
  const isPlain = call.side === "either";
  depth++;
  try {
    if (!judge) judgeStranger(call);
    else if (isQuery(family, call.args)) call.readOnly = true;
    else judge(call);
    if (program.includes("/")) judgeWrittenScript(call, argv);
  } finally {
    depth--;
  }
  refuseMetadataFetch(call);
  call.output = knownOutput(call) ?? call.output;
  call.readOnly &&= SYSTEM_PROGRAM.test(program);
  if (!call.readOnly) call.reads(networkPaths(argv, site.findings.place.platform), "names");
  if (!site.remote) gatherFacts(call, family, isPlain);
  return call;
}

/** Whether the program is one of the project's own files, as in a loop over its tests. */
function isAmongOwnFiles(call: Call): boolean {
  const [program = ""] = call.argv;
  const { cwd, platform } = call.site.findings.place;
  return program.includes("/") && !call.site.remote
    && isWithin(locate(call.resolve(program), platform), locate(cwd, platform));
}

function gatherFacts(call: Call, family: string, isPlain: boolean): void {
  const { facts } = call.site;
  const program = call.argv[0]!;
  // A shell's script has been judged command by command.
  const mayBeSteered = call.readOnly && !isPlain && call.side !== "either";
  const isOwn = !program.includes("/") && isFoundInProject(call);
  if (isOwn || (mayBeSteered && isSteeredByFolder(call, family))) facts.runsFolderCode = true;
  else if (mayBeSteered) call.side = "either";
  if (call.side === "inside") {
    judgeEnvironments(call, family);
    judgeSharedInstall(call, family);
  }
  if (isOwn || !SYSTEM_PROGRAM.test(program)) call.side = "inside";
  if (call.side === "inside") facts.opaque = true;
  if (call.side === "outside") facts.needsOutside = true;
}

function isQuery(name: string, [flag = "", ...rest]: readonly string[]): boolean {
  if (flag === "version" && rest.join(" ") === "--client") return name === "kubectl";
  if (rest.length > 0 || isAmong(name, NEVER_A_MERE_QUERY)) return false;
  if (flag === "--version" || flag === "--help") return true;
  return Object.hasOwn(SHORT_VERSION_FLAGS, flag) && isAmong(name, SHORT_VERSION_FLAGS[flag]!);
}
