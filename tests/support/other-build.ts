import { copyFileSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { CHUNKS_FOLDER } from "../../lib/protocol/version.ts";
import { BUILDS } from "./world.ts";

/** The words that start a Mercury which counts as another build: an older copy of the Node bundle. */
export function otherBuild(world) {
  const [node, bundle] = BUILDS.node;
  const older = join(world.root, "older.mjs");
  copyFileSync(bundle, older);
  utimesSync(older, 1, 1);
  symlinkSync(join(dirname(bundle), CHUNKS_FOLDER), join(world.root, CHUNKS_FOLDER));
  return [node, older];
}
