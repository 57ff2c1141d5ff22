import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { isFile } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";
import { checkoutsOf } from "../paths/open-territory.ts";
import { hookFolders, repositoriesAround } from "../shell/repository.ts";

export interface GitPaths {
  /** The folders that git writes as it works. */
  folders: string[];
  /** The files through which it can be made to run a program: settings, and those that say where settings are. */
  settings: string[];
  hooks: string[];
}

/** Where git keeps a checkout and its submodules. For a folder with no repository yet, where it would. */
export function gitPathsOf(root: string, place: Place): GitPaths {
  const marker = join(root, ".git");
  const [nearest] = repositoriesAround(root, place);
  const repository = nearest?.top === root ? nearest : { top: root, own: marker, common: marker };
  const { own, common } = repository;
  // Anyone can ship a `.git` file, so it opens only what git itself makes for a submodule or a worktree.
  const isOwn = own === marker || (/\/(\.git\/modules|worktrees)\/./.test(own) && isFile(join(common, "HEAD")));
  const submodules = modulesBeneath(join(common, "modules"));
  const pointers = [...isFile(marker) ? [marker] : [], join(own, "commondir"), join(own, "config.worktree")];
  return {
    folders: isOwn ? [common, ...submodules] : [],
    settings: [...[common, ...submodules].map((folder) => join(folder, "config")), ...pointers],
    hooks: [...hookFolders(repository), ...submodules.map((folder) => join(folder, "hooks"))]
      .filter((folder) => dirname(folder) !== folder && folder !== root),
  };
}

function modulesBeneath(folder: string): string[] {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name))
    .flatMap((path) =>
      isFile(join(path, "HEAD")) ? [path, ...modulesBeneath(join(path, "modules"))] : modulesBeneath(path)
    );
}

/** A disk hands out the number of a replaced file again. */
function identityOf(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.birthtimeNs}`;
}

/**
 * Gives a test of whether git has replaced its settings since now. A mount holds one file, and not the one that takes
 * its name. Seatbelt goes by the name.
 */
export function watchMounts(place: Place): () => boolean {
  if (place.platform === "darwin") return () => false;
  const held = checkoutsOf(place).flatMap((root) => gitPathsOf(root, place).settings)
    .map((file) => ({ file, identity: identityOf(file) })).filter(({ identity }) => identity);
  return () => held.some(({ file, identity }) => identityOf(file) !== identity);
}
