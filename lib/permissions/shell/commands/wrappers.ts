// Programs that start another program.
import type { Call, Judge, Table } from "../call.ts";
import { HOLDS_COMMAND, steersPrograms } from "../environment.ts";
import { type FileOptions, harmless, judgeOptions } from "../file-tool.ts";
import { isUnknown, UNKNOWN } from "../values.ts";

interface Wrapper extends FileOptions {
  /** How many operands of its own come before the program. */
  skips?: number;
  /** Whether it adds nothing to what the program does, so that a reader stays read-only. */
  transparent?: boolean;
}

const wrapper = (row: Wrapper = {}): Judge => (call) => {
  call.readOnly = row.transparent ?? false;
  const argv = judgeOptions(call, { ...row, ordered: true }).operands.slice(row.skips ?? 0);
  call.ruleLength = 0;
  if (argv.length === 0) return;
  const inner = call.wraps(argv[0] === "--" ? argv.slice(1) : argv);
  call.readOnly &&= inner.readOnly;
  call.output = inner.output;
};

/** Judges `NAME=value… program args`, as `env` and `sudo` take it. */
function withAssignments(call: Call, operands: readonly string[], removed: readonly string[] = []): void {
  const overrides = { ...call.site.overrides, ...Object.fromEntries(removed.map((name) => [name, UNKNOWN])) };
  const argv = operands.filter((operand, index) => index > 0 || operand !== "-");
  while (/^[\w.-]+=/.test(argv[0] ?? "")) {
    const [name = "", ...rest] = argv.shift()!.split("=");
    overrides[name] = rest.join("=");
    if (steersPrograms(name, overrides[name])) call.side = "inside";
    if (HOLDS_COMMAND.test(name) && !isUnknown(overrides[name])) call.runsScript(overrides[name]);
  }
  if (argv.length > 0) call.wraps(argv[0] === "--" ? argv.slice(1) : argv, { overrides });
  else call.ruleLength = 0;
}

const env: Judge = (call) => {
  const options = call.options({ valued: "-u -C -S -P -a --unset --chdir --split-string --argv0", ordered: true });
  call.enter(options.value("-C --chdir"));
  const split = options.value("-S --split-string");
  if (split !== undefined) return call.runsScript(`env ${split} "$@"`, ["env", ...options.operands]);
  call.readOnly = options.operands.length === 0;
  const cleared = options.has("-i --ignore-environment") ? ["HOME", ...Object.keys(call.site.findings.place.env)] : [];
  withAssignments(call, options.operands, [...cleared, ...options.values("-u --unset")]);
};

const sudo: Judge = (call) => {
  const valued = "-u -g -p -C -D -R -T -U -r -t --user --group --prompt --chdir";
  const options = call.options({ valued, ordered: true });
  call.hazard("privilege");
  call.enter(options.value("-D --chdir"));
  withAssignments(call, options.operands);
};

const su: Judge = (call) => {
  call.hazard("privilege");
  call.ruleLength = 0;
  const { operands } = judgeOptions(call, { valued: "-u -s -g", runs: "-c --command" });
  if (call.args.includes("-u") && operands.length > 0) call.runs(operands);
};

