interface Picture {
  resize(width: number, height: number, options: object): Picture;
  png(options?: object): Picture;
  jpeg(options: object): Picture;
  bytes(): Promise<Uint8Array>;
}

declare const Bun: { Image: new(bytes: Uint8Array, options: object) => Picture };

const ENCODERS = {
  "png": (picture: Picture) => picture.png(),
  "plain png": (picture: Picture) => picture.png({ compressionLevel: 0 }),
  "jpeg": (picture: Picture) => picture.jpeg({ quality: 85 }),
};

interface Conversion {
  to: keyof typeof ENCODERS;
  maxPixels: number;
  /** What it is shrunk to fit in. */
  room?: { width: number; height: number };
  filter?: "lanczos3" | "box";
}

/**
 * A picture in another form, by the runtime's own codecs. Bun reads PNG, JPEG, BMP, GIF and WebP everywhere, and TIFF,
 * HEIC and AVIF where the system does. Node and Deno have no codecs, and give undefined.
 */
export async function convertImage(
  bytes: Uint8Array,
  { to, maxPixels, room, filter = "lanczos3" }: Conversion,
): Promise<Uint8Array | undefined> {
  if (typeof Bun === "undefined") return undefined;
  const picture = new Bun.Image(bytes, { maxPixels });
  const fitting = { fit: "inside", withoutEnlargement: true, filter };
  const fitted = room ? picture.resize(room.width, room.height, fitting) : picture;
  return await ENCODERS[to](fitted).bytes().catch(() => undefined);
}
