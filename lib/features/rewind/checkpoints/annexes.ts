// The folders beyond the project that a program in it reaches as readily as the project's own, and that are watched
// as it is: those that the user added, and those that its links lead to.
import { relative } from "node:path";
import { attempt } from "../../../protocol/errors.ts";
import { contains } from "../../../workspace/contains.ts";
import { isFolder } from "../../../workspace/path-kind.ts";
import type { Place } from "../../../workspace/place.ts";
import { realPath } from "../../../workspace/real-path.ts";
import { isOpenToAll, isWatchable, SYSTEM } from "./reach.ts";
import { holdsMoreThan, isRemade, MAX_ENTRIES } from "./sealing.ts";

export function annexesOf(root: string, place: Place, added: readonly string[], links: string[]): string[] {
  const endOf = (path: string) => attempt(() => realPath(path, place.platform)) ?? [];
  const isBeyond = (folder: string) =>
    !contains(root, folder) && folder !== place.userHome && isWatchable(folder, place) && !isOpenToAll(folder)
    && !!attempt(() => isFolder(folder));
  // Nobody asked for these, so they may not cost much.
  const linked = links.filter((link) => contains(root, link) && !isRemade(relative(root, link))).flatMap(endOf)
    .filter((folder) => isBeyond(folder) && !SYSTEM.test(folder) && !holdsMoreThan(MAX_ENTRIES.beyond, folder));
  return [...added.flatMap(endOf).filter(isBeyond), ...linked];
}
