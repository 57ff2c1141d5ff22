import { init } from "@embedpdf/pdfium";
import { MercuryError } from "../../../protocol/errors.ts";
import { sleep } from "../../../protocol/waiting.ts";
import type { Bitmap } from "../../../workspace/images/bitmap.ts";
import { figurePlaces } from "./figures.ts";
import { Page, type Pdfium } from "./page.ts";
import { pdfiumWasm } from "./pdfium-wasm.ts";

export const NO_TEXT = "[No text: this page may be blank or a scan.]";
export const FIGURE = "[A figure or table is ";
const WRONG_PASSWORD = 4;

/** Pages count from 1. */
export interface Pdf {
  pageCount: number;
  /** A page's text, under a line with its number and a line for each figure. */
  page(number: number): Promise<string>;
  /** `side` is the longer one, in pixels. */
  picture(number: number, side: number): Promise<Bitmap>;
}

/** Opens a PDF for as long as `use` takes. PDFium runs as WebAssembly, with no files, network or scripts. */
export async function withPdf<Result>(bytes: Uint8Array, use: (pdf: Pdf) => Promise<Result>): Promise<Result> {
  // Its memory never shrinks, so each PDF gets a PDFium of its own, which is then dropped whole.
  const options = { wasmBinary: pdfiumWasm(), locateFile: () => "", print() {}, printErr() {} };
  const api = await init(options as object) as Pdfium;
  api.PDFiumExt_Init();
  const address = api.pdfium.wasmExports.malloc(bytes.length);
  api.pdfium.HEAPU8.set(bytes, address);
  const document = api.FPDF_LoadMemDocument(address, bytes.length, "");
  if (!document) {
    throw new MercuryError(
      api.FPDF_GetLastError() === WRONG_PASSWORD ? "the PDF needs a password" : "the PDF is damaged",
    );
  }
  const pageCount = api.FPDF_GetPageCount(document);

  async function onPage<Value>(number: number, look: (page: Page) => Value): Promise<Value> {
    // Lets an interrupt in between pages.
    await sleep();
    const page = api.FPDF_LoadPage(document, number - 1);
    if (!page) throw new MercuryError(`its page ${number} is damaged. Choose others with pages`);
    const value = look(new Page(api, page));
    api.FPDF_ClosePage(page);
    return value;
  }

  return await use({
    pageCount,
    picture: (number, side) => onPage(number, (page) => page.picture(side)),
    page: (number) =>
      onPage(number, (page) => {
        const figures = figurePlaces(page.marks()).map((place) => `${FIGURE}${place}.]`);
        return [`[Page ${number} of ${pageCount}]`, ...figures, page.text().trim() || NO_TEXT].join("\n");
      }),
  });
}
