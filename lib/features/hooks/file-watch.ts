// Finds changes for the `file.changed` event. It polls, because a file may not exist yet or be replaced by a rename.
import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { statsOf } from "../../workspace/path-kind.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Hook } from "./list-hooks.ts";
import { namesIn } from "./matcher.ts";

const POLL_MS = 500;

/** A stamp for a file, or for each file directly in a folder. */
function stampsOf(path: string, enter = true): [string, string][] {
  const stats = statsOf(path);
  if (!stats) return [];
  if (!stats.isDirectory()) return [[path, `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`]];
  return (enter && attempt(() => readdirSync(path)) || []).flatMap((name) => stampsOf(join(path, name), false));
}

export class FileWatch {
  /** What hooks have asked for in their answers. */
  readonly #asked = new Set<string>();
  readonly #watched = new Set<string>();
  readonly #stamps = new Map<string, string>();
  #timer: ReturnType<typeof setInterval> | undefined;
  #checking: Promise<void> | undefined;
  #isClosed = false;

  constructor(private readonly dispatcher: Dispatcher, private readonly hooks: () => Hook[]) {}

  /** Starts to watch these paths, and any that the hooks' own entries name. */
  add(paths: string[] = []): void {
    for (const path of paths) this.#asked.add(resolve(this.dispatcher.agent.place.cwd, path));
    for (const path of [...this.#asked, ...this.hooks().flatMap((hook) => this.#pathsOf(hook))]) {
      if (this.#watched.has(path)) continue;
      this.#watched.add(path);
      for (const [file, stamp] of stampsOf(path)) this.#stamps.set(file, stamp);
    }
    if (this.#watched.size > 0 && !this.#isClosed) {
      this.#timer ??= setInterval(() => Promise.allSettled([this.#check()]), POLL_MS);
    }
  }

  /** Resolves once the hooks have run for every change made so far. */
  async catchUp(): Promise<void> {
    this.add();
    await this.#checking;
    await this.#check();
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
  }

  #check(): Promise<void> {
    return this.#checking ??= this.#report().finally(() => (this.#checking = undefined));
  }

  async #report(): Promise<void> {
    const now = new Map([...this.#watched].flatMap((path) => stampsOf(path)));
    const paths = [...new Set([...now.keys(), ...this.#stamps.keys()])];
    for (const path of paths.filter((path) => now.get(path) !== this.#stamps.get(path))) {
      const ifPresent = this.#stamps.has(path) ? "changed" : "added";
      const fields = { path, change: now.has(path) ? ifPresent : "removed" };
      const only = (hook: Hook) =>
        !hook.entry.watch
        || [...this.#asked, ...this.#pathsOf(hook)].some((each) => each === path || each === dirname(path));
      const { watch } = await this.dispatcher.fire("file.changed", fields, { only });
      // Stamped afterwards, or a hook that rewrites the file would set itself off for ever.
      const [, stamp] = stampsOf(path, false)[0] ?? [];
      if (stamp) this.#stamps.set(path, stamp);
      else this.#stamps.delete(path);
      this.add(watch);
    }
  }

  #pathsOf({ event, entry }: Hook): string[] {
    const paths = entry.watch ?? (event === "file.changed" && namesIn(entry.match) || []);
    return paths.map((path) => resolve(this.dispatcher.agent.place.cwd, path));
  }
}
