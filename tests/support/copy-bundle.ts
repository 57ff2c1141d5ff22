import { cpSync } from "node:fs";
import { join } from "node:path";
import { CHUNKS_FOLDER } from "../../lib/protocol/version.ts";
import { ROOT } from "./world.ts";

/** Puts the last build's Node bundle in a folder. */
export function copyBundle(folder) {
  for (const name of ["mercury.mjs", CHUNKS_FOLDER]) {
    cpSync(join(ROOT, "dist", name), join(folder, name), { recursive: true });
  }
}
