// `mercury godot frames`: from files to what the verbs print. None of it needs the engine.
import { join, resolve } from "node:path";
import { MercuryError, UsageError } from "../../../protocol/errors.ts";
import { sizeLabel } from "../../../workspace/images/bitmap.ts";
import { encodePng } from "../../../workspace/images/codecs.ts";
import { openImage } from "../../../workspace/images/open-image.ts";
import { writeFileSafely } from "../../../workspace/write-file.ts";
import { recordOf } from "../jobs.ts";
import type { Project } from "../project.ts";
import { type Frame, hideStoreFromGit, newId, runFolder } from "../records.ts";
import { contactSheet } from "./contact-sheet.ts";
import { boundsOf, difference } from "./difference.ts";
import { autocorrelation, cellMeans, type Grid, rounded } from "./statistics.ts";

const MAX_BOXES = 32;
const USUAL_GRID_SIDE = 4;

const open = ({ place }: Project, file: string) => openImage(resolve(place.cwd, file));

/** What changed between two pictures. It saves a mask of the changes. */
export function diffFrames(project: Project, first: string, second: string, threshold: number) {
  const [a, b] = [open(project, first), open(project, second)];
  if (sizeLabel(a) !== sizeLabel(b)) {
    const sizes = `"${first}" (${sizeLabel(a)}) with "${second}" (${sizeLabel(b)})`;
    throw new MercuryError(`Cannot compare ${sizes}: capture both at one size`);
  }
  const { regions, maxDelta, mask } = difference(a, b, threshold);
  const maskFile = join(project.store, "masks", `${newId()}.png`);
  hideStoreFromGit(project);
  writeFileSafely(maskFile, encodePng(mask));
  const changedPixels = regions.reduce((sum, { pixels }) => sum + pixels, 0);
  return {
    width: a.width,
    height: a.height,
    threshold,
    changedPixels,
    changedFraction: rounded(changedPixels / (a.width * a.height), 8),
    maxDelta,
    bounds: boundsOf(regions),
    regions: regions.length,
    boxes: regions.slice(0, MAX_BOXES),
    mask: maskFile,
  };
}

export function frameStats(project: Project, file: string, options: { grid?: Grid; maxLag: number }) {
  const picture = open(project, file);
  const { width, height } = picture;
  const grid = options.grid ?? { columns: Math.min(USUAL_GRID_SIDE, width), rows: Math.min(USUAL_GRID_SIDE, height) };
  if (grid.columns > width || grid.rows > height) {
    throw new UsageError(`Cannot lay that grid on "${file}": it is only ${sizeLabel(picture)}; ask for fewer cells`);
  }
  const cells = cellMeans(picture, grid);
  return { width, height, grid, cells, autocorrelation: autocorrelation(picture, options.maxLag) };
}

/** Makes the contact sheet of a finished job. */
export function contactSheetOf(project: Project, id: string) {
  const { frames = [] } = recordOf(project, id);
  if (frames.length > 0) return { id, ...saveContactSheet(runFolder(project, id), frames) };
  throw new MercuryError(`Cannot make a contact sheet of "${id}": it has no frames; name a capture or a tour`);
}

export function saveContactSheet(folder: string, frames: Frame[]) {
  const { sheet, columns } = contactSheet(frames.map(({ path }) => path), openImage);
  const path = join(folder, "contact-sheet.png");
  writeFileSafely(path, encodePng(sheet));
  return { path, width: sheet.width, height: sheet.height, columns, frames };
}
