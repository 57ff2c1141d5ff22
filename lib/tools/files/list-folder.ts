import { readdirSync } from "node:fs";
import { join } from "node:path";
import { counted } from "../../protocol/words.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import { MAX_OUTPUT_CHARS, roomFor } from "../excerpt.ts";
import type { ToolEnv } from "../tool-env.ts";
import { ok, type ToolResult } from "../tool.ts";

const DEFAULT_NAMES = 500;

/** Read for a folder: its own entries, less those that the rules hide. `offset` and `limit` count them. */
export function listFolder(
  path: string,
  { offset = 1, limit = DEFAULT_NAMES }: { offset?: number; limit?: number },
  toolEnv: ToolEnv,
): ToolResult {
  const names = readdirSync(path).sort();
  const room = roomFor(MAX_OUTPUT_CHARS, toolEnv);
  let next = Math.max(0, offset < 0 ? names.length + offset : offset - 1);
  let text = "";
  for (const end = Math.min(names.length, next + limit); next < end && text.length < room; next++) {
    const name = names[next]!;
    if (!toolEnv.mayRead(join(path, name))) continue;
    const shown = /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
    text += `\n${shown}${isFolder(join(path, name)) ? "/" : ""}`;
  }
  const more = next < names.length ? `\n[More follows: continue with offset ${next + 1}.]` : "";
  return ok(`[A folder that holds ${counted(names.length, "name")}.]${text}${more}`);
}
