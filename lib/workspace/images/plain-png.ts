// The runtime's codecs neither take nor give bare pixels. The nearest thing is a PNG with no filter and no compression.
import { Buffer } from "node:buffer";
import { crc32, deflateSync, inflateSync } from "node:zlib";
import type { Bitmap } from "./bitmap.ts";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
/** The end of a header: eight bits each of red, green, blue and opacity, not interlaced. */
const LAYOUT = Buffer.of(8, 6, 0, 0, 0);

const bigEndian = (value: number) => Buffer.of(value >>> 24, value >>> 16, value >>> 8, value);

const chunk = (type: string, data: Uint8Array) => [
  bigEndian(data.length),
  Buffer.from(type),
  data,
  bigEndian(data.length > 0 ? crc32(data, crc32(type)) : crc32(type)),
];

export function toPlainPng({ width, height, data }: Bitmap): Buffer {
  const stride = width * 4;
  const rows = Buffer.alloc((stride + 1) * height);
  for (let y = 0; y < height; y++) rows.set(data.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1);
  return Buffer.concat([
    SIGNATURE,
    ...chunk("IHDR", Buffer.concat([bigEndian(width), bigEndian(height), LAYOUT])),
    ...chunk("IDAT", deflateSync(rows, { level: 0, chunkSize: 2 ** 20 })),
    ...chunk("IEND", Buffer.of()),
  ]);
}

/** Undefined for any other kind of PNG. */
export function fromPlainPng(png: Buffer): Bitmap | undefined {
  if (!png.subarray(24, 29).equals(LAYOUT)) return undefined;
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  const stride = width * 4;
  const rows = inflateSync(packedRowsOf(png), { chunkSize: (stride + 1) * height + 64 });
  for (let y = 0, at = 0; y < height; y++, at += stride + 1) {
    if (rows[at] !== 0) return undefined;
    rows.copyWithin(y * stride, at + 1, at + 1 + stride);
  }
  return { width, height, data: rows.subarray(0, stride * height) };
}

/** The compressed pixels of any PNG. Throws if its chunks are not whole. */
export function packedRowsOf(png: Buffer): Buffer {
  const parts: Buffer[] = [];
  for (let at = 8, type = ""; type !== "IEND"; at += 12 + png.readUInt32BE(at)) {
    if (at + 12 > png.length) throw new Error("the file is cut short");
    type = png.toString("latin1", at + 4, at + 8);
    if (type === "IHDR" && at !== 8) throw new Error("it has a second header");
    if (type === "IDAT") parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  return Buffer.concat(parts);
}
