import { MercuryError } from "../../protocol/errors.ts";
import type { WeightsFolder } from "./engines/engine.ts";
import { gigabytes } from "./recipe-table.ts";

/** Refuses a download that the disk has no room for. What `folder` holds already counts towards it. */
export async function requireRoom(
  { machine, recipe, bank }: WeightsFolder,
  folder: string,
  bytes: number,
): Promise<void> {
  const room = await machine.room(folder);
  if (room >= bytes) return;
  throw new MercuryError(
    `Cannot download ${recipe.model}: it takes ${gigabytes(bytes)}, and the disk of "${bank}" has ${gigabytes(room)}`
      + " free; make room, or name another folder with --download",
  );
}
