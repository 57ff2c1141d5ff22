import * as v from "valibot";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { shownPath } from "../paths.ts";
import type { ToolEnv } from "../tool-env.ts";
import { defineTool } from "../tool.ts";
import { TRAITS } from "../traits.ts";
import { BOM, toByteText } from "./byte-text.ts";
import { changesFiles, contentOf, type Plan, type Unsaved } from "./changes.ts";

const input = v.object({ file_path: v.string(), content: v.string() });

export const write = defineTool({
  ...TRAITS.Write,
  description: "Create a file and its folders, or replace a file that you have read whole. Prefer Edit for changes.",
  input,
  effects: ({ file_path }, { place }) => [{ kind: "write", path: absolutePath(file_path, place), how: "change" }],
  ...changesFiles(planWrite, ({ file_path }, { place }) => [absolutePath(file_path, place)]),
});

function planWrite({ file_path, content }: v.InferOutput<typeof input>, toolEnv: ToolEnv, unsaved?: Unsaved): Plan {
  const path = absolutePath(file_path, toolEnv.place);
  const before = contentOf(path, toolEnv, unsaved);
  const given = toByteText(content);
  const after = styledLike(before, given);
  const verb = before === undefined ? "Created" : "Replaced";
  const kept = after === given ? "" : ", keeping its line endings and byte-order mark as they were";
  return {
    changes: [{ path, before, after, replaces: true }],
    summary: `${verb} ${shownPath(path, toolEnv.place)}${kept}.`,
  };
}

/** Read shows neither a BOM nor CRLF, so new content takes them from the file that it replaces. */
export function styledLike(before: string | undefined, content: string): string {
  if (!before || !content) return content;
  const isCrlf = before.includes("\r\n") && !/(?<!\r)\n/.test(before);
  const bom = before.startsWith(BOM) && !content.startsWith(BOM) ? BOM : "";
  return bom + (isCrlf ? content.replace(/\r?\n/g, "\r\n") : content);
}
