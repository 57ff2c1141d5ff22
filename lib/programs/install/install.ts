import { cpSync, existsSync, lstatSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { VERSION } from "../../protocol/version.ts";
import { unpackedRipgreps } from "../../tools/search/unpack-ripgrep.ts";
import { findProgram } from "../../workspace/find-program.ts";
import type { Place } from "../../workspace/place.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import { admit } from "./admit.ts";
import { binFolder, LAUNCHER_MARK, launchersFor } from "./launchers.ts";
import { type Finding, readManifest } from "./manifest.ts";
import { targetOf } from "./names.ts";
import { type Channel, type Origin, originOf } from "./origin.ts";
import { runPowerShell } from "./powershell.ts";
import { pathFolders } from "./provenance.ts";
import { addToPath, removeFromPath } from "./user-path.ts";
import { defaultVersionsPath, type Pruning, removeTree, sweep, VersionsFolder } from "./versions-folder.ts";

interface InstallOptions {
  dryRun: boolean;
  force: boolean;
  allowUnsigned: boolean;
}

/** What was done, or in a dry run what would be. */
interface Changes extends Pruning {
  dryRun: boolean;
  versionsFolder: string;
  launchers: string[];
  /** The start-up files that were edited. */
  pathEdits: string[];
  warnings: string[];
}

export interface Installation extends Changes {
  status: "installed";
  version: string;
  signature: Finding["verdict"];
  /** Where other programs' commands were moved to. */
  backups: string[];
  /** Whether the launcher's folder is on PATH. */
  onPath: "now" | "in-new-terminals" | "no";
}

export interface Removal extends Changes {
  status: "uninstalled";
  /** The copies of ripgrep that Mercury had unpacked. */
  unpacked: string[];
}

const NOT_AN_ARCHIVE: Partial<Record<Channel, string>> = {
  source: "this is a build tree; run npm run release, unpack an archive, and run the mercury in that",
  npm: "npm has installed this copy; keep it current with mercury update",
  homebrew: "Homebrew has installed this copy; keep it current with mercury update",
};

const MAX_LAUNCHER_BYTES = 64 * 1024;

const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

function isOurLauncher(path: string): boolean {
  const stats = statsOf(path);
  return !!stats?.isFile() && stats.size < MAX_LAUNCHER_BYTES && readFileSync(path, "utf8").includes(LAUNCHER_MARK);
}

/** An earlier backup is never overwritten. */
const backupPathOf = (path: string): string => (statsOf(`${path}.bak`) ? backupPathOf(`${path}.bak`) : `${path}.bak`);

function versionsFolderOf(place: Place): VersionsFolder {
  const { channel, folder } = originOf();
  return new VersionsFolder(channel === "managed" ? dirname(folder) : defaultVersionsPath(place), place);
}

/** Installs the unpacked release that is running. From an installed copy, it mends the launcher and PATH. */
export async function install(place: Place, { dryRun, force, allowUnsigned }: InstallOptions): Promise<Installation> {
  const { channel, folder } = originOf();
  if (NOT_AN_ARCHIVE[channel]) throw new MercuryError(`Cannot install from "${folder}": ${NOT_AN_ARCHIVE[channel]}`);
  // A build for the wrong C library could not have started.
  const target = targetOf(place.platform, process.arch)
    + (readManifest(folder)?.target.endsWith("-musl") ? "-musl" : "");
  const { verdict } = await admit(folder, { version: VERSION, target, allowUnsigned });

  const versions = versionsFolderOf(place);
  const launchers = launchersFor(place, versions.path);
  const foreign = launchers.map(({ path }) => path).filter((path) => statsOf(path) && !isOurLauncher(path));
  if (foreign.length > 0 && !force) {
    throw new MercuryError(`Cannot install: "${foreign[0]}" is another program; pass --force to keep it as a .bak`);
  }
  const backups = foreign.map(backupPathOf);

  const pruning = dryRun ? { removed: [], spared: [] } : await versions.exclusively(async () => {
    const copy = join(versions.scratch, "payload");
    cpSync(folder, copy, { recursive: true });
    await versions.adopt(copy, VERSION);
    foreign.forEach((path, index) => renameSync(path, backups[index]!));
    for (const { path, content } of launchers) writeFileSafely(path, content, { mode: 0o755 });
    return await versions.prune();
  });

  const warnings = await obstacles(place);
  let onPath: Installation["onPath"] = pathFolders(place).includes(binFolder(place)) ? "now" : "in-new-terminals";
  const pathEdits = await addToPath(place, dryRun).catch((error) => {
    onPath = "no";
    warnings.push(`${messageOf(error)}; add "${binFolder(place)}" to PATH yourself`);
    return [];
  });
  const paths = { versionsFolder: versions.path, launchers: launchers.map(({ path }) => path), backups, pathEdits };
  return { status: "installed", dryRun, version: VERSION, signature: verdict, ...paths, onPath, ...pruning, warnings };
}

/** What would keep `mercury` from starting the copy that was installed. */
async function obstacles(place: Place): Promise<string[]> {
  const warnings = [];
  const folders = pathFolders(place);
  const other = findProgram("mercury", place);
  if (other && folders.indexOf(dirname(other)) < folders.indexOf(binFolder(place))) {
    warnings.push(`"${other}" comes earlier on PATH; remove it, or put "${binFolder(place)}" first`);
  }
  const policy = place.platform === "win32" ? await runPowerShell("Get-ExecutionPolicy", place).catch(messageOf) : "";
  if (policy === "Restricted" || policy === "AllSigned") {
    const remedy = "type mercury.cmd, or run Set-ExecutionPolicy -Scope CurrentUser RemoteSigned";
    warnings.push(`PowerShell's policy is ${policy}, so it will refuse mercury.ps1; ${remedy}`);
  }
  return warnings;
}

/** How to remove a copy that a package manager owns. */
export function otherRemoval({ channel, folder }: Origin): string[] {
  if (channel === "homebrew") return ["Homebrew installed this copy; remove it with brew uninstall mercury"];
  const name = /\/node_modules\/((?:@[^/]+\/)?[^/.][^/]*)/.exec(folder.replaceAll("\\", "/"))?.[1];
  return name ? [`This copy is the npm package ${name}; remove a global one with npm uninstall -g ${name}`] : [];
}

/** Removes what `install` made. Settings, keys and sessions stay. */
export async function uninstall(place: Place, dryRun: boolean): Promise<Removal> {
  const origin = originOf();
  const versions = versionsFolderOf(place);
  const launchers = launchersFor(place, versions.path).map(({ path }) => path).filter(isOurLauncher);
  const unpacked = unpackedRipgreps(place);
  let pruning: Pruning = { removed: versions.installed, spared: [] };
  if (!dryRun) {
    for (const path of launchers) {
      if (statsOf(`${path}.bak`)) renameSync(`${path}.bak`, path);
      else removeTree(path);
    }
    if (pruning.removed.length > 0) pruning = await versions.exclusively(() => Promise.resolve(versions.clear()));
    unpacked.forEach(sweep);
  }
  const spared = pruning.spared.map((version) => join(versions.path, version));
  const left = dryRun ? [] : [...spared, versions.scratchRoot, ...unpacked].filter((path) => existsSync(path));
  const warnings = [...left.map((path) => `Delete "${path}" once Mercury has exited`), ...otherRemoval(origin)];
  const pathEdits = await removeFromPath(place, dryRun).catch((error) => {
    warnings.push(`${messageOf(error)}; take "${binFolder(place)}" off PATH yourself`);
    return [];
  });
  const paths = { launchers, pathEdits, unpacked: unpacked.filter((path) => !left.includes(path)) };
  return { status: "uninstalled", dryRun, versionsFolder: versions.path, ...paths, ...pruning, warnings };
}
