import type { WrappedPdfiumModule } from "@embedpdf/pdfium";
import { MercuryError } from "../../../protocol/errors.ts";
import type { Bitmap } from "../../../workspace/images/bitmap.ts";
import { FIGURE_WEIGHT, type Mark } from "./figures.ts";

/** PDFium, with the memory that its types leave out. */
export type Pdfium = WrappedPdfiumModule & { pdfium: { HEAPU8: Uint8Array } };

const [TEXT, PATH] = [1, 2];
const [WITH_ANNOTATIONS, AS_RGBA] = [0x01, 0x10];
const WHITE = 0xffffffff;
/** The side of the grid on which places are measured. */
const GRID = 1000;
/** Enough to place the figures of a page, however many points its plots have. */
const MOST_MARKS = 3000;

/** One open page. */
export class Page {
  constructor(private readonly api: Pdfium, private readonly page: number) {}

  text(): string {
    const { api } = this;
    const text = api.FPDFText_LoadPage(this.page);
    const count = Math.max(0, api.FPDFText_CountChars(text));
    const bytes = this.#filled(2 * count + 2, (at) => api.FPDFText_GetText(text, 0, count, at));
    api.FPDFText_ClosePage(text);
    // PDFium ends lines with CRLF, and has a character of its own for a hyphen that ends one.
    return new TextDecoder("utf-16le").decode(bytes).replace(/[\r\0]/g, "").replaceAll("\ufffe", "-\n");
  }

  marks(): Mark[] {
    const { api, page } = this;
    const marks: Mark[] = [];
    for (let index = 0, count = api.FPDFPage_CountObjects(page); index < count && marks.length < MOST_MARKS; index++) {
      const object = api.FPDFPage_GetObject(page, index);
      const type = api.FPDFPageObj_GetType(object);
      if (type === TEXT) continue;
      const bounds = this.#filled(16, (at) => api.FPDFPageObj_GetBounds(object, at, at + 4, at + 8, at + 12));
      const [left, bottom, right, top] = new Float32Array(bounds.buffer);
      // The page may be turned or cropped.
      const [x1, y1, x2, y2] = [...this.#onGrid(left!, top!), ...this.#onGrid(right!, bottom!)];
      marks.push({
        left: Math.min(x1, x2),
        top: Math.min(y1, y2),
        right: Math.max(x1, x2),
        bottom: Math.max(y1, y2),
        weight: type === PATH ? Math.ceil(api.FPDFPath_CountSegments(object) / 5) : FIGURE_WEIGHT,
      });
    }
    return marks;
  }

  /** The page as a viewer shows it, with its longer side this many pixels. */
  picture(side: number): Bitmap {
    const { api, page } = this;
    const sides = [api.FPDF_GetPageWidthF(page), api.FPDF_GetPageHeightF(page)];
    const [width = 1, height = 1] = sides.map((each) => Math.ceil(each / Math.max(...sides) * side));
    const bitmap = api.FPDFBitmap_Create(width, height, 1);
    if (!bitmap) throw new MercuryError("a page cannot be drawn");
    api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    api.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS | AS_RGBA);
    const start = api.FPDFBitmap_GetBuffer(bitmap);
    const data = api.pdfium.HEAPU8.slice(start, start + width * height * 4);
    api.FPDFBitmap_Destroy(bitmap);
    return { width, height, data };
  }

  #onGrid(x: number, y: number): [number, number] {
    const point = this.#filled(8, (at) => this.api.FPDF_PageToDevice(this.page, 0, 0, GRID, GRID, 0, x, y, at, at + 4));
    const [across = 0, down = 0] = new Int32Array(point.buffer);
    return [across / GRID, down / GRID];
  }

  /** What a call writes into some of PDFium's memory. */
  #filled(length: number, fill: (address: number) => void): Uint8Array {
    const { pdfium } = this.api;
    const address = pdfium.wasmExports.malloc(length);
    pdfium.HEAPU8.fill(0, address, address + length);
    fill(address);
    const bytes = pdfium.HEAPU8.slice(address, address + length);
    pdfium.wasmExports.free(address);
    return bytes;
  }
}
