// deno-lint-ignore-file no-control-regex
import type { Buffer } from "node:buffer";

export interface Size {
  width: number;
  height: number;
}

export interface ImageFormat {
  name: "png" | "jpeg" | "gif" | "webp";
  /** Matches the first bytes, written in hexadecimal. */
  magic: RegExp;
  /** Reads the size from the header. Throws on a damaged one. */
  sizeOf(bytes: Buffer): Size;
}

function jpegSize(bytes: Buffer): Size {
  const isFrameHeader = (marker: number) => marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker);
  let at = 2;
  while (!isFrameHeader(bytes.readUInt8(at + 1))) at += bytes[at + 1] === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  return { width: bytes.readUInt16BE(at + 7), height: bytes.readUInt16BE(at + 5) };
}

function webpSize(bytes: Buffer): Size {
  const kind = bytes.toString("latin1", 12, 16);
  if (kind === "VP8X") return { width: bytes.readUIntLE(24, 3) + 1, height: bytes.readUIntLE(27, 3) + 1 };
  if (kind === "VP8 ") return { width: bytes.readUInt16LE(26) & 0x3fff, height: bytes.readUInt16LE(28) & 0x3fff };
  const bits = bytes.readUInt32LE(21);
  return { width: (bits & 0x3fff) + 1, height: ((bits >> 14) & 0x3fff) + 1 };
}

const FORMATS: ImageFormat[] = [
  {
    name: "png",
    magic: /^89504e470d0a1a0a/,
    sizeOf: (bytes) => ({ width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) }),
  },
  {
    name: "gif",
    magic: /^474946383[79]61/,
    sizeOf: (bytes) => ({ width: bytes.readUInt16LE(6), height: bytes.readUInt16LE(8) }),
  },
  { name: "jpeg", magic: /^ffd8ff/, sizeOf: jpegSize },
  { name: "webp", magic: /^52494646.{8}57454250/, sizeOf: webpSize },
];

/** Goes by the content, since providers reject an image whose stated type is wrong. */
export function imageFormatOf(bytes: Buffer): ImageFormat | undefined {
  const start = bytes.toString("hex", 0, 12);
  return FORMATS.find(({ magic }) => magic.test(start));
}

/** Formats that no provider takes, by their first bytes as Latin-1. */
const OTHER_FORMATS: Record<string, RegExp> = {
  BMP: /^BM.{4}\0{4}.{4}.\0{3}/s,
  TIFF: /^(II[*+]\0|MM\0[*+])/,
  AVIF: /^.{4}ftypavi[fs]/s,
  HEIC: /^.{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)/s,
  ICO: /^\0\0[\x01\x02]\0[^\0]\0/,
  ICNS: /^icns\0/,
  PSD: /^8BPS\0/,
  "JPEG XL": /^(\xff\x0a|\0{3}\fJXL )/,
  "JPEG 2000": /^(\0{3}\fjP {2}|\xff\x4f\xff\x51)/,
  Netpbm: /^(P[456Ff]\s+(#.*\s+)*\d+\s+\d+\s|P7\nWIDTH )/,
  QOI: /^qoif\0/,
  OpenEXR: /^v\/1\x01/,
  "Radiance HDR": /^#\?(RADIANCE|RGBE)\n/,
};

export function otherImageFormatOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 200);
  return Object.keys(OTHER_FORMATS).find((name) => OTHER_FORMATS[name]!.test(start));
}
