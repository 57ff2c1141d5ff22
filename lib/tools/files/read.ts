import { Buffer } from "node:buffer";
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import * as v from "valibot";
import { counted } from "../../protocol/words.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { imageFormatOf, otherImageFormatOf } from "../../workspace/images/formats.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import { decodeText } from "../../workspace/read-text.ts";
import { excerptOf, MAX_OUTPUT_CHARS, MAX_PAGE_CHARS, roomFor } from "../excerpt.ts";
import { Masker } from "../secrets.ts";
import { cutLine, headOf } from "../text.ts";
import type { ToolEnv } from "../tool-env.ts";
import { type CallContext, defineTool, fail, ok, type ToolResult } from "../tool.ts";
import { TRAITS } from "../traits.ts";
import { bytesOf, isUtf16 } from "./byte-text.ts";
import { cannot, findFile, missing } from "./find-file.ts";
import { type ByteSource, skipLines, streamLine, takeLines } from "./lines.ts";
import { isNotebookPath } from "./notebook/parse-notebook.ts";
import { versionOf } from "./seen-files.ts";

const DEFAULT_LINES = 2000;
const MAX_LINE_CHARS = 2000;
const SNIFFED_BYTES = 1024;
/** For a notebook and for UTF-16, which are decoded whole. */
const MAX_WHOLE_BYTES = 64 * 1024 * 1024;

const input = v.object({
  file_path: v.string(),
  offset: v.optional(v.pipe(v.number(), v.integer())),
  limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
  column: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
  pages: v.optional(v.string()),
  as_images: v.optional(v.boolean()),
});
type Input = v.InferOutput<typeof input>;

const isAddress = (path: string) => path.startsWith("mercury://");

export const read = defineTool({
  ...TRAITS.Read,
  description: "Read a text file as numbered lines (up to 2000), an image, notebook or folder. "
    + "offset is the first line; a negative one counts from the end. A PDF takes pages, such as \"1-5,8\".",
  input,
  bounded: true,
  effects({ file_path }, { place }) {
    const path = absolutePath(file_path, place);
    return isAddress(file_path) ? [] : [{ kind: "read", path, reach: isFolder(path) ? "names" : "file" }];
  },
  async run(input, context) {
    const { toolEnv } = context;
    if (isAddress(input.file_path)) return await readReference(input.file_path, toolEnv);
    const path = absolutePath(input.file_path, toolEnv.place);
    if (isFolder(path)) return (await import("./list-folder.ts")).listFolder(path, input, toolEnv);
    const stats = findFile("read", path, toolEnv);
    if (!stats) throw missing("read", path, toolEnv);
    const unsaved = await toolEnv.buffers?.unsaved(path);
    if (isNotebookPath(path) && stats.size <= MAX_WHOLE_BYTES) {
      const { readNotebook } = await import("./notebook/read-notebook.ts");
      const cells = await readNotebook(
        { path, unsaved, content: unsaved ?? readFileSync(path, "latin1") },
        input,
        toolEnv,
      );
      if (cells) return cells;
    }
    if (unsaved !== undefined) return await readPage(path, held(bytesOf(unsaved)), input, context, unsaved);
    const file = openSync(path, "r");
    try {
      const start = firstBytes(file);
      const format = imageFormatOf(start);
      if (format) return await (await import("./read-image.ts")).readImage(path, format, toolEnv);
      const other = otherImageFormatOf(start);
      if (other) return await (await import("./convert-picture.ts")).convertPicture(path, other, toolEnv);
      if (start.toString("latin1").startsWith("%PDF-")) {
        return await (await import("./pdf/read-pdf.ts")).readPdf(path, input, context);
      }
      if (isUtf16(start.toString("latin1")) && stats.size <= MAX_WHOLE_BYTES) {
        return await readPage(path, held(Buffer.from(decodeText(readFileSync(path)))), input, context);
      }
      if (start.includes(0)) {
        throw cannot("read", path, "it is binary. Use a command such as file, xxd or iconv.", toolEnv);
      }
      return await readPage(path, (buffer, position) => readSync(file, buffer, { position }), input, context);
    } finally {
      closeSync(file);
    }
  },
});

