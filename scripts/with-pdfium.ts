import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";
import type { Builder } from "./without-ajv.ts";

const WASM = fileURLToPath(import.meta.resolve("@embedpdf/pdfium/pdfium.wasm"));
/** Levels of Brotli compression. */
const [QUICK, SMALL] = [2, 10];

/** Bun compiles WebAssembly to machine code only if it finds the file plain. Packed, it would be interpreted. */
type Form = "plain file" | "packed file" | "packed text";

/** A bundler plugin that takes PDFium along: as a file inside an executable, and as text in a bundle. */
export const withPdfium = (form: Form, small?: boolean) => ({
  name: "with-pdfium",
  setup(build: Builder) {
    const params = { [constants.BROTLI_PARAM_QUALITY]: small ? SMALL : QUICK };
    const isPlain = form === "plain file";
    const stored = () => isPlain ? readFileSync(WASM) : brotliCompressSync(readFileSync(WASM), { params });
    build.onLoad({ filter: /pdfium\.wasm$/ }, () => ({ contents: stored(), loader: "file" }));
    build.onLoad({ filter: /pdfium-wasm\.ts$/ }, () => {
      const [imports, bytes] = form === "packed text"
        ? ["", `Buffer.from("${stored().toString("base64")}", "base64")`]
        : [`import file from ${JSON.stringify(WASM)}; import { readFileSync } from "node:fs";`, "readFileSync(file)"];
      const contents = `${imports} import { brotliDecompressSync } from "node:zlib";
        export const pdfiumWasm = () => ${isPlain ? bytes : `brotliDecompressSync(${bytes})`};`;
      return { contents, loader: "js" };
    });
  },
});
