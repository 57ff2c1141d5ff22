import { loadPdfjs } from "#pdfjs";
import { MercuryError, messageOf } from "../../../protocol/errors.ts";
import { sleep } from "../../../protocol/waiting.ts";

const NO_TEXT = "[No text: this page may be blank or a scan.]";

interface Pdf {
  pageCount: number;
  /** One page's text under a line with its number, which counts from 1. */
  page(number: number): Promise<string>;
}

/** Opens a PDF for as long as `use` takes. Its scripts never run, and nothing is fetched for it. */
export async function withPdf<Result>(bytes: Uint8Array, use: (pdf: Pdf) => Promise<Result>): Promise<Result> {
  const { getDocument } = await loadPdfjs();
  // PDF.js takes the buffer away from its owner, and prints its warnings unless told not to.
  const loading = getDocument({ data: new Uint8Array(bytes), verbosity: 0, useSystemFonts: true });
  try {
    const document = await loading.promise.catch((error) => {
      const isLocked = error instanceof Error && error.name === "PasswordException";
      throw new MercuryError(isLocked ? "the PDF needs a password" : `the PDF is damaged (${messageOf(error)})`);
    });
    return await use({
      pageCount: document.numPages,
      async page(number) {
        const page = await document.getPage(number);
        const { items } = await page.getTextContent();
        page.cleanup();
        // PDF.js works in promises alone, which would keep an interrupt waiting until the last page.
        await sleep();
        const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
        return `[Page ${number} of ${document.numPages}]\n${text.trim() || NO_TEXT}`;
      },
    });
  } finally {
    await loading.destroy();
  }
}