function firstBytes(file: number): Buffer {
  const bytes = Buffer.allocUnsafe(SNIFFED_BYTES);
  return bytes.subarray(0, readSync(file, bytes, 0, SNIFFED_BYTES, 0));
}

function held(bytes: Buffer): ByteSource {
  return (buffer, position) => bytes.copy(buffer, 0, position);
}

async function readReference(address: string, toolEnv: ToolEnv): Promise<ToolResult> {
  const load = toolEnv.references.get(address);
  if (load) return ok(excerptOf(await load(), toolEnv).text);
  return fail(`Cannot read "${address}": the addresses are ${[...toolEnv.references.keys()].join(", ") || "none"}.`);
}

async function readPage(
  path: string,
  file: ByteSource,
  input: Input,
  context: CallContext,
  unsaved?: string,
): Promise<ToolResult> {
  const { toolEnv, signal } = context;
  const { offset = 1, limit = DEFAULT_LINES } = input;
  const version = versionOf(path, unsaved);
  const skip = offset < 0 ? (await skipLines(file, Infinity, signal)).lines + offset : offset - 1;
  const skipped = await skipLines(file, Math.max(0, skip), signal);

  const room = roomFor(MAX_PAGE_CHARS, toolEnv);
  if ((input.column ?? 1) > 1) {
    return await readOn(file, skipped, input.column!, Math.min(room, MAX_OUTPUT_CHARS), context);
  }

  const masker = new Masker(toolEnv.secrets);
  let [page, last, firstCut] = ["", skipped.lines, 0];
  const reachedEnd = await takeLines(file, skipped.position, signal, (line) => {
    if (last - skipped.lines >= limit || page.length > room) return false;
    // A cut through a secret would leave a part that no later masking finds.
    const shown = line.length > MAX_LINE_CHARS ? cutLine(masker.finish(line), MAX_LINE_CHARS) : line;
    if (shown !== line) firstCut ||= last + 1;
    page += `${++last}\t${shown}\n`;
    return true;
  });
  if (page === "" && last > 0) {
    throw cannot("read", path, `it has ${counted(last, "line")}, so offset ${offset} is past its end.`, toolEnv);
  }

  signal.throwIfAborted();
  toolEnv.seen.record(path, firstCut ? [] : [[skipped.lines + 1, reachedEnd ? Infinity : last]], version);
  const text = reachedEnd ? page.slice(0, -1) : `${page}[More follows: continue with offset ${last + 1}.]`;
  const note = unsaved === undefined
    ? ""
    : "\n[This is the editor's unsaved text. Commands and searches see the disk's.]";
  const cutNote = firstCut
    ? `\n[To read on in a cut line, give its number as offset, and column ${MAX_LINE_CHARS + 1}.]`
    : "";
  return ok((masker.finish(text) || "[The file is empty.]") + cutNote + note, { paths: [path] });
}

/** A part of one long line. Columns count the line as it is shown, with its secrets masked. */
async function readOn(
  file: ByteSource,
  { lines, position }: { lines: number; position: number },
  column: number,
  room: number,
  { toolEnv, signal }: CallContext,
): Promise<ToolResult> {
  const masker = new Masker(toolEnv.secrets);
  let [passed, part] = [0, ""];
  function keep(text: string): boolean {
    part += text.slice(Math.max(0, column - 1 - passed));
    passed += text.length;
    return part.length <= room;
  }
  await streamLine(file, position, signal, (piece) => keep(masker.push(piece)));
  if (part.length <= room) keep(masker.finish());
  if (part === "") return fail(`Line ${lines + 1} has ${passed} characters, so column ${column} is past its end.`);
  const shown = headOf(part, room);
  const more = shown.length < part.length ? `\n[More follows: continue with column ${column + shown.length}.]` : "";
  return ok(`${lines + 1}\t${shown.toWellFormed()}${more}`);
}
