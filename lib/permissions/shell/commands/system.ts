// Programs that act on the machine itself, or on Mercury.
import type { Call, Judge, Table } from "../call.ts";
import { quoted } from "../findings.ts";
import { isAmong } from "../values.ts";
import { findVerb, nameVerb } from "../verb-tool.ts";
import { namesMercury } from "./printers.ts";

const SHUTS_DOWN = "shuts down or restarts the machine";
const FORMATS = "formats or repartitions a disk";
const STOPS_MERCURY = "stops Mercury or its daemon";
const FROM_OUTSIDE = "Ask the user to run it from a plain shell, outside any session.";

/** On a device this is a catastrophe; on an image file it is a write like any other. */
const formats = (looks = ""): Judge => (call) => {
  if (call.args.some((arg) => isAmong(arg, looks))) return;
  const paths = call.options({ valued: "-t -L -b -n -F -U -O -E" }).operands;
  if (call.args.some((arg) => /^(\/dev\/|[a-z]:$)/i.test(arg))) call.forbid(FORMATS);
  else call.writes(paths.length > 0 ? paths : call.args.slice(-1));
};

const kill: Judge = (call) => {
  const [first = "", ...rest] = call.args;
  if (isAmong(first, "-0 -l -L")) return;
  const targets = first.startsWith("-") ? rest : call.args;
  if (targets.some(namesMercury)) call.forbid(STOPS_MERCURY, FROM_OUTSIDE);
  else if (call.name === "kill" && targets.includes("-1")) call.forbid("ends every process of yours, Mercury included");
};

const services: Judge = (call) => {
  nameVerb(call);
  if (findVerb(call.args, "poweroff|reboot|halt|kexec|soft-reboot|shutdown")) call.forbid(SHUTS_DOWN);
  const change = call.args.find((arg) => isAmong(arg, "start stop restart reload enable disable"));
  if (call.site.remote && change) call.hazard("publish", change);
  const stops = call.args.some((arg) => isAmong(arg, "stop restart kill disable mask unload bootout remove"));
  if (stops && call.args.some((arg) => /(^|[./])mercury([.-](daemon|host|service|plist))*$/.test(arg))) {
    call.forbid(STOPS_MERCURY, FROM_OUTSIDE);
  }
};

/** The commands that manage Mercury, each with its verbs that only look. Any other verb asks, a new one included. */
const MANAGERS: Record<string, string> = {
  auth: "list status",
  bridge: "status",
  extensions: "list sources inspect scaffold",
  host: "status logs recipes",
  lsp: "list",
  mcp: "list get serve",
  sessions: "list search export",
};
const LOOSENING_COMMANDS = "trust, install, update|upgrade, tune";
/** With one of these, `install` and `update` only report. */
const REPORTING_FLAGS = "--dry-run --check --status";
const LOOSENING_FLAG =
  /^--(sovereign|allow-sovereign|trust|allowed-tools|add-dir|config|config-layers|mode|max-mode|token-file|mcp|fix)(=|$)/;

/** A run takes its prompt for the user's own words, and those can pin a rule. */
const PINS = /\b(pin (this|that|it)|make (this|that|it) a rule)\b/i;

function manages(args: readonly string[]): boolean {
  return Object.entries(MANAGERS).some(([command, looks]) => {
    const [at] = findVerb(args, command) ?? [];
    const rest = at === undefined ? [] : args.slice(at + 1);
    return rest.some((arg) => !/^(-|\d+$)/.test(arg)) && !isAmong(rest[0]!, `${looks} help`);
  });
}

function mercury(call: Call): void {
  const { args } = call;
  nameVerb(call);
  // After `--`, it is an argument like any other.
  if (args.find((arg) => isAmong(arg, "--help --")) === "--help") return;
  const endsProcesses = findVerb(args, "health") && args.includes("--end-stale");
  if (endsProcesses || findVerb(args, "daemon stop|restart")) return call.forbid(STOPS_MERCURY, FROM_OUTSIDE);
  if (findVerb(args, "keep-service")) return call.runsUnknown();
  if (args[0] === "permissions") return;
  if (isAmong(args[0] ?? "", "install update upgrade") && args.some((arg) => isAmong(arg, REPORTING_FLAGS))) return;
  const loosens = args.some((arg, at) =>
    LOOSENING_FLAG.test(arg) && !/^--mode[= ](default|dontAsk)\b/.test(`${arg} ${args[at + 1]}`)
  );
  const pins = [...args, call.site.input.text ?? ""].some((text) => PINS.test(text));
  if (loosens || pins || manages(args) || findVerb(args, LOOSENING_COMMANDS)) {
    call.reachesOutside(`${quoted(call.site.part)} changes Mercury's own settings or permissions`);
  }
}

export const SYSTEM: Table = {
  "shutdown reboot halt poweroff": (call) => {
    if (!call.args.some((arg) => isAmong(arg, "--help -c /a"))) call.forbid(SHUTS_DOWN);
  },
  "init telinit": (call) => call.args.some((arg) => isAmong(arg, "0 6")) && call.forbid(SHUTS_DOWN),
  "systemctl launchctl loginctl service supervisorctl pm2": services,
  "mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard format": formats(),
  "fdisk sfdisk gdisk sgdisk cfdisk parted": formats("-l --list -p --print print -d --dump"),
  "wipefs": (call) => call.options().has("-a -o --all --offset") && formats("-n --no-act")(call),
  "cryptsetup": (call) => call.args.some((arg) => /^(luksFormat|luksErase|erase)$/.test(arg)) && call.forbid(FORMATS),
  "diskutil": (call) =>
    /^(erase|zero|random|partition|secureErase|reformat)/i.test(call.args[0] ?? "") && call.forbid(FORMATS),
  "kill pkill killall taskkill": kill,
  "crontab": (call) => {
    if (!call.args.includes("-l")) call.reachesOutside("`crontab` replaces your scheduled jobs");
  },
  "passwd chpasswd useradd userdel usermod adduser deluser groupadd gpasswd chsh": (call) => call.hazard("privilege"),
  "mercury mercury.mjs": mercury,
};
