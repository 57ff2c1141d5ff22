import { htmlToMarkdown } from "@mdream/js";
import { Buffer } from "node:buffer";
import { isJsonObject, type JsonObject, type Part, textPart } from "../../../protocol/messages.ts";
import { plain } from "../../../protocol/plain.ts";
import { counted } from "../../../protocol/words.ts";
import { MAX_PAGE_CHARS, roomFor } from "../../excerpt.ts";
import type { ToolEnv } from "../../tool-env.ts";
import type { ToolResult } from "../../tool.ts";
import { cannot } from "../find-file.ts";
import { MOST_PICTURES, pictureParts } from "../read-image.ts";
import { versionOf } from "../seen-files.ts";
import { type Cell, joined, type Notebook, parseNotebook } from "./parse-notebook.ts";

const MAX_OUTPUT_CHARS = 4000;
const PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** A text, or the base64 of a picture. */
type Piece = string | { picture: string };

/** One output has several forms, such as a plot and its name. This is the most telling that a model can take. */
function bestForm(forms: JsonObject): Piece {
  const picture = PICTURES.find((type) => type in forms);
  if (picture) return { picture: joined(forms[picture]) };
  const text = joined(forms["text/plain"]);
  const isOnlyName = /^(<[^\n]*>)?$/.test(text);
  if (!isOnlyName) return text;
  if ("text/markdown" in forms || "text/latex" in forms) return joined(forms["text/markdown"] ?? forms["text/latex"]);
  if ("application/json" in forms) return JSON.stringify(forms["application/json"]);
  const others = Object.keys(forms).filter((type) => type !== "text/plain");
  const unshown = others.length > 0 ? `[Not shown: ${others.join(", ")}]` : "";
  return htmlToMarkdown(joined(forms["text/html"])).trim() || `${text} ${unshown}`.trim();
}

function pieceOf({ output_type, text, data, traceback, ename, evalue }: JsonObject): Piece {
  if (output_type === "stream") return joined(text);
  if (output_type !== "error") return bestForm(Object(data));
  return Array.isArray(traceback) && traceback.length > 0 ? traceback.join("\n") : `${ename}: ${evalue}`;
}

function withoutMiddle(text: string, room: number): string {
  if (text.length <= room) return text;
  const cut = `\n[${text.length - room} characters are left out]\n`;
  return (text.slice(0, room / 2) + cut + text.slice(-room / 2)).toWellFormed();
}

function piecesOf(cell: Cell, number: number, room: number, { mask }: ToolEnv): Piece[] {
  const { cell_type, id, execution_count: count, source, outputs, attachments } = cell;
  const facts = [cell_type, id && `id ${id}`, cell_type === "code" && (count ? `run ${count}` : "not run")];
  const attached = Object.values(Object(attachments)).filter(isJsonObject).map(bestForm);
  const shown = (Array.isArray(outputs) ? outputs : []).filter(isJsonObject).map(pieceOf);
  // A progress bar writes its line over and over, and a loop that prints makes an output for each flush.
  const text = shown.filter((piece) => typeof piece === "string")
    .map((piece) =>
      plain(piece.replace(/\r+\n/g, "\n").split("\n").map((line) => line.split("\r").findLast(Boolean)).join("\n"))
        .trimEnd()
    )
    .join("\n");
  const inline = /(?<=data:[\w/+.-]{1,40};base64,)[\w+/=]{200,}/g;
  return [
    `[Cell ${number}: ${facts.filter(Boolean).join(", ")}]`,
    withoutMiddle(mask(joined(source)).replace(inline, "…"), room),
    ...attached,
    ...shown.length > 0 ? ["[Output]"] : [],
    withoutMiddle(mask(mask(text).replace(inline, "…")), Math.min(room, MAX_OUTPUT_CHARS)),
    ...shown.filter((piece) => typeof piece !== "string"),
  ].filter(Boolean);
}

function titleOf({ cells, metadata }: Notebook): string {
  const { language_info, kernelspec } = Object(metadata);
  const language = language_info?.name ?? kernelspec?.language;
  const title = `A notebook of ${counted(cells.length, "cell")}${language ? `, in ${language}` : ""}.`;
  return `[${title} Edit changes a cell's text, and NotebookEdit adds or removes a cell.]`;
}

/** Neighbouring texts become one, and pictures past the limit become a note. */
async function partsOf(pieces: Piece[]): Promise<Part[]> {
  let pictures = 0;
  const parts: Part[] = [];
  for (const piece of pieces) {
    const added = typeof piece === "string"
      ? [textPart(piece)]
      : ++pictures > MOST_PICTURES
      ? [textPart("[Another picture]")]
      : await pictureParts(Buffer.from(piece.picture, "base64"));
    for (const part of added) {
      const last = parts.at(-1);
      if (part.type === "text" && last?.type === "text") last.text += `\n${part.text}`;
      else parts.push(part);
    }
  }
  return parts;
}

/** Read for a notebook, where `offset` and `limit` count cells. Gives nothing when `content` is no notebook. */
export async function readNotebook(
  { path, content, unsaved }: { path: string; content: string; unsaved?: string },
  { offset = 1, limit = Infinity }: { offset?: number; limit?: number },
  toolEnv: ToolEnv,
): Promise<ToolResult | undefined> {
  const notebook = parseNotebook(content);
  if (!notebook) return undefined;
  const { cells } = notebook;
  const first = Math.max(0, offset < 0 ? cells.length + offset : offset - 1);
  if (first > 0 && first >= cells.length) {
    throw cannot(
      "read",
      path,
      `it has ${counted(cells.length, "cell")}, so offset ${offset} is past its end.`,
      toolEnv,
    );
  }
  const room = roomFor(MAX_PAGE_CHARS, toolEnv);
  const pieces: Piece[] = [titleOf(notebook)];
  let [next, chars, pictures] = [first, 0, 0];
  for (const cell of cells.slice(first, first + limit)) {
    const own = piecesOf(cell, next + 1, room, toolEnv);
    const texts = own.filter((piece) => typeof piece === "string");
    chars += texts.join("").length;
    pictures += own.length - texts.length;
    if (next > first && (chars > room || pictures > MOST_PICTURES)) break;
    pieces.push("", ...own);
    next++;
  }
  if (next < cells.length) pieces.push("", `[More follows: continue with offset ${next + 1}.]`);
  toolEnv.seen.record(path, [[first + 1, next < cells.length ? next : Infinity]], versionOf(path, unsaved));
  return { status: "ok", content: await partsOf(pieces), details: { paths: [path] } };
}
