// The files whose content a git query prints. Only git knows them, so it is asked for their names alone.
import { join } from "node:path";
import { once } from "../../once.ts";
import type { Call } from "../call.ts";
import { Options } from "../options.ts";
import { gitList, repositoriesAround } from "../repository.ts";
import { isAmong, isExact, isUnknown, SOME_NAME } from "../values.ts";

const PATCHES = "-p -u -U -L -c --cc --patch --unified --patch-with-stat --patch-with-raw --word-diff --color-words "
  + "--remerge-diff --diff-merges --dd --binary -W --function-context";
const SUMMARIES = "--stat --numstat --shortstat --name-only --name-status --summary --raw --quiet -s --no-patch "
  + "--compact-summary --dirstat";

/** Words that change how a query prints, or make it write or run something. The names are the same without them. */
const PRESENTATION =
  /^(-[pusW]$|-U\d*$|--(patch|unified|no-patch|word-diff|color|output|ext-diff|textconv|format|pretty|oneline|graph|stat|numstat|shortstat|name-|summary|raw|check|quiet|exit-code|relative|show-sig|line-prefix|remerge|submodule|binary|notes|show-notes))/;
const NAMES_ONLY = ["--name-only", "-z", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-relative"];
const OBJECT_ID = /^[\da-f]{4,64}$/;

function printsContent(verb: string, args: readonly string[], options: Options): boolean {
  if (verb === "grep") return !options.has("-l -L -c -q --files-with-matches --name-only --count --quiet");
  if (verb === "status") return options.has("-v --verbose");
  if (verb === "cat-file") return !options.has("-t -s -e") && !args.some((arg) => arg.startsWith("--batch-check"));
  if (isAmong(verb, "diff show")) return options.has(PATCHES) || !options.has(SUMMARIES);
  if (isAmong(verb, "range-diff archive format-patch fast-export")) return true;
  return isAmong(verb, "log whatchanged reflog stash diff-tree diff-files diff-index") && options.has(PATCHES);
}

/** Reports that a git command prints files which it does not name. */
export function judgeGitContent(call: Call, verb: string, args: readonly string[]): void {
  const options = new Options(args, { valued: "-S -G -L -e -f -n --grep --author --since --until" });
  const { findings, folder, part, remote } = call.site;
  if (remote || !printsContent(verb, args, options) || (verb === "diff" && options.has("--no-index"))) return;
  if (!isExact(folder)) return call.reads([folder], "tree");
  const top = repositoriesAround(folder, findings.place)[0]?.top ?? folder;
  const hasMoved = findings.effects.some((effect) =>
    effect.kind === "command" && !effect.readOnly && /^git\b/.test(effect.text)
    && !/^git (add|fetch)\b/.test(effect.text)
  );
  const mayBeStaged = findings.effects.some((effect) => effect.kind === "command" && !effect.readOnly);
  const isPlain = !args.some((arg) => isUnknown(arg) || arg.includes(SOME_NAME)) && !call.site.facts.runsFolderCode;
  const list = (...words: string[]) => gitList(folder, words, findings.place);

  function names(): string[] | undefined {
    const queries = (isPlain && sameQuery(verb, args, options)) || [HISTORY];
    // What the line has done by then may have changed what is shown.
    if (queries[0] === HISTORY || hasMoved) queries.push(TRACKED);
    if (mayBeStaged && isPlain && !args.includes("--")) {
      queries.push(["status", "--porcelain", "-z", "-uall", "--no-renames"]);
    }
    const lists = queries.map((query) => list(...query)?.map((name) => (query[0] === "status" ? name.slice(3) : name)));
    const blobs = isPlain && isAmong(verb, "show cat-file diff") ? blobNames(options.operands, list) : [];
    const all = [...lists, blobs];
    if (!all.every((found) => found !== undefined)) return undefined;
    // `git grep` puts the revision before the name.
    const paths = all.flat().map((name) => name.replace(/^\n+/, ""));
    return [...new Set(verb === "grep" ? paths.flatMap((name) => [name, name.replace(/^[^:]*:/, "")]) : paths)];
  }
  const prints = once(() => names()?.map((name) => join(top, name)));
  findings.add({ kind: "read", path: folder, reach: "names", prints, part });
}

const HISTORY = ["log", "--all", "--reflog", "--format=", ...NAMES_ONLY];
const TRACKED = ["ls-files", "-z", "--full-name", ":/"];

/** The queries for the names of just the files that this one prints. Nothing, when there are none so exact. */
function sameQuery(verb: string, args: readonly string[], options: Options): string[][] | undefined {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const [own, paths] = [args.slice(0, end), args.slice(end)];
  if (verb === "grep") {
    return options.has("-O --open-files-in-pager --textconv")
      ? undefined
      : [["grep", "-l", "-z", "--full-name", "--no-color", ...args]];
  }
  // A blob has no name to list: one that is given by its path is read as that path, and any other by `blobNames`.
  const words = [...own.filter((arg) => !PRESENTATION.test(arg) && !/^[^-]*:/.test(arg)), ...paths];
  if (verb === "status") return [["diff", "HEAD", ...NAMES_ONLY]];
  if (verb === "cat-file") return options.has("--batch --batch-command") ? undefined : [];
  if (verb === "show" && options.operands.length > 0 && options.operands.every((operand) => operand.includes(":"))) {
    return [];
  }
  if (options.has("--stdin")) return undefined;
  if (options.has("-L")) return [];
  if (verb === "stash") return words[0] === "show" ? [["stash", "show", ...NAMES_ONLY, ...words.slice(1)]] : undefined;
  if (isAmong(verb, "show log")) return [[verb, "--format=", ...NAMES_ONLY, ...words]];
  return verb.startsWith("diff") ? [[verb, "-r", ...NAMES_ONLY, ...words]] : undefined;
}

/** The paths that files have had, which are named here by their object ids. */
function blobNames(operands: readonly string[], list: (...words: string[]) => string[] | undefined) {
  const ids = operands.filter((id) => OBJECT_ID.test(id) && list("cat-file", "-t", id)?.[0] === "blob\n");
  if (ids.length === 0) return [];
  const staged = list("ls-files", "--stage", "-z", "--full-name", ":/")
    ?.filter((entry) => ids.some((id) => entry.startsWith(id, 7))).map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const committed = list(...HISTORY, ...ids.map((id) => `--find-object=${id}`));
  return staged && committed && [...staged, ...committed];
}
