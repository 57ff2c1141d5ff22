import { getBOMEncoding, normalizeEncoding } from "@exodus/bytes/encoding-lite.js";
import { htmlToMarkdown } from "@mdream/js";
import { Buffer } from "node:buffer";
import { MercuryError } from "../../protocol/errors.ts";
import type { Download } from "./download-page.ts";

const SNIFFED_BYTES = 2048;
const CHARSET = /charset\s*=\s*["']?([\w:.-]+)/i;
const DECLARED_CHARSET = /<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w:.-]+)/i;
const BINARY_TYPE = /^(?:audio|video|font|image(?!\/svg))\//;

/** Nothing in these is for a reader. */
const NOISE = ["svg", "iframe", "template"];

async function textOfPdf(bytes: Uint8Array, signal: AbortSignal): Promise<string> {
  const { withPdf } = await import("../../tools/files/pdf/with-pdf.ts");
  return await withPdf(bytes, async (pdf) => {
    const pages: string[] = [];
    while (pages.length < pdf.pageCount) {
      signal.throwIfAborted();
      pages.push(await pdf.page(pages.length + 1));
    }
    return pages.join("\n\n");
  });
}

/** What was downloaded, as text for a model: HTML as Markdown, a PDF's text, and other text as it is. */
export async function toMarkdown({ url, contentType, bytes }: Download, signal: AbortSignal): Promise<string> {
  const type = contentType.split(";")[0]!.trim().toLowerCase();
  const start = Buffer.from(bytes.subarray(0, SNIFFED_BYTES)).toString("latin1");
  if (start.startsWith("%PDF-")) return await textOfPdf(bytes, signal);

  const label = (CHARSET.exec(contentType) ?? DECLARED_CHARSET.exec(start))?.[1] ?? "";
  const text = new TextDecoder(getBOMEncoding(bytes) ?? normalizeEncoding(label) ?? "utf-8").decode(bytes);
  if (BINARY_TYPE.test(type) || text.slice(0, SNIFFED_BYTES).includes("\0")) {
    throw new MercuryError(`it is ${type || "binary"}, not text; download it instead`);
  }
  const isHtml = type ? type.includes("html") : /^\s*<(!doctype )?html/i.test(text);
  if (!isHtml) return text;
  const markdown = htmlToMarkdown(text, { origin: url.href, plugins: { filter: { exclude: NOISE } } });
  return markdown.replace(/\]\(data:[^)]*\)/g, "]()").trim();
}
