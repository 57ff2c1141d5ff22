// npm leaves no command if it is killed halfway, and checks no signature of ours. So it installs the new version off to
// one side, where we verify it and try it out, and only then do its files take the place of the old ones.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { MercuryError } from "../../../protocol/errors.ts";
import { covers } from "../../../settings/folders.ts";
import { findProgram } from "../../../workspace/find-program.ts";
import { DOWNLOAD_PATIENCE_MS, withLock } from "../../../workspace/lock.ts";
import { pathsOf, type Place, type Platform } from "../../../workspace/place.ts";
import { runProgram } from "../../../workspace/processes.ts";
import { realPath } from "../../../workspace/real-path.ts";
import { renamePatiently } from "../../../workspace/rename-patiently.ts";
import { writeFileSafely } from "../../../workspace/write-file.ts";
import { admit, smokeTest } from "../admit.ts";
import { readManifest } from "../manifest.ts";
import { isNewer, isVersion, NODE_TARGET } from "../names.ts";
import { defaultVersionsPath, readPointer, sweep } from "../versions-folder.ts";
import type { UpdateContext, Updater } from "./updater.ts";

/** The file of the npm package that starts the executable, or else the Node bundle. */
export const NPM_LAUNCHER = "launcher.cjs";

function packageAt(folder: string): { name: string; version: string } {
  return JSON.parse(fs.readFileSync(join(folder, "package.json"), "utf8"));
}

/** Runs npm away from the project, whose `.npmrc` must not choose where Mercury comes from. */
async function npm(words: string[], place: Place, cwd = place.userHome): Promise<string> {
  const found = findProgram("npm", place);
  if (!found) throw new MercuryError("Cannot update: npm installed Mercury, and npm is not on PATH");
  const command = found.endsWith(".cmd") ? ["node", join(dirname(found), "node_modules/npm/bin/npm-cli.js")] : [found];
  const { code, stdout, stderr } = await runProgram([...command, ...words], { cwd, env: place.env });
  if (code !== 0) throw new MercuryError(`Cannot update: npm ${words[0]} exited ${code}\n${stderr.trim()}`);
  return stdout.trim();
}

/** Moves a package's entries over another's. `package.json` goes last, so that a killed update is done again. */
function replaceEntries(root: string, fresh: string, bin: string): void {
  const names = fs.readdirSync(fresh).filter((name) => name !== "package.json");
  const discard = (name: string) => renamePatiently(join(root, name), join(bin, name));
  for (const name of names) {
    // A folder cannot be renamed over. While `node_modules` is away, the launcher falls back on the bundle.
    if (fs.statSync(join(root, name), { throwIfNoEntry: false })?.isDirectory()) discard(name);
    renamePatiently(join(fresh, name), join(root, name));
  }
  fs.readdirSync(root).filter((name) => name !== "package.json" && !names.includes(name)).forEach(discard);
  renamePatiently(join(fresh, "package.json"), join(root, "package.json"));
}

/** Where npm would have put its global packages and our command, if a folder lies under some `--prefix`. */
export function globalLayoutsAround(folder: string, platform: Platform): { modules: string; command: string }[] {
  const { basename, dirname, join } = pathsOf(platform);
  const parent = dirname(folder);
  if (parent === folder) return [];
  const above = globalLayoutsAround(parent, platform);
  if (basename(folder) !== "node_modules") return above;
  if (platform === "win32") return [...above, { modules: folder, command: join(parent, "mercury.cmd") }];
  return basename(parent) === "lib" ? [...above, { modules: folder, command: join(parent, "../bin/mercury") }] : above;
}

/** Updates a global npm installation in place, from the package that it was installed as. */
export function npmUpdater({ place, folder, allowUnsigned }: UpdateContext): Updater {
  const target = readManifest(folder)?.target ?? NODE_TARGET;
  const ownName = packageAt(folder).name;
  const name = target === NODE_TARGET ? ownName : ownName.slice(0, -`-${target}`.length);
  const pointer = join(defaultVersionsPath(place), "previous-npm.txt");

  async function latest(): Promise<string> {
    const version = await npm(["view", `${name}@latest`, "version", "--global", "--json=false"], place);
    if (!isVersion(version)) throw new MercuryError(`Cannot update: npm gives "${version}" as the version of ${name}`);
    return version;
  }

  async function exclusively<T>(work: (root: string, installed: string) => Promise<T>): Promise<T> {
    // npm keeps no record of a `--prefix` that was given once.
    const layout = globalLayoutsAround(folder, place.platform).find(({ command }) => fs.existsSync(command));
    const root = realPath(join(layout?.modules ?? await npm(["root", "--global"], place), name));
    // A platform's package lies inside ours, or beside it when its tarball was installed by name.
    if (!covers(root, folder, place.platform) && dirname(folder) !== dirname(root)) {
      throw new MercuryError(
        `Cannot update "${folder}": it is not npm's global copy; update ${name} where you added it`,
      );
    }
    const lock = join(dirname(root), ".mercury.lock");
    return await withLock(lock, () => work(root, packageAt(root).version), DOWNLOAD_PATIENCE_MS);
  }

  async function move(root: string, from: string, to: string, allowUnsigned: boolean): Promise<void> {
    const scratch = join(dirname(root), ".mercury.scratch");
    sweep(scratch);
    fs.mkdirSync(scratch, { recursive: true });
    // The npm of a killed update may still be at work in a folder of its own.
    const project = fs.mkdtempSync(join(scratch, "update-"));
    try {
      fs.writeFileSync(join(project, "package.json"), "{}");
      const flags = ["--global=false", "--install-strategy=shallow", "--ignore-scripts", "--no-audit", "--no-fund"];
      await npm(["install", `${name}@${to}`, ...flags], place, project);
      const fresh = join(project, "node_modules", name);
      await admit(fresh, { version: to, target: NODE_TARGET, allowUnsigned });
      for (const [payload, target] of executablePackages(fresh, name)) {
        await admit(payload, { version: to, target, allowUnsigned });
      }
      await smokeTest(["node", join(fresh, NPM_LAUNCHER)], to, place.env);
      writeFileSafely(pointer, `${from}\n`);
      replaceEntries(root, fresh, fs.mkdtempSync(join(scratch, "old-")));
    } finally {
      sweep(scratch);
    }
  }

  return {
    previous: () => readPointer(pointer),
    latest,

    update: () =>
      exclusively(async (root, from) => {
        const to = await latest();
        if (!isNewer(to, from)) return { status: "current", from, to: from };
        await move(root, from, to, allowUnsigned);
        return { status: "updated", from, to };
      }),

    rollBack: () =>
      exclusively(async (root, from) => {
        const to = readPointer(pointer);
        if (!to || to === from) {
          throw new MercuryError(
            `Cannot roll back: no previous version is on record; run npm install -g ${name}@<version>`,
          );
        }
        await move(root, from, to, allowUnsigned);
        return { status: "rolled-back", from, to };
      }),
  };
}

/** The folders of the platform packages that npm put inside the package `name`, each with its target. */
function executablePackages(root: string, name: string): [string, string][] {
  const prefix = join(root, "node_modules", `${name}-`);
  const parent = dirname(prefix);
  return (fs.existsSync(parent) ? fs.readdirSync(parent) : [])
    .map((entry) => join(parent, entry))
    .filter((path) => path.startsWith(prefix))
    .map((path) => [path, path.slice(prefix.length)]);
}
