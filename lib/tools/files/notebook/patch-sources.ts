// ApplyPatch for a notebook: it works on the cells' text, as Read shows it.
import { attempt } from "../../../protocol/errors.ts";
import { applyHunks } from "../apply-hunks.ts";
import { fromByteText, toByteText } from "../byte-text.ts";
import type { Hunk } from "../parse-patch.ts";
import { joined, parseNotebook } from "./parse-notebook.ts";
import { withSources } from "./splice-cells.ts";

/** One that only adds lines, under no header, would fit every cell. */
const saysWhere = ({ anchors, lines }: Hunk) => anchors.length > 0 || lines.some(({ sign }) => sign !== "+");

/** Each cell in turn takes as many of the next hunks as fit it. */
export function patchNotebook(content: string, hunks: readonly Hunk[], notFound: (text: string) => Error): string {
  const cells = hunks.every(saysWhere) ? parseNotebook(content)?.cells ?? [] : [];
  const sources = new Map<number, string>();
  let done = 0;
  for (const [index, { source }] of cells.entries()) {
    const [text, first] = [toByteText(joined(source)), done];
    for (; done < hunks.length; done++) {
      const after = attempt(() => applyHunks(text, hunks.slice(first, done + 1), (lines) => new Error(lines)));
      if (after === undefined) break;
      sources.set(index, fromByteText(after));
    }
  }
  if (done > 0 && done === hunks.length) return withSources(content, sources);
  // Metadata is patched as the JSON that it is.
  return applyHunks(content, hunks, notFound);
}
