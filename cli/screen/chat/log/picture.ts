import type { Place } from "../../../../lib/workspace/place.ts";
import type { Block } from "./log.ts";

export const isPicturePath = (path: string) => /\.(png|jpe?g)$/i.test(path);

/** An image file, drawn small. One that cannot be read any more leaves no trace. */
export function pictureBlock(path: string, { env }: Place, redraw: () => void): Block {
  const block = { isDone: false, isTight: true, lines: (_width: number): string[] => [] };

  async function load(): Promise<void> {
    const [{ openToFit }, { imageLines }, { has256ColorsOnly, imageProtocolOf }] = await Promise.all([
      import("../../../../lib/programs/image/file-lines.ts"),
      import("../../../../lib/programs/image/image-lines.ts"),
      import("../../../../lib/programs/image/protocol.ts"),
    ]);
    const surface = { protocol: imageProtocolOf(env), only256Colors: has256ColorsOnly(env), rows: 12, columns: 60 };
    const bitmap = await openToFit(path, surface).catch(() => undefined);
    if (!bitmap) return;
    block.lines = (width) =>
      imageLines(bitmap, { ...surface, columns: Math.min(surface.columns, width - 5) }).map((line) => `    ${line}`);
  }

  load().finally(() => {
    block.isDone = true;
    redraw();
  });
  return block;
}
