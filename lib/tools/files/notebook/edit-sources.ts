// Edit for a notebook: it works on the cells' text, as Read shows it.
import { MercuryError } from "../../../protocol/errors.ts";
import { fromByteText, toByteText } from "../byte-text.ts";
import { matchesOf, type Replaced, type Replacement, replaceText, type Target } from "../replace-text.ts";
import { joined, parseNotebook } from "./parse-notebook.ts";
import { withSources } from "./splice-cells.ts";

export const OLD_OUTPUT = " Its output is from before the change, until the notebook is run again.";

export function replaceInNotebook(content: string, replacement: Replacement, target: Target): Replaced {
  const notebook = parseNotebook(content);
  if (!notebook) return replaceText(content, replacement, target);
  const cells = notebook.cells.map(({ source, outputs }, index) => {
    const text = toByteText(joined(source));
    return { index, text, hasOutput: Object(outputs).length > 0, ...matchesOf(text, replacement, target) };
  });
  const matching = cells.filter(({ found }) => found.length > 0);
  const exact = matching.filter(({ isLoose }) => !isLoose);
  const chosen = exact.length > 0 ? exact : matching;
  const where = `${chosen.length === 1 ? "cell" : "cells"} ${chosen.map(({ index }) => index + 1).join(", ")}`;

  if (chosen.length === 0) {
    // Metadata is edited as the JSON that it is.
    if (matchesOf(content, replacement, target).found.length > 0) return replaceText(content, replacement, target);
    throw new MercuryError("old_string is in none of its cells. Read it, and copy the text from one cell.");
  }
  if (chosen.length > 1 && !(replacement.replace_all && exact.length > 0)) {
    throw new MercuryError(`old_string is in ${where}. Add neighbouring lines to pick one, or set replace_all.`);
  }
  const results = chosen.map(({ text }) => replaceText(text, replacement, target));
  const sources = new Map(chosen.map(({ index }, at) => [index, fromByteText(results[at]!.after)]));
  return {
    after: withSources(content, sources),
    where: chosen.length === 1 ? `${where}, ${results[0]!.where}` : where,
    note: results[0]!.note + (chosen.some(({ hasOutput }) => hasOutput) ? OLD_OUTPUT : ""),
  };
}
