import { attempt } from "../../protocol/errors.ts";
import { MAX_JSON_DEPTH } from "../../protocol/limits.ts";
import type { JsonObject } from "../../protocol/messages.ts";

const TOKEN = /\s*("[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}[\],:]|[-+.\w]+)/y;

export interface FoundObject {
  object: JsonObject;
  start: number;
  end: number;
}

/** The outermost JSON objects that stand in some other text. */
export function objectsIn(text: string): FoundObject[] {
  const found: FoundObject[] = [];
  for (const { index: start } of text.matchAll(/\{\s*["}]/g)) {
    if (start < (found.at(-1)?.end ?? 0)) continue;
    const end = closingOf(text, start);
    const object = end && attempt(() => JSON.parse(text.slice(start, end)));
    if (end && object) found.push({ object, start, end });
  }
  return found;
}

function closingOf(text: string, start: number): number | undefined {
  TOKEN.lastIndex = start;
  let depth = 0;
  for (let token; depth <= MAX_JSON_DEPTH && (token = TOKEN.exec(text)?.[1]);) {
    if (token === "{" || token === "[") depth++;
    else if ((token === "}" || token === "]") && --depth === 0) return TOKEN.lastIndex;
  }
}
