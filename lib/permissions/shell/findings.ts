import { pathsOf, type Place } from "../../workspace/place.ts";
import type { Effect, Hazard, ReadEffect, WriteEffect } from "../effects.ts";
import { once } from "../once.ts";
import { climbThroughLinks } from "./disk.ts";
import { envFilesBeneath } from "./env-files.ts";
import { isUnknown, listMark, shown, SOME_NAME, UNKNOWN } from "./values.ts";

/** Where a command runs, and the piece of the line that it came from. */
export interface Origin {
  part: string;
  folder: string;
  /** Whether it runs on another machine, whose paths are not ours. */
  remote?: boolean;
}

const SENTENCES: Record<Hazard, (subject: string) => string> = {
  privilege: (subject) => `${subject} is privilege escalation.`,
  git: (subject) => `${subject} is git that publishes or rewrites history.`,
  publish: (subject) => `${subject} is publishing or deploying.`,
  outside: (subject) => `${subject}, so this may delete or overwrite a path outside the project.`,
};

/** Names that stand for a stream and hold nothing. */
export const STREAM = /^\/dev\/(null|zero|u?random|std(in|out|err)|tty|fd\/\d+|(tcp|udp)\/[^/]+\/[^/]+)$/;

const MAX_LINKS = 32;
/** A path with `..` in it, and short enough for the system to follow. */
const CLIMBS = /^(?=[^]{0,4096}$)(.*\/)?\.\.(\/|$)/;

/** A piece of a command, short enough to stand in a sentence. */
export function quoted(text: string): string {
  const line = shown(text.slice(0, 200)).replace(/\s+/g, " ");
  return `\`${line.length > 60 ? `${line.slice(0, 60)}…` : line}\``;
}

/** Collects the effects of one line, each once, with its paths made absolute. */
export class Findings {
  readonly effects: Effect[] = [];
  readonly #seen = new Map<string | undefined, Set<string>>();
  readonly #links = new Map<string, string>();
  readonly #texts = new Map<string, string>();
  /** For each list of files that a command prints: whether it can hold a given one. */
  readonly #lists: ((path: string) => boolean)[] = [];

  constructor(readonly place: Place) {}

  add(effect: Effect): void {
    const key = JSON.stringify({ ...effect, part: undefined }, (_, value) => typeof value === "function" || value);
    const seen = this.#seen.get(effect.part) ?? new Set();
    if (seen.has(key)) return;
    this.#seen.set(effect.part, seen.add(key));
    this.effects.push(effect);
  }

  /** The subject is a clause for `outside`, and otherwise a noun. No command rule answers a hazard with no part. */
  hazard(hazard: Hazard, subject: string, part?: string): void {
    this.add({ kind: "hazard", hazard, reason: SENTENCES[hazard](subject), ...(part !== undefined && { part }) });
  }

  /** `what` is such as "What this runs". */
  unknown(what: string, part?: string): void {
    const reason = SENTENCES.outside(`${what} cannot be known`);
    this.add({ kind: "hazard", hazard: "outside", reason, unknown: true, ...(part !== undefined && { part }) });
  }

  /** The absolute form of a path, or `UNKNOWN`. */
  resolve(path: string, folder: string): string {
    const { platform } = this.place;
    const { isAbsolute, resolve } = pathsOf(platform);
    if (isUnknown(path)) return UNKNOWN;
    const native = platform === "win32" ? this.#fromGitBash(path) : path;
    if (isUnknown(native)) return UNKNOWN;
    if (isUnknown(folder) && !isAbsolute(native)) return UNKNOWN;
    const absolute = resolve(isUnknown(folder) ? this.place.cwd : folder, native);
    // These lead somewhere else for the shell than they would for whoever follows them later.
    return /^\/(proc\/[^/]+\/(cwd|root|fd)|dev\/fd\/\d+\/)/.test(absolute) ? UNKNOWN : absolute;
  }

  read(path: string, reach: ReadEffect["reach"], { part, folder, remote }: Origin): void {
    if (remote || path === "" || STREAM.test(path)) return;
    for (const target of this.#targets(path, folder)) {
      if (isUnknown(target)) this.add({ kind: "unknown-read", part, ...reach !== "names" && { ofContent: true } });
      else if (reach === "file" && target.includes(SOME_NAME)) this.#readListed(target, part);
      else this.add(readOf(target, reach, part));
    }
  }