/** The words that a program takes from its input. */
function inputWords({ site: { input } }: Call): string[] {
  if (input.from === "nothing" || /["'\\]/.test(input.text)) return [UNKNOWN];
  const words = [...new Set(input.text.split(/\s+/).filter(Boolean))];
  return words.length > 0 && words.length <= 32 ? words : [UNKNOWN];
}

const xargs: Judge = (call) => {
  const options = call.options({
    valued: "-I -J -n -P -L -s -d -E -a --max-args --max-procs --max-lines --delimiter --arg-file",
    attached: "-i -l -e",
    ordered: true,
  });
  call.reads(options.values("-a --arg-file"));
  const isResplit = options.values("-d --delimiter").some((delimiter) => !/^(\n|\\n)$/.test(delimiter));
  const words = options.has("-a --arg-file") || isResplit ? [UNKNOWN] : inputWords(call);
  const command = options.operands.length > 0 ? options.operands : ["echo"];
  const slot = options.has("-I -J -i --replace") ? options.value("-I -J -i --replace") || "{}" : undefined;
  const runs = slot
    ? words.map((word) => command.map((arg) => arg.replaceAll(slot, () => word)))
    : [[...command, ...words]];
  const inners = runs.map((argv) => call.runs(argv, { input: { from: "nothing", text: "" } }));
  call.readOnly = inners.every((inner) => inner.readOnly);
  call.spellings.push(command.join(" "));
};

const parallel: Judge = (call) => {
  const { operands } = call.options({ valued: "-j -n -N -a -S -I --jobs --halt --colsep --joblog", ordered: true });
  const end = operands.findIndex((operand) => operand.startsWith(":::"));
  const script = (end < 0 ? operands : operands.slice(0, end)).join(" ");
  const listed = operands[end] === ":::" ? operands.slice(end + 1).filter((word) => word !== ":::") : [UNKNOWN];
  for (const word of end < 0 ? inputWords(call) : listed) {
    if (script === "") call.runsScript(word);
    else {
      call.runsScript(/\{[\d./]*\}/.test(script) ? script.replace(/\{[\d./]*\}/g, "\"$1\"") : `${script} "$1"`, [
        "sh",
        word,
      ]);
    }
  }
};

/** Runs each operand as a script of its own. */
const eachScript = (row: FileOptions): Judge => (call) => {
  for (const script of judgeOptions(call, row).operands) {
    call.runsScript(script.replace(/^(npm|pnpm|yarn|bun):/, "$1 run "));
  }
};

const tmux: Judge = (call) => {
  const [verb = "", ...words] = call.options({ valued: "-t -s -n -c -x -y -L -S -f -e -l -p -F" }).operands;
  call.ruleLength = 0;
  if (/^(new|split|respawn|run|send)/.test(verb)) {
    call.runsScript(words.filter((word) => !/^(Enter|C-\w)$/.test(word)).join(" "));
  }
};

export const WRAPPERS: Table = {
  "env cross-env": env,
  "time gtime": wrapper({ transparent: true, valued: "-f --format", writes: "-o --output" }),
  "timeout gtimeout": wrapper({ transparent: true, valued: "-s -k --signal --kill-after", skips: 1 }),
  "nice ionice": wrapper({ transparent: true, valued: "-n -c --adjustment --class", acts: "-p" }),
  "stdbuf": wrapper({ transparent: true, valued: "-i -o -e" }),
  "builtin busybox": wrapper({ transparent: true }),
  "arch": wrapper({ transparent: true, valued: "-arch -d -e", attached: "-a -x -i" }),
  "jobs": (call) => (call.options().has("-x") ? wrapper() : harmless)(call),
  "exec": wrapper({ transparent: true, valued: "-a" }),
  "command": (call) => {
    const options = call.options({ ordered: true });
    if (!options.has("-v -V")) return wrapper({ transparent: true })(call);
    call.readOnly = true;
    call.output = call.runs(["which", ...options.operands]).output;
  },
  "nohup setsid unbuffer chronic caffeinate proxychains torsocks fakeroot winpty xcrun shx entr": wrapper(),
  "taskset chrt faketime": wrapper({ skips: 1 }),
  "flock": (call) => {
    const [, ...argv] = call.options({ valued: "-w -E --timeout", ordered: true }).operands;
    if (/^(-c|--command)$/.test(argv[0] ?? "")) call.runsScript(argv[1] ?? "");
    else if (argv.length > 0) call.wraps(argv);
  },
  "strace ltrace": wrapper({ valued: "-e -p -s -u", writes: "-o" }),
  "valgrind": wrapper(),
  "xvfb-run": wrapper({ valued: "-s -n -e -f --server-args" }),
  "dotenv env-cmd": wrapper({ valued: "-e -f -v -c" }),
  "doppler op infisical dotenvx aws-vault chamber sops perf": (call) => {
    call.ruleLength = 0;
    if (call.args.includes("--")) call.wraps(call.args.slice(call.args.indexOf("--") + 1));
  },
  "screen": wrapper({ valued: "-S -c -dmS" }),
  "tmux": tmux,
  "watch watchexec": (call) => {
    call.runsScript(call.options({ valued: "-n --interval -e -w", ordered: true }).operands.join(" "));
  },
  "script": (call) => call.writes(judgeOptions(call, { runs: "-c --command" }).operands.slice(0, 1)),
  "nodemon": (call) => void judgeOptions(call, { runs: "-x --exec" }),
  "concurrently": eachScript({ valued: "-n -c -p -s --names --prefix --prefix-colors --success" }),
  "hyperfine": eachScript({ valued: "-w -r -m -M -n --warmup --runs", runs: "-p -s -c --prepare --setup --cleanup" }),
  "xargs gxargs": xargs,
  "parallel": parallel,
  "sudo doas pkexec run0 gsudo sudo-rs dzdo pfexec": sudo,
  "su runuser sg": su,
  "sudoedit visudo runas gosu su-exec ksu newgrp setpriv nsenter chroot setcap machinectl": (call) => {
    call.hazard("privilege");
    call.ruleLength = 0;
  },
};
