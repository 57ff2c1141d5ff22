import { readFileSync, statSync } from "node:fs";
import { MercuryError, messageOf } from "../../../protocol/errors.ts";
import { counted } from "../../../protocol/words.ts";
import { cutLine } from "../../text.ts";
import { type CallContext, ok, type ToolResult } from "../../tool.ts";
import { cannot } from "../find-file.ts";
import { withPdf } from "./with-pdf.ts";

const MAX_CHARS = 80_000;
const MAX_MEGABYTES = 256;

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

/** Read for a PDF: the text of as many of the pages as fit in one result. */
export async function readPdf(path: string, pages: string | undefined, context: CallContext): Promise<ToolResult> {
  const { toolEnv, signal } = context;
  try {
    if (statSync(path).size > MAX_MEGABYTES * 2 ** 20) throw new MercuryError(`it is over ${MAX_MEGABYTES} MB`);
    return await withPdf(readFileSync(path), async (pdf) => {
      const ranges = rangesIn(pages?.trim() || "1-", pdf.pageCount);
      let text = "";
      for (const [index, [first, last]] of ranges.entries()) {
        for (let number = first; number <= last; number++) {
          signal.throwIfAborted();
          const page = cutLine(toolEnv.mask(await pdf.page(number)), MAX_CHARS);
          if (text && text.length + page.length > MAX_CHARS) {
            const rest = [[number, last], ...ranges.slice(index + 1)].map((range) => range.join("-"));
            return ok(`${text}[More follows: continue with pages "${rest.join(",")}".]`, { paths: [path] });
          }
          text += `${page}\n\n`;
        }
      }
      return ok(text.trimEnd(), { paths: [path] });
    });
  } catch (error) {
    throw cannot("read", path, `${messageOf(error)}.`, toolEnv);
  }
}
