// The only file that names the JSONC parser.
import type * as Parser from "jsonc-parser";
import process from "node:process";

export type { Node as JsoncNode, ParseError } from "jsonc-parser";

/**
 * Loads the parser on first use, without an await. A bundle needs its ESM entry, since the other one hides its imports
 * from the bundler; Deno, which has no `require` of its own, can only load that other one.
 */
export function jsoncParser(): typeof Parser {
  if (!("Deno" in globalThis)) return require("jsonc-parser/lib/esm/main.js");
  return process.getBuiltinModule("node:module").createRequire(import.meta.url)("jsonc-parser");
}
