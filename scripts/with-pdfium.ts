import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";
import type { Builder } from "./without-ajv.ts";

const WASM = fileURLToPath(import.meta.resolve("@embedpdf/pdfium/pdfium.wasm"));
/** Levels of Brotli compression. */
const [QUICK, SMALL] = [2, 10];

/** A bundler plugin that packs PDFium: as a file inside an executable, and as text in a bundle. */
export const withPdfium = ({ asFile, small }: { asFile: boolean; small?: boolean }) => ({
  name: "with-pdfium",
  setup(build: Builder) {
    const params = { [constants.BROTLI_PARAM_QUALITY]: small ? SMALL : QUICK };
    const packed = () => brotliCompressSync(readFileSync(WASM), { params });
    build.onLoad({ filter: /pdfium\.wasm$/ }, () => ({ contents: packed(), loader: "file" }));
    build.onLoad({ filter: /pdfium-wasm\.ts$/ }, () => {
      const [imports, bytes] = asFile
        ? [`import file from ${JSON.stringify(WASM)}; import { readFileSync } from "node:fs";`, "readFileSync(file)"]
        : ["", `Buffer.from("${packed().toString("base64")}", "base64")`];
      const contents = `${imports} import { brotliDecompressSync } from "node:zlib";
        export const pdfiumWasm = () => brotliDecompressSync(${bytes});`;
      return { contents, loader: "js" };
    });
  },
});
