// Programs that search. What they print is a list of paths that a later `xargs` or loop may act on.
import { expandBraces } from "../bash/braces.ts";
import type { Call, Judge, Table } from "../call.ts";
import { matchesName } from "../env-files.ts";
import { type FileOptions, judgeOptions, orHere } from "../file-tool.ts";
import { Options } from "../options.ts";
import { isAmong, isUnknown, lastSegment, OWN_PROCESS, UNKNOWN } from "../values.ts";
import { namesMercury } from "./printers.ts";

const namesBeneath = (folders: readonly string[], name: string) => folders.map((folder) => `${folder}/${name}`);

interface Searcher extends FileOptions {
  /** Options that make it search whole folders; it always does when there are none. */
  recursive?: string;
  /** Options that make it open hidden files there; it always does when there are none. */
  hidden?: string;
}

const searcher = (row: Searcher): Judge => (call) => {
  call.readOnly = true;
  const options = judgeOptions(call, row);
  const listsNames = call.name === "rg" && options.has("--files") && call.args.includes("--files");
  const hasPattern = listsNames || options.values("-e --regexp -f --file").length > 0;
  const paths = options.operands.slice(hasPattern ? 0 : 1);
  const isRecursive = row.recursive === undefined || options.has(row.recursive);
  const isFilter = paths.length === 0 && call.site.input.from !== "nothing" && !listsNames
    && !options.has(row.recursive ?? "");
  if (isFilter) {
    if (options.hasOnly("-v -E -F -i -e -w -x -z -P")) call.output = call.site.input.text;
    if (!options.has("-v") && options.operands.some(namesMercury)) call.output = UNKNOWN + OWN_PROCESS;
    return;
  }
  if (!isRecursive && options.has("-l -L -c -q --files-with-matches --count --quiet")) call.scans(paths);
  else call.reads(isRecursive ? orHere(paths) : paths, listsNames ? "names" : isRecursive ? "tree" : "file");
  const { findings } = call.site;
  const isSearched = searchedBy(options, row);
  if (listsNames || options.has("-l --files-with-matches --files-without-match")) {
    call.output = (isRecursive ? namesBeneath(orHere(paths), findings.listed(isSearched)) : paths).join("\n");
  } else if (isRecursive && !options.has("-q --quiet -c --count")) {
    for (const folder of orHere(paths)) findings.printsBeneath(folder, call.site, isSearched);
  }
};

/** Whether a search of whole folders opens a `.env` file. No type of file that rg knows is one, but for `sh`. */
function searchedBy(options: Options, { hidden }: Searcher): (file: string) => boolean {
  const globs = options.values("-g --glob --iglob");
  const included = [...options.values("--include"), ...globs.filter((glob) => !glob.startsWith("!"))];
  const excluded = [...options.values("--exclude"), ...globs.flatMap((glob) => /^!(.*)/.exec(glob)?.[1] ?? [])];
  const types = options.values("-t --type");
  return (file) => {
    const name = lastSegment(file);
    if (excluded.some((glob) => matchesName(glob, name))) return false;
    const isIncluded = (glob: string) => expandBraces(lastSegment(glob)).some((each) => matchesName(each, name));
    if (included.length > 0) return included.some(isIncluded);
    if (types.length > 0) return types.some((type) => isAmong(type, "sh all"));
    return hidden === undefined || options.has(hidden) || !name.startsWith(".");
  };
}

/** Whether `find` can list a file, going by its `-name` tests. Any way round them counts as a yes. */
function foundBy(args: readonly string[]): (file: string) => boolean {
  const isName = (at: number) => /^-i?name$/.test(args[at] ?? "") && !/^(!|-not)$/.test(args[at - 1] ?? "");
  const globs = args.filter((_, at) => isName(at - 1));
  const goesRound = args.some((arg, at) =>
    (/^(-o|-or|,)$/.test(arg) && !(isName(at - 2) && isName(at + 1)))
    || (/^(!|-not)$/.test(arg) && args[at + 1] === "(")
  );
  const matches = (name: string) => globs.some((glob) => isUnknown(glob) || matchesName(glob.toLowerCase(), name));
  return (file) => globs.length === 0 || goesRound || matches(lastSegment(file).toLowerCase());
}

const CONTEXT = "-e --regexp -m --max-count -A -B -C --after-context --before-context --context";

const FIND_TESTS_WITH_VALUE =
  /^-(i?name|i?path|i?wholename|i?regex|i?lname|x?type|m..depth|size|perm|user|group|[acm](time|min)|printf|newer\w*)$/;

