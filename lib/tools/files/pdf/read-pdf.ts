import { readFileSync, statSync } from "node:fs";
import { MercuryError, messageOf } from "../../../protocol/errors.ts";
import { type Part, textPart } from "../../../protocol/messages.ts";
import { counted } from "../../../protocol/words.ts";
import { MAX_PAGE_CHARS, roomFor } from "../../excerpt.ts";
import { cutLine } from "../../text.ts";
import { type CallContext, type ToolResult } from "../../tool.ts";
import { cannot } from "../find-file.ts";
import { FIGURE, NO_TEXT, type Pdf, withPdf } from "./with-pdf.ts";

const MAX_MEGABYTES = 256;
/** Providers shrink a larger picture to about this. */
const PAGE_PIXELS = 1568;
const MOST_DRAWN = 5;

type Range = [first: number, last: number];

/** The ranges in a text such as "1-5,8,20-", cut off at the last page. */
function rangesIn(pages: string, pageCount: number): Range[] {
  return pages.split(",").map((range) => {
    const [, start, dash, end] = /^\s*(\d+)\s*(-)?\s*((?<=-\s*)\d+)?\s*$/.exec(range) ?? [];
    const first = Number(start);
    const last = dash ? Number(end ?? Infinity) : first;
    if (!(first >= 1 && last >= first)) throw new MercuryError(`pages is "${pages}"; write it like "3" or "1-5,8"`);
    if (first > pageCount) throw new MercuryError(`it has ${counted(pageCount, "page")}, so there is no page ${first}`);
    return [first, Math.min(last, pageCount)];
  });
}

/** Hands each page to `take` until it declines one. Gives the line that says how to go on, if any is left. */
async function takePages(ranges: Range[], signal: AbortSignal, take: (number: number) => Promise<boolean>) {
  for (const [index, [first, last]] of ranges.entries()) {
    for (let number = first; number <= last; number++) {
      signal.throwIfAborted();
      if (await take(number)) continue;
      const rest = [[number, last], ...ranges.slice(index + 1)].map((range) => range.join("-"));
      return [`[More follows: continue with pages "${rest.join(",")}".]`];
    }
  }
  return [];
}

async function asText(pdf: Pdf, ranges: Range[], { toolEnv, signal }: CallContext): Promise<Part[]> {
  const room = roomFor(MAX_PAGE_CHARS, toolEnv);
  const pages: string[] = [];
  let chars = 0;
  const more = await takePages(ranges, signal, async (number) => {
    const page = cutLine(toolEnv.mask(await pdf.page(number)), room);
    chars += page.length;
    return (pages.length === 0 || chars <= room) && pages.push(page) > 0;
  });
  const hidesSome = pages.some((page) => page.includes(FIGURE) || page.endsWith(NO_TEXT));
  const hint = hidesSome ? ["[To see a page, read it with as_images: true.]"] : [];
  return [textPart([...pages, ...hint, ...more].join("\n\n"))];
}

async function asImages(pdf: Pdf, ranges: Range[], { signal }: CallContext): Promise<Part[]> {
  const { bitmapPart } = await import("../read-image.ts");
  const pages: Part[][] = [];
  const more = await takePages(ranges, signal, async (number) => {
    if (pages.length === MOST_DRAWN) return false;
    const picture = await bitmapPart(await pdf.picture(number, PAGE_PIXELS));
    pages.push([textPart(`[Page ${number} of ${pdf.pageCount}]`), picture]);
    return true;
  });
  return [...pages.flat(), ...more.map((line) => textPart(line))];
}

/** Read for a PDF: as many of the pages as fit in one result. */
export async function readPdf(
  path: string,
  { pages, as_images }: { pages?: string; as_images?: boolean },
  context: CallContext,
): Promise<ToolResult> {
  try {
    if (statSync(path).size > MAX_MEGABYTES * 2 ** 20) throw new MercuryError(`it is over ${MAX_MEGABYTES} MB`);
    const content = await withPdf(
      readFileSync(path),
      (pdf) => (as_images ? asImages : asText)(pdf, rangesIn(pages?.trim() || "1-", pdf.pageCount), context),
    );
    return { status: "ok", content, details: { paths: [path] } };
  } catch (error) {
    throw cannot("read", path, `${messageOf(error)}.`, context.toolEnv);
  }
}
