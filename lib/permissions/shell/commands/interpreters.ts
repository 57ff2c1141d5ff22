// Shells and language runtimes. A shell's script is judged; no parser here sees inside other languages.
import { existsSync } from "node:fs";
import type { Call, Judge, Table } from "../call.ts";
import { quoted } from "../findings.ts";
import { readInlineCode } from "../inline-code.ts";
import { judgeMentions } from "../mentions.ts";
import { readPackageScript, readShellScript } from "../task-bodies.ts";
import { isAmong, isUnknown, SOME_NAME, UNKNOWN } from "../values.ts";
import { judgeScriptName, judgeTasks } from "./task-runners.ts";

const isStream = (path: string) => /^(-$|\/dev\/(stdin|fd\/)|\/proc\/self\/fd\/)/.test(path);

const pipedScript = (call: Call) => call.reachesOutside(`A script is piped into ${quoted(call.name)}`);

function runsFile(call: Call, [path = "", ...args]: readonly string[]): void {
  call.reads([path]);
  call.ruleLength = call.argv.length - args.length;
  judgeScriptName(call, path, args);
}

/** Judges a shell script that this same line wrote, or reads one that is on disk. */
export function judgeWrittenScript(call: Call, argv: readonly string[]): void {
  const script = call.site.findings.textOf(call.resolve(argv[0] ?? ""));
  if (script === undefined) readShellScript(call, argv);
  else if (!/^#!(?!.*sh\b)/.test(script)) call.runsScript(script, argv);
}

/** Judges a shell's script when it is given as a file, or on standard input. */
function runsShellFile(call: Call, operands: readonly string[]): void {
  const [path = "-"] = operands;
  const { input } = call.site;
  if (isUnknown(path)) return call.runsUnknown();
  if (!isStream(path)) {
    runsFile(call, operands);
    return judgeWrittenScript(call, operands);
  }
  call.ruleLength = 0;
  if (input.from === "pipe" || path.includes("/fd/")) pipedScript(call);
  if (input.from === "file" && call.site.remote) call.runsUnknown();
  else if (input.from === "file") readShellScript(call, [input.file ?? "", ...operands.slice(1)]);
  const isReadable = input.from === "text" || (input.from === "pipe" && !isUnknown(input.text));
  if (isReadable) {
    call.runsScript(input.text, [call.name, ...operands.slice(1)], { input: { from: "nothing", text: "" } });
  }
}

const shell: Judge = (call) => {
  const args = [...call.args];
  let flags = "";
  while (/^[-+]./.test(args[0] ?? "")) {
    const flag = args.shift()!;
    if (flag === "--") break;
    if (/^([-+]\w*[oO]|--rcfile|--init-file)$/.test(flag)) args.shift();
    flags += flag.startsWith("--") ? flag.replace("--command", "c").replace(/^--.*/, "?") : flag.slice(1);
  }
  if (flags.includes("c")) {
    call.runsScript(args[0] ?? "", args.slice(1));
    // A login or interactive shell runs start-up files, and other shells have syntax of their own.
    call.readOnly = isAmong(call.name, "bash sh dash") && /^[ceuxo]+$/.test(flags);
    // A file name pasted into the script, by `find` or `xargs`, is read as code.
    if (args[0]?.includes(SOME_NAME)) call.readOnly = false;
    if (call.readOnly) call.side = "either";
  } else if (flags === "n") {
    call.readOnly = true;
    call.reads(args.slice(0, 1));
  } else runsShellFile(call, flags.includes("s") ? ["-", ...args] : args);
};

interface Runtime {
  /** Options whose value is code. */
  code: string;
  valued?: string;
  attached?: string;
}

const runtime = ({ code, valued = "", attached }: Runtime): Judge => (call) => {
  const options = call.options({ valued: `${code} ${valued}`, attached, ordered: true });
  const { operands } = options;
  const { input } = call.site;
  call.ruleLength = 0;
  judgeMentions(call, [...call.args, input.text]);
  if (attached && options.has("-i")) {
    call.writes(operands.slice(options.has(code) ? 0 : 1).filter((path) => !path.startsWith("-")));
  }
  if (options.values(code).includes(UNKNOWN)) call.runsUnknown();
  if (options.has(code)) return readInlineCode(call, options.values(code).join("\n"));
  if (options.has("--run")) {
    readPackageScript(call, operands[0] ?? "");
    return judgeTasks(call, operands.slice(0, 1));
  }
  if (!isStream(operands[0] ?? "-")) {
    readInlineCode(call, call.site.findings.textOf(call.resolve(operands[0]!)) ?? "");
    return runsFile(call, operands);
  }
  readInlineCode(call, input.text);
  if ((input.from === "pipe" && isUnknown(input.text)) || operands[0]?.includes("/fd/")) pipedScript(call);
};

const python: Judge = (call) => {
  const at = call.args.findIndex((arg, index) => !arg.startsWith("-") && !/^-[WX]$/.test(call.args[index - 1] ?? ""));
  if (/^-[a-zA-Z]*m$/.test(call.args[at - 1] ?? "")) {
    const { side } = call.wraps(call.args.slice(at), { interpreter: call.argv[0] });
    // A module of the same name in the folder would be run in its place.
    const isPip = call.args[at] === "pip" && !["pip", "pip.py"].some((name) => existsSync(call.resolve(name)));
    if (isPip) call.side = side;
  } else runtime({ code: "-c", valued: "-W -X" })(call);
  if (call.args[0]?.endsWith("setup.py") && call.args.includes("upload")) call.hazard("publish", "setup.py upload");
};

/** Text for a shell whose syntax is not ours: its words are judged as well as bash's rules allow. */
const foreignShell = (flag: RegExp): Judge => (call) => {
  const start = call.args.findIndex((arg) => flag.test(arg));
  const script = call.args.slice(start + 1).join(" ");
  call.ruleLength = 0;
  if (/-verb\s+runas/i.test(script)) call.hazard("privilege", "-Verb RunAs");
  const isOpaque = call.args.some((arg) => /^-e(c|nc\w*)?$/i.test(arg))
    || /\b(remove-item|(set|add|clear)-content|out-file|(move|copy)-item|iex|invoke-expression|del|erase|rd|rmdir)\b/i
      .test(script);
  if (isOpaque) call.runsUnknown();
  else if (start >= 0) call.runsScript(script.replaceAll("\\", "/"));
  else if (call.site.input.from === "pipe") pipedScript(call);
  else judgeScriptName(call, call.args.find((arg) => arg.endsWith(".ps1")) ?? "", []);
};

export const INTERPRETERS: Table = {
  "bash sh dash zsh ksh ash mksh fish csh tcsh": shell,
  "source .": (call) => runsShellFile(call, call.args),
  "at batch": (call) => runsShellFile(call, call.options({ valued: "-f" }).values("-f")),
  "python pypy py": python,
  "node nodejs tsx ts-node zx": runtime({
    code: "-e -p --eval --print",
    valued: "-r --require --import --loader --env-file",
  }),
  "perl": runtime({ code: "-e -E", attached: "-i -I -M -m -F -x" }),
  "ruby": runtime({ code: "-e", valued: "-r -I -C", attached: "-i -F" }),
  "php": runtime({ code: "-r -S", valued: "-d -c" }),
  "lua luajit rscript julia elixir": runtime({ code: "-e" }),
  "osascript": (call) => {
    call.ruleLength = 0;
    if (call.args.some((arg) => /with administrator privileges/i.test(arg))) call.hazard("privilege");
  },
  "pwsh powershell": foreignShell(/^-c(ommand)?$/i),
  "cmd": foreignShell(/^\/\/?[ck]$/i),
};
