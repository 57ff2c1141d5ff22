import { existsSync } from "node:fs";
import type { Call, Table } from "../call.ts";
import { beneath, orHere } from "../file-tool.ts";
import { Options } from "../options.ts";
import { isAmong, isExact, isUnknown, SOME_NAME } from "../values.ts";
import { judgeGitContent } from "./git-content.ts";
import { judgeGitPrograms } from "./git-programs.ts";
import { judgeGitQuery } from "./git-queries.ts";

/** A subcommand that changes something. */
interface Change {
  valued?: string;
  /** What makes this use of it one that publishes or rewrites history: "" when it always is, nothing when it is not. */
  asks?(options: Options, call: Call): string | undefined;
  /** Reports the files that it touches and the commands that it runs. */
  touches?(call: Call, options: Options, args: readonly string[]): void;
}

const isVacant = (path: string) => isExact(path) && !existsSync(path);

const always = () => "";
const withFlag = (flags: string) => (options: Options) => flags.split(" ").find((flag) => options.has(flag));
const withVerb = (verbs: string) => ({ operands: [verb = ""] }: Options) => (isAmong(verb, verbs) ? verb : undefined);

const WHOLE_TREE = /^((\.\.?\/)*(\.\.?|\*\*?)\/?|:\/\.?|:\(top\)\.?)$/;

/** A path that stands for the whole working tree. */
function wholeTree({ operands }: Options, call: Call): string | undefined {
  const holdsFolder = (path: string) =>
    path.startsWith("/") && `${call.site.folder}/`.startsWith(`${call.resolve(path)}/`);
  return operands.find((path) => WHOLE_TREE.test(path) || holdsFolder(path));
}

function config(call: Call, options: Options): void {
  const { userHome } = call.site.findings.place;
  if (options.has("--global")) call.writes([`${userHome}/.gitconfig`]);
  else if (options.has("--system")) call.writes(["/etc/gitconfig"]);
  else call.writes([options.value("-f --file") ?? ".git/config"]);
}

const CHANGES: Record<string, Change> = {
  "push send-pack http-push filter-branch filter-repo send-email publish review": { asks: always },
  "reset": { asks: withFlag("--hard") },
  "clean": {
    valued: "-e --exclude",
    asks: (options) => (options.has("-n --dry-run") ? undefined : "-f"),
  },
  // Moving a branch by force drops the commits that it held, as deleting it by force does.
  "branch": { asks: withFlag("-D -M -C -f --force") },
  "rebase": {
    valued: "-x --exec",
    asks: (options) => (options.has("--continue --abort --quit --show-current-patch") ? undefined : ""),
    touches: (call, options) => options.values("-x --exec").forEach((script) => call.runsScript(script)),
  },
  "commit": {
    valued: "-m --message -F --file -C -c -t --author --date --trailer",
    asks: withFlag("--amend"),
    touches: (call, options) => call.reads(options.values("-F --file")),
  },
  "checkout": {
    valued: "-b -B --orphan",
    asks: (options, call) => withFlag("-f --force -B")(options) ?? wholeTree(options, call),
    touches: (call, _, args) => args.includes("--") && call.writes(args.slice(args.indexOf("--") + 1)),
  },
  "switch": { valued: "-c -C --create", asks: withFlag("-f --force --discard-changes -C --force-create") },
  "restore": {
    valued: "-s --source",
    asks: (options, call) =>
      options.has("-S --staged") && !options.has("-W --worktree") ? undefined : wholeTree(options, call),
    touches: (call, options) => call.writes(options.operands),
  },
  "stash": { valued: "-m --message", asks: withVerb("drop clear") },
  "reflog": { asks: withVerb("expire delete drop") },
  "update-ref": { asks: always },
  "gc": { asks: (_, { args }) => args.find((arg) => /^--prune=(now|all)$/.test(arg)) },
  "prune": { asks: (options) => (options.has("-n --dry-run") ? undefined : "") },
  "subtree": { valued: "-P --prefix", asks: withVerb("push") },
  "lfs": {
    asks: (options) => (isAmong(options.operands[1] ?? "", "info") ? undefined : withVerb("push migrate")(options)),
  },
  "svn p4": { asks: withVerb("dcommit submit") },
  "absorb": { asks: withFlag("-r --and-rebase") },
  "town": { asks: withVerb("sync ship propose") },
  "flow": { asks: (options) => options.operands.find((word) => word === "publish") },
  // An ignored file, once added, shows in a diff.
  "add": { touches: (call, options) => options.has("-f --force") && call.reads(options.operands, "tree") },
  "rm": { touches: (call, options) => !options.has("--cached -n") && call.writes(options.operands, "delete") },
  "mv": { touches: (call, options) => call.writes(options.operands) },
  "apply am": { touches: (call, options) => !options.has("--cached") && call.writes([beneath(".")]) },
  "checkout-index": { touches: (call, options) => call.writes([beneath(options.value("--prefix") ?? ".")]) },
  "read-tree": { asks: withFlag("--reset") },
  "replace": { asks: (options) => (options.operands.length > 0 && !options.has("-l --list") ? "" : undefined) },
  "config": { valued: "-f --file", touches: config },
  "clone": {
    valued: "-b --branch --depth -o --origin -c --config --filter --reference -j -u --upload-pack",
    touches: (call, options) => call.writes(options.operands.slice(1, 2), "add"),
  },
  "archive format-patch": {
    valued: "-o --output --output-directory",
    touches: (call, options) => call.writes(options.values("-o --output --output-directory")),
  },
  "bundle": { touches: (call, { operands }) => operands[0] === "create" && call.writes(operands.slice(1, 2)) },
  "worktree": {
    valued: "-b -B",
    touches: (call, { operands: [verb, ...paths] }) => {
      if (verb === "add") call.writes(paths.slice(0, 1), "add");
      // A hook has it confined, and the new worktree is the project's wherever it lies.
      if (verb === "add") call.opens(paths.slice(0, 1).map((path) => call.resolve(path)).filter(isVacant));
      if (verb === "remove" || verb === "move") call.writes(paths, "delete");
    },
  },
  "submodule": {
    touches: (call, _, args) => {
      if (!args.includes("foreach")) return;
      const { operands } = new Options(args.slice(args.indexOf("foreach") + 1), { ordered: true });
      call.runsScript(operands.join(" "), [], { folder: call.resolve(beneath(".")) });
    },
  },
  "bisect": { touches: (call, _, [verb, ...command]) => verb === "run" && command.length > 0 && call.runs(command) },
  "difftool": {
    valued: "-x --extcmd",
    touches: (call, options) => options.values("-x --extcmd").forEach((script) => call.runsScript(script)),
  },
};

