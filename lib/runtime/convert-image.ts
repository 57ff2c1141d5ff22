interface Picture {
  resize(width: number, height: number, options: object): Picture;
  png(): Picture;
  bytes(): Promise<Uint8Array>;
}

declare const Bun: { Image: new(bytes: Uint8Array, options: object) => Picture };

/**
 * A picture as a PNG that fits a square, by the runtime's own codecs. Bun has BMP, GIF and WebP everywhere, and TIFF,
 * HEIC and AVIF where the system has. Node and Deno have none, and give undefined.
 */
export async function convertImage(
  bytes: Uint8Array,
  side: number,
  maxPixels: number,
): Promise<Uint8Array | undefined> {
  if (typeof Bun === "undefined") return undefined;
  const picture = new Bun.Image(bytes, { maxPixels }).resize(side, side, { fit: "inside", withoutEnlargement: true });
  return await picture.png().bytes().catch(() => undefined);
}
