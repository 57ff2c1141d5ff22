import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { slugOf } from "../../../lib/workspace/project.ts";
import { filesUnder } from "./checks.ts";

/** Where a stored home and its projects believe that they are. */
export const STORED_ROOT = "/tmp/mercury-stored-home";

/** The first stored home has only `project`. */
export const PROJECTS = ["project", "shop"];

/** Names in `shop` that our own repository would act on, and the names that they are stored under. */
export const DISGUISES = { ".git": "dot-git", ".mercury/.gitignore": ".mercury/dot-gitignore" };

/** Rewrites the paths in a copy of a world, as if it had been made at `to` and not at `from`. */
export function moveHome(copy, from, to) {
  const stores = join(copy, "home", ".mercury", "projects");
  const slugs = PROJECTS.filter((name) => existsSync(join(copy, name)))
    .map((name) => [from, to].map((root) => slugOf(join(root, name))));
  for (const [old, now] of slugs) renameSync(join(stores, old), join(stores, now));
  for (const file of filesUnder(copy).map((name) => join(copy, name))) {
    const text = readFileSync(file, "latin1");
    const moved = [[from, to], ...slugs].reduce((text, [old, now]) => text.replaceAll(old, now), text);
    if (moved !== text) writeFileSync(file, moved, "latin1");
  }
}