const TWO_FACED = "reset branch stash rebase reflog subtree lfs";
const GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --attr-source";
const HARMLESS_GLOBALS = "-C -c -P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --work-tree";
const HARMLESS_SETTING =
  /^(color\.|advice\.|log\.(date|decorate)|core\.(quotepath|abbrev|pager=(cat)?$)|diff\.(renames|algorithm))/i;
const COMMAND_SETTING =
  /^(?:core\.(?:pager|editor|sshcommand|fsmonitor)|sequence\.editor|diff\.external|pager\.\w+)=(.*)/is;

function git(call: Call): void {
  const globals = call.options({ valued: GLOBAL_VALUED, ordered: true });
  const [verb, ...args] = globals.operands;
  if (verb === undefined) return void (call.ruleLength = 0);
  for (const folder of globals.values("-C --work-tree")) call.enter(folder);
  call.spell(globals.operands);
  call.ruleLength = call.argv.length - args.length;
  if (!isExact(verb)) return call.runsUnknown();

  const settings = globals.values("-c");
  for (const setting of settings) judgeSetting(call, setting, verb, args);
  if (args[0] === "--help") return;
  const isQuery = judgeGitQuery(call, verb, args);
  judgeGitPrograms(call, globals, isQuery);
  judgeGitContent(call, verb, args);
  if (isQuery) {
    call.reads(orHere(globals.values("--git-dir")), "names");
    call.readOnly &&= globals.hasOnly(HARMLESS_GLOBALS) && settings.every((setting) => HARMLESS_SETTING.test(setting));
    call.readOnly &&= !call.args.some(isUnknown);
    return;
  }
  const change = Object.entries(CHANGES).find(([verbs]) => isAmong(verb, verbs))?.[1];
  const options = new Options(args, change);
  const detail = change?.asks?.(options, call);
  // `git stash pop *` keeps the ask for `git stash drop`, which `git stash *` would answer.
  if (isAmong(verb, TWO_FACED) && args.length > 0) call.ruleLength++;
  if (detail !== undefined) call.hazard("git", `${verb} ${detail}`);
  change?.touches?.(call, options, args);
}

/** `-c` can define an alias for this one run, or name a command for git to start. */
function judgeSetting(call: Call, setting: string, verb: string, args: readonly string[]): void {
  const alias = `alias.${verb}=`;
  const [, script] = COMMAND_SETTING.exec(setting) ?? [];
  if (script && script !== "cat") call.runsScript(script);
  if (!setting.toLowerCase().startsWith(alias.toLowerCase())) return;
  const body = setting.slice(alias.length);
  call.runsScript(`${body.startsWith("!") ? body.slice(1) : `git ${body}`} "$@"`, [SOME_NAME, ...args]);
}

export const GIT: Table = { git };
