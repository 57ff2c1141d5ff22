// Only what exists can be mounted read-only, and a mount would keep a build from clearing away its own clones. So the
// repositories that no mount holds are looked at before and after a call, and what it gave them to run is switched off.
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { isFile } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import { PROGRAM_KEYS } from "../shell/repository.ts";
import { gitPathsOf } from "./git-paths.ts";
import { isIn } from "./plan.ts";

/** The search runs twice for each confined call, so it is short. Mercury's own git is confined wherever it is. */
const MAX_DEPTH = 3;
const MAX_FOLDERS = 200;
const MAX_ENTRIES = 1000;
const ENTRIES_PER_LISTING = 10;
const NOT_SEARCHED = /^(\..*|node_modules|venv|target|__pycache__)$/;

/** A disk stamps files by a coarser clock. */
const CLOCK_SLACK_MS = 50;
const MAX_ROUNDS = 20;

const SWITCHED_OFF = ".unapproved";
const SECTION = /^\s*(\[("(\\.|[^"\\])*"|[^\]"])*\]\s*)+/;
const PROGRAM_SECTION = /\[(alias|pager|hook)\b/i;
const PROGRAM_LINE = new RegExp(
  `(^|\\])\\s*((${PROGRAM_KEYS}|hookspath)\\s*=(?!\\s*(true|false)\\s*$)|update\\s*=.*[!\\\\])`,
  "i",
);

/** A hook, or a line of settings, through which git would run a program. */
interface Lever {
  file: string;
  /** The same wherever its repository is moved. */
  identity: string;
  line?: number;
}

interface Watch {
  folders: string[];
  /** Files, and whole folders, that are left as they are. */
  exempt: string[];
  /** When confined code first ran. An older file is not its work, though a search may be the first to come upon it. */
  since: number;
  place: Place;
}

/**
 * Notes what the repositories in these folders would run. The function that it gives switches off whatever has been
 * added since, and lists the files that it changed.
 */
export function watchRepositories({ folders, exempt, since, place }: Watch): () => string[] {
  const real = (paths: string[]) => [...new Set(paths.map((path) => realPath(path, place.platform)))];
  const [tops, spared] = [real(folders), real(exempt)];
  const levers = () =>
    checkoutsBeneath(tops).filter((checkout) => !spared.includes(join(checkout, ".git")))
      .flatMap((checkout) => leversOf(checkout, place));
  const known = new Set(levers().map(({ identity }) => identity));
  // A link must not lead Mercury to change what the confined code could not.
  const isPlanted = ({ file, identity }: Lever) =>
    !known.has(identity) && isInAny(file, tops) && !isInAny(file, spared)
    && attempt(() => lstatSync(file).ctimeMs > since - CLOCK_SLACK_MS);
  return () => {
    const changed = new Set<string>();
    // A line that is switched off may have opened a section, and the lines after it then mean something else.
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const planted = levers().filter(isPlanted);
      const files = [...new Set(planted.map(({ file }) => file))];
      const done = files.filter((file) => attempt(() => switchOff(file, planted)));
      if (done.length === 0) break;
      for (const file of done) changed.add(file);
    }
    return [...changed];
  };
}

const isInAny = (file: string, paths: string[]) => paths.some((path) => isIn(file, path));

/** The nearest first, until the search has had its share of time. */
function checkoutsBeneath(tops: string[]): string[] {
  const queue = tops.map((folder) => ({ folder, depth: 0 }));
  let entriesLeft = MAX_ENTRIES;
  for (const { folder, depth } of queue) {
    if (depth === MAX_DEPTH || entriesLeft <= 0 || queue.length >= MAX_FOLDERS) break;
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    entriesLeft -= entries.length + ENTRIES_PER_LISTING;
    const inner = entries.filter((entry) => entry.isDirectory() && !NOT_SEARCHED.test(entry.name));
    for (const { name } of inner.slice(0, MAX_FOLDERS)) queue.push({ folder: join(folder, name), depth: depth + 1 });
  }
  return queue.map(({ folder }) => folder).filter((folder) => existsSync(`${folder}/.git`));
}

function leversOf(checkout: string, place: Place): Lever[] {
  const real = (path: string) => realPath(path, place.platform);
  const { settings } = gitPathsOf(checkout, place);
  const configs = settings.filter((file) => basename(file).startsWith("config"));
  // A folder that `core.hooksPath` names is part of the working tree, and that setting is the lever.
  const hookFolders = new Set(configs.map((file) => real(join(dirname(file), "hooks"))));
  return [...configs.filter(isFile).map(real).flatMap(linesIn), ...[...hookFolders].flatMap(hooksIn)];
}

function hooksIn(folder: string): Lever[] {
  const contentOf = (file: string) =>
    lstatSync(file).isSymbolicLink() ? readlinkSync(file) : isFile(file) && readFileSync(file, "latin1");
  // No hook's name holds a dot.
  return (attempt(() => readdirSync(folder)) ?? []).filter((name) => !name.includes("."))
    .map((name) => join(folder, name))
    .map((file) => ({ file, identity: `${basename(file)}\n${attempt(() => contentOf(file))}` }));
}

const linesOf = (file: string) => readFileSync(file, "latin1").split("\n");

function linesIn(file: string): Lever[] {
  let section = "";
  return (attempt(() => linesOf(file)) ?? []).flatMap((text, line) => {
    if (/^\s*[#;]/.test(text)) return [];
    section = SECTION.exec(text)?.[0] ?? section;
    const isLever = PROGRAM_LINE.test(text) || (PROGRAM_SECTION.test(section) && text.includes("="));
    return isLever ? [{ file, identity: `${section.trim()}\n${text.trim()}`, line }] : [];
  });
}

/** Nothing is deleted: a hook is renamed, and a line becomes a comment. */
function switchOff(file: string, levers: Lever[]): true {
  const lines = levers.filter((lever) => lever.file === file).map(({ line }) => line);
  if (lines.includes(undefined)) renameSync(file, file + SWITCHED_OFF);
  else {
    const text = linesOf(file).map((text, line) => (lines.includes(line) ? `# unapproved: ${text.trim()}` : text));
    writeFileSync(file, text.join("\n"), "latin1");
  }
  return true;
}
