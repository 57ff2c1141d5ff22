import { once } from "../../once.ts";
import type { Call } from "../call.ts";
import { checkoutTop } from "../disk.ts";
import { orHere } from "../file-tool.ts";
import { Options } from "../options.ts";
import { gitList } from "../repository.ts";
import { isAmong, isExact, SOME_NAME } from "../values.ts";

const ALWAYS =
  "status log diff show blame annotate shortlog describe rev-parse rev-list ls-files ls-tree cat-file grep "
  + "merge-base name-rev for-each-ref show-ref show-branch count-objects check-ignore check-attr check-ref-format "
  + "diff-tree diff-files diff-index whatchanged cherry range-diff var version verify-pack";

/** These print the content of the files that they name. */
const SHOW_CONTENT = "diff show blame annotate log cat-file grep apply";

const FILTERS = "--contains --no-contains --merged --no-merged --points-at --sort --format";
const LISTING = `${FILTERS} -l --list -i --ignore-case --color --no-color --column --no-column`;
const VALUED = `${FILTERS} -S -G -L -e -f --grep --author --since --until --output --contents --file --exclude-from`;

const isVerb = (verbs: string) => ({ operands: [verb = "(none)"] }: Options) => isAmong(verb, verbs);

const lists = (flags: string) => (options: Options) =>
  options.hasOnly(`${LISTING} ${flags}`) && (options.operands.length === 0 || options.has("-l --list"));

/** Subcommands that only look when used in one way. */
const SOMETIMES: Record<string, (options: Options) => boolean> = {
  branch: lists("-a -r -v --all --remotes --verbose --show-current --abbrev --no-abbrev"),
  tag: lists("-n -1 -2 -3 -4 -5 -6 -7 -8 -9"),
  remote: (options) => isVerb("(none) get-url")(options),
  stash: isVerb("list show"),
  worktree: isVerb("list"),
  submodule: isVerb("(none) status summary"),
  notes: isVerb("(none) list show"),
  bisect: isVerb("log"),
  lfs: isVerb("ls-files status"),
  "sparse-checkout": isVerb("list"),
  reflog: (options) => !isVerb("expire delete drop write")(options),
  clean: (options) => options.has("-n --dry-run"),
  apply: (options) => options.has("--check --stat --numstat --summary") && !options.has("--apply"),
  fsck: (options) => !options.has("--lost-found"),
  "symbolic-ref": (options) => options.operands.length === 1 && options.hasOnly("-q --quiet --short"),
  config: (options) => {
    if (options.has("-e --edit --unset --unset-all --add --replace-all --rename-section --remove-section")) {
      return false;
    }
    if (options.has("-l --list --get --get-all --get-regexp") || isVerb("get list")(options)) return true;
    return options.operands.length === 1 && options.operands[0]!.includes(".");
  },
};

/** A pathspec such as `:!.env`, which names what is not to be printed. */
const LEAVES_OUT = /^:(\/?[!^]|\((\w+,)*exclude[,)])/;

/** Judges a git subcommand that only looks, and tells whether it is one. */
export function judgeGitQuery(call: Call, verb: string, args: readonly string[]): boolean {
  const options = new Options(args, { valued: verb === "clean" ? "-e --exclude" : VALUED, attached: "-O" });
  const isQuery = isAmong(verb, ALWAYS) || (Object.hasOwn(SOMETIMES, verb) && SOMETIMES[verb]!(options));
  if (!isQuery) return false;

  call.readOnly = !options.has("--ext-diff --open-files-in-pager") && !(verb === "grep" && options.has("-O"));
  if (verb === "grep") {
    for (const pager of options.values("-O --open-files-in-pager")) call.runsScript(pager);
  }
  call.writes(options.values("--output"));
  call.reads(options.values("-f --file --contents --exclude-from").filter((path) => !path.startsWith("-")));
  if (isAmong(verb, SHOW_CONTENT)) {
    const operands = options.operands.slice(verb === "grep" && !options.has("-e -f") ? 1 : 0)
      .filter((operand) => options.has("--no-index") || isAmong(verb, "blame annotate") || !LEAVES_OUT.test(operand));
    // A revision reads as a path that does not exist, which does no harm.
    const paths = operands.filter((operand) => /[./]/.test(operand) || isAmong(verb, "blame annotate")).map((operand) =>
      operand.replace(/^[^:]{2,}:|^:(\d:)?/, "")
    );
    // After a revision, a path starts at the top of the checkout.
    const top = checkoutTop(call.site.folder, call.site.findings.place.platform);
    const ranges = options.values("-L").flatMap((range) => /:([^:]+)$/.exec(range)?.[1] ?? []);
    const fromTop = top
      ? operands.flatMap((operand) => /^(?:[^:]{2,}|:\d|):(?![./(!^])(.+)/.exec(operand)?.[1] ?? [])
      : [];
    call.reads([...ranges, ...fromTop.map((path) => `${top}/${path}`)]);
    if (options.has("--no-index")) {
      for (const path of paths) call.site.findings.printsBeneath(path, call.site);
    }
    call.reads(paths, options.has("--no-index") ? "tree" : "file");
  }
  const asksForTop = verb === "rev-parse" && args.join(" ") === "--show-toplevel";
  call.output = (asksForTop ? topOf(call) : outputOf(call, verb, options)) ?? call.output;
  return true;
}

/** The top of the checkout, unless git has been pointed at another. */
function topOf(call: Call): string | undefined {
  const { findings, folder, remote } = call.site;
  const isPointed = call.args.some((arg) => /^(--git-dir|--work-tree|-c$)/.test(arg))
    || ["GIT_DIR", "GIT_WORK_TREE"].some((name) => call.variable(name) !== undefined);
  return remote || isPointed ? undefined : checkoutTop(folder, findings.place.platform);
}

function outputOf(call: Call, verb: string, options: Options): string | undefined {
  const listsFiles = verb === "ls-files" || options.has("--name-only") || (verb === "grep" && options.has("-l"));
  if (listsFiles) {
    const { findings, folder } = call.site;
    const pathspecs = verb === "ls-files" ? options.operands.filter((path) => !path.includes(SOME_NAME)) : [];
    const tracked = once(() => gitList(folder, ["ls-files", "-z", "--", ...pathspecs], findings.place));
    const isTracked = (file: string) =>
      !isExact(folder) || options.has("-o --others --untracked --no-index")
      || (tracked()?.some((name) => call.resolve(name) === file) ?? true);
    const name = findings.listed(isTracked);
    return orHere(options.operands.filter((path) => /^(\/|\.\.\/|\.\.$)/.test(path))).map((path) => `${path}/${name}`)
      .join("\n");
  }
  if (/^(format:)?%[hH]$/.test(options.value("--format --pretty") ?? "")) return SOME_NAME;
  if (verb === "rev-parse") return options.hasOnly("--short --abbrev-ref --verify -q") ? SOME_NAME : undefined;
  return isAmong(verb, "merge-base describe rev-list") || options.has("--show-current") ? SOME_NAME : undefined;
}
