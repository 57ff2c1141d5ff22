import { maskShapes } from "../../tools/secret-shapes.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";

const NAME = String.raw`(?:pass(?:word|phrase|wd)|secret|token|(?:api|access|secret|private)[ _-]?key)`;
/** Letters and digits mixed, and neither a variable, a path nor an address. */
const VALUE = String.raw`(?![$<{[~/.]|\w+://)(?=\S{0,200}\d)(?=\S{0,200}[a-z])(?![\w-]+/[\w/-]+\.)[^\s"'\x60]{6,}`;

/** How people state a secret in a sentence. The first group is what leads up to it. */
const STATED = new RegExp(String.raw`(${NAME}["']?(?:(?: for \S+)? is:? | ?[:=] ?)["'\x60]?)${VALUE}`, "gi");

/** A text with the session's own secrets masked, and whatever else reads like a secret. */
export function withoutSecrets(text: string, toolEnv: Pick<ToolEnv, "mask">): string {
  return maskShapes(toolEnv.mask(text)).replace(STATED, "$1[masked:secret]");
}
