import { Unzip, UnzipInflate } from "fflate";
import { createTarDecoder } from "modern-tar";
import { Buffer } from "node:buffer";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { codeOf, MercuryError, messageOf } from "../protocol/errors.ts";

const MAX_BYTES = 4 * 1024 ** 3;
const MAX_ENTRIES = 100_000;

/** A root, a drive or a Windows stream, or a step up. Windows drops the dots and spaces that end a name. */
const ESCAPES = /^[/\\]|:|(^|[/\\])\.\.[. ]*([/\\]|$)/;

const CUT_SHORT = "it is cut short or damaged; download it again";
/** Opens the record that ends a zip file. Only that record and a comment of up to 64 KiB follow it. */
const ZIP_END = "PK\x05\x06";
const ZIP_END_BYTES = 22 + 0xffff;

/** The folder that an archive fills. It holds every entry to the rules, whatever the format. */
class Destination {
  #entries = 0;
  #bytes = 0;
  #file: number | undefined;

  constructor(private readonly folder: string) {}

  addFolder(name: string): void {
    fs.mkdirSync(this.#admit(name), { recursive: true });
  }

  /** Begins the file that `write` adds to. */
  addFile(name: string, { size = 0, mode = 0 }: { size?: number; mode?: number }): void {
    this.#checkRoom(size);
    const path = this.#admit(name);
    fs.mkdirSync(dirname(path), { recursive: true });
    this.close();
    this.#file = fs.openSync(path, "wx", mode & 0o100 ? 0o755 : 0o644);
  }

  write(chunk: Uint8Array): void {
    this.#checkRoom(chunk.length);
    this.#bytes += chunk.length;
    fs.writeFileSync(this.#file!, chunk);
  }

  close(): void {
    if (this.#file !== undefined) fs.closeSync(this.#file);
    this.#file = undefined;
  }

  #admit(name: string): string {
    if (++this.#entries > MAX_ENTRIES) throw new Error("it holds more than the limit of 100,000 entries");
    if (ESCAPES.test(name)) throw new Error(`its entry "${name}" could be written outside its folder`);
    return join(this.folder, ...name.split(/[/\\]/));
  }

  #checkRoom(bytes: number): void {
    if (this.#bytes + bytes > MAX_BYTES) throw new Error("it holds more than the limit of 4 GiB");
  }
}

async function untar(archive: string, destination: Destination): Promise<void> {
  // A failure of either stream reaches us through the last one.
  const tar = pipeline(fs.createReadStream(archive), createGunzip({ chunkSize: 256 * 1024 }), () => {});
  const bytes = Readable.toWeb(tar) as unknown as ReadableStream<Uint8Array>;
  for await (const { header, body } of bytes.pipeThrough(createTarDecoder({ strict: true }))) {
    if (header.type === "directory") destination.addFolder(header.name);
    else if (header.type === "file") destination.addFile(header.name, header);
    else throw new Error(`its entry "${header.name}" is a ${header.type}, and only files and folders are unpacked`);
    for await (const chunk of body) destination.write(chunk);
  }
}

async function unzip(archive: string, destination: Destination): Promise<void> {
  let empty = true;
  const zip = new Unzip((entry) => {
    empty = false;
    if (/[/\\]$/.test(entry.name)) destination.addFolder(entry.name);
    else destination.addFile(entry.name, { size: entry.originalSize });
    entry.ondata = (error, chunk) => {
      if (error) throw error;
      if (chunk.length > 0) destination.write(chunk);
    };
    entry.start();
  });
  zip.register(UnzipInflate);
  let tail = Buffer.alloc(0);
  for await (const chunk of fs.createReadStream(archive)) {
    zip.push(chunk);
    tail = Buffer.concat([tail, chunk]).subarray(-ZIP_END_BYTES);
  }
  if (!empty && !tail.includes(ZIP_END)) throw new Error(CUT_SHORT);
  zip.push(new Uint8Array(), true);
  if (empty) throw new Error("it is not a zip file, or holds nothing");
}

/**
 * Unpacks a `.zip` or a gzipped tar into a folder that must not exist yet, and leaves none if it fails. It refuses
 * links, devices, names that lead outside, and more than 4 GiB or 100,000 entries.
 */
export async function unpack(archive: string, folder: string): Promise<void> {
  fs.mkdirSync(dirname(folder), { recursive: true });
  fs.mkdirSync(folder);
  const destination = new Destination(folder);
  try {
    await (/\.zip$/i.test(archive) ? unzip : untar)(archive, destination).finally(() => destination.close());
  } catch (cause) {
    fs.rmSync(folder, { recursive: true, force: true });
    // zlib's errors may come with a code and no words.
    const reason = codeOf(cause)?.startsWith("Z_") ? CUT_SHORT : messageOf(cause);
    throw new MercuryError(`Cannot unpack "${basename(archive)}": ${reason}`, "command", { cause });
  }
}
