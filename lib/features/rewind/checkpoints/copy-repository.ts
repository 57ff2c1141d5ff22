import * as fs from "node:fs";
import { basename, join } from "node:path";
import { didSucceed } from "../../../protocol/errors.ts";
import { namesIn, raw, targetOf } from "./raw-path.ts";

/** Copies a `.git` folder. Objects never change, so they are linked where they can be. Throws beyond `room` bytes. */
export function copyRepository(source: string, target: string, room: number): void {
  function copy(from: string, to: string, isObject: boolean): void {
    const stats = fs.lstatSync(raw(from));
    if (stats.isDirectory()) {
      fs.mkdirSync(raw(to), { mode: 0o700 });
      const holdsObjects = (isObject || basename(from) === "objects") && basename(from) !== "info";
      for (const name of namesIn(from)) copy(join(from, name), join(to, name), holdsObjects);
      fs.chmodSync(raw(to), stats.mode & 0o7777);
    } else if (stats.isSymbolicLink()) fs.symlinkSync(raw(targetOf(from)), raw(to));
    else if (stats.isFile() && !(isObject && didSucceed(() => fs.linkSync(raw(from), raw(to))))) {
      if ((room -= stats.size) < 0) throw new Error(`There is no room for a copy of "${source}"`);
      fs.copyFileSync(raw(from), raw(to), fs.constants.COPYFILE_FICLONE);
    }
  }
  copy(source, target, false);
}