  /** Reports that a command prints lines from all over a folder, of the files that pass a test. */
  printsBeneath(path: string, { part, folder, remote }: Origin, test: (file: string) => boolean = () => true): void {
    const target = this.resolve(path, folder);
    if (remote || path === "-" || STREAM.test(path) || isUnknown(target)) return;
    const top = shown(target);
    const envFiles = once(() => envFilesBeneath(top, this.place.platform)?.filter(test));
    this.add({ ...readOf(top, "names", part), envFiles });
  }

  /** What stands for a name in a list of files, of which each passes a test. */
  listed(test: (file: string) => boolean): string {
    return SOME_NAME + listMark(this.#lists.push(test) - 1);
  }

  #readListed(target: string, part: string): void {
    this.add(readOf(target, "tree", part));
    const { basename, dirname } = pathsOf(this.place.platform);
    const name = basename(target);
    const test = this.#lists.find((_, index) => name === SOME_NAME + listMark(index));
    if (test || name === SOME_NAME) this.printsBeneath(dirname(target), { part, folder: this.place.cwd }, test);
  }

  write(path: string, how: WriteEffect["how"], recursive: boolean, { part, folder, remote }: Origin): void {
    if (path === "" || (STREAM.test(path) && how !== "delete")) return;
    if (remote) {
      const isTemporary = this.resolve(path, folder).startsWith("/tmp/");
      if (how !== "add" && !isTemporary) this.hazard("outside", `${quoted(part)} writes on another machine`, part);
      return;
    }
    for (const target of this.#targets(path, folder)) {
      if (isUnknown(target)) {
        if (how === "add") this.add({ kind: "unknown-read", part });
        else this.unknown(`What ${quoted(part)} writes to`, part);
        continue;
      }
      // Some entries of a folder are not the whole of it, however deeply each is removed.
      const isWhole = recursive && !target.includes(SOME_NAME);
      const isScattered = how === "delete" && shown(target).endsWith("/*") && target.includes(SOME_NAME);
      const extent = { ...(isWhole && { recursive: true }), ...(isScattered && { scattered: true }) };
      this.add({ kind: "write", path: shown(target), how, ...extent, part });
    }
  }

  /** Notes a link that the line makes: it is not on disk yet, so nobody else can follow it. */
  link(path: string, target: string): void {
    if (this.#links.size < MAX_LINKS) this.#links.set(path, target);
    else this.hazard("outside", "The line makes more links than can be followed");
  }

  /** Notes text that the line puts in a file, in case it goes on to run that file. */
  noteText(path: string, text: string): void {
    if (!isUnknown(path) && text !== UNKNOWN) this.#texts.set(path, `${this.#texts.get(path) ?? ""}${text}\n`);
  }

  textOf(path: string): string | undefined {
    return this.#texts.get(path);
  }

  #targets(path: string, folder: string): string[] {
    const targets = [this.resolve(path, folder)];
    const { platform } = this.place;
    if (platform !== "win32" && CLIMBS.test(path) && !isUnknown(targets[0]!)) {
      targets.push(climbThroughLinks(path, folder, platform));
    }
    // Before bash 5.2, `.*` also matches `..`.
    const climbing = path.replace(/(?<=^|\/)\.(\.?\*+|\?\**)(?=\/.)/g, "..");
    if (climbing !== path) targets.push(this.resolve(climbing, folder));
    const { sep } = pathsOf(platform);
    for (const [link, destination] of [...this.#links].reverse()) {
      const through = targets.findLast((target) => target === link || target.startsWith(link + sep));
      if (through) targets.push(this.resolve(destination + through.slice(link.length), folder));
    }
    return targets;
  }

  #fromGitBash(path: string): string {
    if (/^[a-z]:(?![\\/])/i.test(path)) return UNKNOWN;
    return path
      .replace(/^\/tmp(?=\/|$)/, () => this.place.env.TEMP ?? this.place.env.TMP ?? UNKNOWN)
      .replace(/^(?:\/cygdrive)?\/([a-z])(?:\/|$)/i, (_, drive: string) => `${drive.toUpperCase()}:/`);
  }
}

const readOf = (path: string, reach: ReadEffect["reach"], part: string): ReadEffect => ({
  kind: "read",
  path: shown(path),
  reach,
  part,
});
