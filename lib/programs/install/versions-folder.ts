// Every change here is one rename, ordered so that `current.txt` names a whole payload whenever we may be killed.
import * as fs from "node:fs";
import { join, resolve, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { attempt } from "../../protocol/errors.ts";
import { DOWNLOAD_PATIENCE_MS, withLock } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { renamePatiently } from "../../workspace/rename-patiently.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import { smokeTest } from "./admit.ts";
import { checkPayload, MANIFEST, readManifest } from "./manifest.ts";
import { executableName, isVersion } from "./names.ts";
import { runningPrograms } from "./running-programs.ts";

export const CURRENT = "current.txt";
const PREVIOUS = "previous.txt";

export interface Pruning {
  removed: string[];
  /** Old versions that are still in use. A later update removes them. */
  spared: string[];
}

/** The version that a pointer file names. */
export function readPointer(path: string): string | undefined {
  const text = readText(path)?.trim();
  return text && isVersion(text) ? text : undefined;
}

export const removeTree = (path: string) => fs.rmSync(path, { recursive: true, force: true });

/** Removes what it can. Windows keeps a file that is running or being scanned, and a later sweep takes that. */
export const sweep = (path: string) => void attempt(() => removeTree(path));

export const defaultVersionsPath = ({ cwd, env, configHome }: Place) =>
  resolve(cwd, env.MERCURY_VERSIONS_DIR || join(configHome, "versions"));

/** The folder of installed versions. Change it only inside `exclusively`. */
export class VersionsFolder {
  /** Swept by whoever next holds the lock. */
  readonly scratchRoot: string;
  /** An empty folder for the holder of the lock. */
  scratch = "";
  /** Outlives a killed update, so that the next one resumes. */
  readonly downloads: string;

  constructor(readonly path: string, private readonly place: Place) {
    this.scratchRoot = join(path, ".scratch");
    this.downloads = join(path, ".downloads");
  }

  get current(): string | undefined {
    return readPointer(join(this.path, CURRENT));
  }

  get previous(): string | undefined {
    const version = readPointer(join(this.path, PREVIOUS));
    return version && version !== this.current && this.installed.includes(version) ? version : undefined;
  }

  /** The folder may be one that the user shares with other things, so only payloads count. */
  get installed(): string[] {
    const names = fs.existsSync(this.path) ? fs.readdirSync(this.path) : [];
    return names.filter((name) => isVersion(name) && fs.existsSync(join(this.path, name, MANIFEST))).sort();
  }

  /** Waits for any other install or update, and then does the work. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return withLock(join(this.path, ".update.lock"), async () => {
      sweep(this.scratchRoot);
      fs.mkdirSync(this.scratchRoot, { recursive: true });
      this.scratch = fs.mkdtempSync(join(this.scratchRoot, "work-"));
      try {
        return await work();
      } finally {
        sweep(this.scratchRoot);
      }
    }, DOWNLOAD_PATIENCE_MS);
  }

  /** Tries out an admitted payload that lies in `scratch`, moves it into place and makes it the command. */
  async adopt(payload: string, version: string): Promise<void> {
    flushFiles(payload);
    await this.#smokeTest(payload, version);
    const home = join(this.path, version);
    if (!await isSamePayload(home, payload)) {
      if (fs.existsSync(home)) this.#discard(version);
      renamePatiently(payload, home);
    }
    await this.switchTo(version);
  }

  /** Points the command at an installed version, and back again if that does not start. */
  async switchTo(version: string): Promise<void> {
    const { current, previous } = this;
    if (current === version) return;
    this.#point(PREVIOUS, current);
    this.#point(CURRENT, version);
    try {
      await this.#smokeTest(join(this.path, version), version);
    } catch (error) {
      this.#point(CURRENT, current);
      this.#point(PREVIOUS, previous);
      throw error;
    }
  }

  /** Removes all but the current version, the previous one and those that are running. */
  async prune(): Promise<Pruning> {
    sweep(this.downloads);
    const old = this.installed.filter((version) => version !== this.current && version !== this.previous);
    if (old.length === 0) return { removed: [], spared: [] };
    if (this.place.platform === "win32") return this.#remove(old, (version) => !this.#isLocked(version));
    const running = await runningPrograms(this.place).catch(() => undefined);
    const spellings = [this.path, fs.realpathSync(this.path)];
    const isIdle = (version: string) =>
      spellings.every((path) => running?.includes(join(path, version, sep)) === false);
    return this.#remove(old, isIdle);
  }

  /** Removes every version that the system will let go of. */
  clear(): Pruning {
    sweep(this.downloads);
    for (const pointer of [CURRENT, PREVIOUS]) this.#point(pointer, undefined);
    return this.#remove(this.installed, (version) => this.place.platform !== "win32" || !this.#isLocked(version));
  }

  #remove(versions: string[], mayGo: (version: string) => boolean): Pruning {
    for (const version of versions.filter(mayGo)) attempt(() => this.#discard(version));
    const removed = versions.filter((version) => !fs.existsSync(join(this.path, version)));
    return { removed, spared: versions.filter((version) => !removed.includes(version)) };
  }

  /** Windows lets nobody write to, or delete, an executable that is running. */
  #isLocked(version: string): boolean {
    try {
      fs.closeSync(fs.openSync(join(this.path, version, executableName("win32")), "r+"));
      return false;
    } catch {
      return true;
    }
  }

  #discard(version: string): void {
    renamePatiently(join(this.path, version), join(this.scratch, version));
  }

  #point(pointer: string, version: string | undefined): void {
    if (version) writeFileSafely(join(this.path, pointer), `${version}\n`);
    else removeTree(join(this.path, pointer));
  }

  #smokeTest(payload: string, version: string): Promise<void> {
    return smokeTest([join(payload, executableName(this.place.platform))], version, this.place.env);
  }
}

async function isSamePayload(installed: string, fresh: string): Promise<boolean> {
  if (!isDeepStrictEqual(readManifest(installed), readManifest(fresh))) return false;
  return (await checkPayload(installed)).verdict !== "tampered";
}

/** Without this, a power cut could leave the pointer on disk and the program that it names empty. */
function flushFiles(payload: string): void {
  for (const path of [MANIFEST, ...Object.keys(readManifest(payload)!.files)]) {
    const file = fs.openSync(join(payload, path), "r+");
    fs.fsyncSync(file);
    fs.closeSync(file);
  }
}
