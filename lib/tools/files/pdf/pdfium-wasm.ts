// A build replaces this file with one that holds the bytes: see scripts/with-pdfium.ts.
import { readFileSync } from "node:fs";

export const pdfiumWasm = (): Uint8Array => readFileSync(new URL(import.meta.resolve("@embedpdf/pdfium/pdfium.wasm")));
