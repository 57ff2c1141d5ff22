// What the live tests install is kept outside the repository, so that only their first run is slow.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { DOWNLOAD_PATIENCE_MS, withLock } from "../../../lib/workspace/lock.ts";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "mercury-live");

export const run = promisify(execFile);

/** The cache's folder of this name, or at this path. `fill` is given it empty the first time, and again after an attempt that failed. */
export function cached(name, fill) {
  const folder = resolve(CACHE, name);
  const marker = `${folder}.ready`;
  return withLock(`${folder}.lock`, async () => {
    if (existsSync(marker) && existsSync(folder)) return folder;
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await fill(folder);
    writeFileSync(marker, "");
    return folder;
  }, DOWNLOAD_PATIENCE_MS);
}

/** Installs a conda-forge package with micromamba, and returns the folder of its programs. */
export async function condaPrograms(name, spec = name) {
  const install = (folder) =>
    run("micromamba", ["create", "-y", "-q", "-p", join(folder, "env"), "-c", "conda-forge", spec]).catch((error) => {
      throw error.code === "ENOENT" ? new Error(`The live tests need micromamba on PATH to install ${name}`) : error;
    });
  return join(await cached(name, install), "env", "bin");
}
