// Turns a picture's bytes into pixels and back. Errors give the cause, for the caller to put in context.
import jpeg from "jpeg-js";
import { Buffer } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { PNG } from "pngjs";
import { messageOf } from "../../protocol/errors.ts";
import { type Bitmap, sizeLabel } from "./bitmap.ts";
import { type ImageFormat, imageFormatOf, type Size } from "./formats.ts";
import { packedRowsOf } from "./plain-png.ts";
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
  const packed = packedRowsOf(bytes);
  const isInterlaced = bytes[28] === 1;
  if (isInterlaced) inflateSync(packed, { maxOutputLength: (width + 8) * height * 8 });
}

/** The bytes of a picture's file, if there are not too many. */
export function readImageFile(path: string): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error("there is no such file");
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > MAX_FILE_BYTES) throw new Error(`the file is too large: the limit is ${MAX_FILE_BYTES >> 20} MiB`);
  return readFileSync(path);
}

export const canDecode = (format: ImageFormat): boolean => format.name in DECODERS;

/** The size in the header, if it is one that can be decoded. */
export function checkedSize(bytes: Buffer, format: ImageFormat): Size {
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
export function decodeImage(bytes: Buffer): Bitmap {
  const size = checkedImage(bytes);
  return orDamaged(() => DECODERS[decodableFormat(bytes).name]!(bytes, size));
}

/** The size of a PNG or a JPEG, with every check that needs no decoding. */
export const checkedImage = (bytes: Buffer): Size => checkedSize(bytes, decodableFormat(bytes));

function decodableFormat(bytes: Buffer): ImageFormat {
  const format = imageFormatOf(bytes);
  if (format && canDecode(format)) return format;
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
