// The one way to turn a picture's bytes into pixels and back. Errors give the cause, for the caller to put in context.
import jpeg from "jpeg-js";
import { Buffer } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { PNG } from "pngjs";
import { messageOf } from "../../protocol/errors.ts";
import { type Bitmap, sizeLabel } from "./bitmap.ts";
import { type ImageFormat, imageFormatOf, type Size } from "./formats.ts";
import { upright } from "./upright.ts";

// Decoding more would take gigabytes.
export const MAX_PIXELS = 50_000_000;
const MAX_FILE_BYTES = 64 * 1024 * 1024;

const DECODERS: Partial<Record<ImageFormat["name"], (bytes: Buffer, size: Size) => Bitmap>> = {
  png(bytes, size) {
    checkPngData(bytes, size);
    const { width, height, data } = PNG.sync.read(bytes);
    return { width, height, data };
  },
  jpeg(bytes) {
    const decoded: Bitmap & { exifBuffer?: Uint8Array } = jpeg.decode(bytes, {
      useTArray: true,
      maxMemoryUsageInMB: 1024,
      maxResolutionInMP: MAX_PIXELS / 1e6,
    });
    const { width, height, data, exifBuffer } = decoded;
    return upright({ width, height, data }, exifBuffer?.subarray(1));
  },
};

/** pngjs would inflate an interlaced picture without limit, and says little of a file that stops early. */
function checkPngData(bytes: Buffer, { width, height }: Size): void {
  const parts: Buffer[] = [];
  for (let at = 8, type = ""; type !== "IEND"; at += 12 + bytes.readUInt32BE(at)) {
    if (at + 12 > bytes.length) throw new Error("the file is cut short");
    type = bytes.toString("latin1", at + 4, at + 8);
    if (type === "IHDR" && at !== 8) throw new Error("it has a second header");
    if (type === "IDAT") parts.push(bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at)));
  }
  const isInterlaced = bytes[28] === 1;
  if (isInterlaced) inflateSync(Buffer.concat(parts), { maxOutputLength: (width + 8) * height * 8 });
}

/** The bytes of a picture's file, if there are not too many. */
export function readImageFile(path: string): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error("there is no such file");
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > MAX_FILE_BYTES) throw new Error(`the file is too large: the limit is ${MAX_FILE_BYTES >> 20} MiB`);
  return readFileSync(path);
}

/** Checks the size in the header, then decodes. A format that we know but cannot decode gives its size alone. */
export function inspectImage(bytes: Buffer, format: ImageFormat): { size: Size; bitmap?: Bitmap } {
  const size = checkedSize(bytes, format);
  return { size, bitmap: orDamaged(() => DECODERS[format.name]?.(bytes, size)) };
}

function checkedSize(bytes: Buffer, format: ImageFormat): Size {
  const size = orDamaged(() => format.sizeOf(bytes));
  const pixels = size.width * size.height;
  if (pixels === 0) throw new Error(`it is ${sizeLabel(size)} pixels`);
  if (pixels > MAX_PIXELS) {
    throw new Error(`it is ${sizeLabel(size)} pixels, past the limit of ${MAX_PIXELS / 1e6} million`);
  }
  return size;
}

function orDamaged<T>(read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new Error(`it is damaged (${messageOf(cause)})`, { cause });
  }
}

/** The pixels of a PNG or a JPEG. */
export const decodeImage = (bytes: Buffer): Bitmap => inspectImage(bytes, decodableFormat(bytes)).bitmap!;

/** The size of a PNG or a JPEG, with every check that needs no decoding. */
export const checkedImage = (bytes: Buffer): Size => checkedSize(bytes, decodableFormat(bytes));

function decodableFormat(bytes: Buffer): ImageFormat {
  const format = imageFormatOf(bytes);
  if (format && DECODERS[format.name]) return format;
  throw new Error(format ? `it is a ${format.name.toUpperCase()}, not a PNG or a JPEG` : "it is not a PNG or a JPEG");
}

export function encodePng({ width, height, data }: Bitmap): Buffer {
  const png = new PNG();
  // One fixed filter is several times faster than trying all five on each row.
  return PNG.sync.write(Object.assign(png, { width, height, data: Buffer.from(data) }), { filterType: 4 });
}

/** JPEG has no opacity: see `onWhite`. */
export function encodeJpeg(bitmap: Bitmap): Buffer {
  return Buffer.from(jpeg.encode(bitmap, 85).data);
}