function find(call: Call): void {
  const args = [...call.args];
  while (/^-([HLPEXdsx]+|O\d)$/.test(args[0] ?? "")) args.shift();
  const firstTest = args.findIndex((arg) => /^(-.|[(!]$)/.test(arg));
  const folders = orHere(args.splice(0, firstTest < 0 ? args.length : firstTest));
  const found = args.includes("-files0-from")
    ? [UNKNOWN]
    : namesBeneath(folders, call.site.findings.listed(foundBy([...args])));
  call.readOnly = !found.includes(UNKNOWN);
  call.reads(folders, "names");
  call.output = found.join("\n");
  // With no test to pick among them, every entry goes.
  if (/^(-xdev |-depth |-mindepth 1 |-type f )*-delete$/.test(args.join(" "))) {
    call.writes(folders.flatMap((folder) => [`${folder}/*`, `${folder}/.git`]), "delete", true);
  }
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    if (/^-(f?printf|ls|exec|ok)/.test(arg)) call.output = UNKNOWN;
    if (FIND_TESTS_WITH_VALUE.test(arg)) args.shift();
    else if (arg === "-delete") call.writes(found, "delete");
    else if (/^-(fprint[0f]?|fls)$/.test(arg)) call.writes(args.splice(0, 1));
    else if (isAmong(arg, "-exec -execdir -ok -okdir")) {
      const end = args.findIndex((word, at) => word === ";" || (word === "+" && args[at - 1] === "{}"));
      const command = args.splice(0, end < 0 ? args.length : end);
      runOnEach(call, command, found, /\{\}/g, arg.endsWith("dir") ? folders : undefined);
    } else if (isUnknown(arg)) call.readOnly = false;
  }
}

/** Judges a command that is run on each path found, perhaps in the folder that holds it. */
function runOnEach(call: Call, command: string[], found: string[], slot: RegExp, within?: readonly string[]): void {
  for (const [index, path] of found.entries()) {
    const argv = command.map((word) => word.replace(slot, () => (within ? call.resolve(path) : path)));
    const changes = within ? { folder: call.resolve(within[index] ?? UNKNOWN) } : {};
    if (!call.runs(argv, changes).readOnly) call.readOnly = false;
  }
}

function fd(call: Call): void {
  const start = call.args.findIndex((arg) => /^(-[a-zA-Z]*[xX]|--exec(-batch)?)$/.test(arg));
  const own = start < 0 ? call.args : call.args.slice(0, start);
  const options = new Options(own, {
    valued: "-e -t -d -E -S -c -j --extension --type --max-depth --exclude --size --search-path --base-directory",
  });
  call.enter(options.value("--base-directory"));
  const folders = orHere([...options.operands.slice(1), ...options.values("--search-path")]);
  call.readOnly = !own.some(isUnknown) && !options.has("-x -X --exec --exec-batch");
  call.reads(folders, "names");
  const extensions = options.values("-e --extension");
  const found = namesBeneath(
    folders,
    call.site.findings.listed((file) =>
      (options.has("-H -u --hidden --unrestricted") || !lastSegment(file).startsWith("."))
      && (extensions.length === 0 || extensions.some((extension) => file.endsWith(extension)))
    ),
  );
  if (start < 0) return void (call.output = found.join("\n"));
  const command = call.args.slice(start + 1).filter((word) => word !== ";");
  const slot = /\{[./]*\}/g;
  runOnEach(call, command.some((word) => word.match(slot)) ? command : [...command, "{}"], found, slot);
}

export const FINDERS: Table = {
  "grep egrep fgrep ggrep zgrep": searcher({
    valued: `${CONTEXT} -d -D --include --exclude --exclude-dir --label --directories`,
    reads: "-f --file --exclude-from",
    recursive: "-r -R -d --recursive --dereference-recursive --directories",
  }),
  "rg": searcher({
    valued: `${CONTEXT} -g -t -T -r -j -M -E -d --glob --iglob --type --type-not --type-add --replace --max-depth `
      + "--max-columns --max-filesize --sort --sortr --color --colors --encoding --threads --pre-glob",
    reads: "-f --file --ignore-file",
    runs: "--pre --hostname-bin",
    hidden: "-. --hidden -u --unrestricted",
  }),
  "ag ack": searcher({
    valued: `${CONTEXT} -G --ignore --ignore-dir --depth`,
    runs: "--pager",
    hidden: "--hidden -u --unrestricted",
    acts: "--output --ackrc",
  }),
  "find gfind": find,
  "fd fdfind": fd,
};
