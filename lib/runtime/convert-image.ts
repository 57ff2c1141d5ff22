interface Picture {
  resize(width: number, height: number, options: object): Picture;
  png(): Picture;
  bytes(): Promise<Uint8Array>;
}

declare const Bun: { Image: new(bytes: Uint8Array, options: object) => Picture };

/**
 * A picture as a PNG that fits in `room`, by the runtime's own codecs. Bun has BMP, GIF and WebP everywhere, and TIFF,
 * HEIC and AVIF where the system has. Node and Deno have none, and give undefined.
 */
export async function convertImage(
  bytes: Uint8Array,
  room: { width: number; height: number },
  maxPixels: number,
  filter: "lanczos3" | "box" = "lanczos3",
): Promise<Uint8Array | undefined> {
  if (typeof Bun === "undefined") return undefined;
  const fitting = { fit: "inside", withoutEnlargement: true, filter };
  const picture = new Bun.Image(bytes, { maxPixels }).resize(room.width, room.height, fitting);
  return await picture.png().bytes().catch(() => undefined);
}
