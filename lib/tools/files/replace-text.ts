// One replacement in one text. Contents are byte text, and an error gives only its reason.
import { MercuryError } from "../../protocol/errors.ts";
import type { ToolEnv } from "../tool-env.ts";
import { BOM, lineEndingAt, toByteText } from "./byte-text.ts";
import { looseSplice } from "./loose-splice.ts";
import { nearestMatch } from "./nearest-match.ts";
import { applySplices, findSplices, type Splice, withoutOverlaps } from "./splice.ts";

const MAX_LISTED_LINES = 10;

/** `old_string` names no place in the file. */
export class Miss extends MercuryError {
  constructor(readonly oldStringIs: "empty" | "not in it", advice: string) {
    super(`old_string is ${oldStringIs}. ${advice}`);
  }
}

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** The file that the text is from. */
export interface Target {
  path: string;
  toolEnv: ToolEnv;
}

export interface Replaced {
  after: string;
  /** Such as `lines 3, 9`. */
  where: string;
  /** Sentences for the model, each after a space. */
  note: string;
}

export function matchesOf(content: string, { old_string, new_string }: Replacement, { path, toolEnv }: Target) {
  const [old, replacement] = [toByteText(old_string), toByteText(new_string)];
  const exact = findSplices(content, old, replacement);
  const loose = exact.length === 0 && toolEnv.mayRead(path) ? looseSplice(content, old, replacement) : undefined;
  return { found: loose ? [loose] : exact, isLoose: loose !== undefined };
}

export function replaceText(content: string, replacement: Replacement, target: Target): Replaced {
  const { found, isLoose } = matchesOf(content, replacement, target);
  if (found.length === 0) {
    const nearest = nearestMatch(target.path, content, replacement.old_string, target.toolEnv);
    throw new Miss("not in it", nearest);
  }
  if (found.length > 1 && !replacement.replace_all) {
    throw new MercuryError(
      `old_string matches ${found.length} places, at ${lineList(content, found)}. `
        + "Add neighbouring lines to pick one, or set replace_all.",
    );
  }
  const splices = withoutOverlaps(found);
  const after = applySplices(content, splices);
  if (after === content) throw new MercuryError("new_string is the same as the text that it would replace.");
  const note = isLoose
    ? " old_string matched only when whitespace was ignored, and the file's indentation was kept."
    : "";
  return { after, where: lineList(content, splices), note };
}

/** Adds whole lines after a line, or at the top for 0. */
export function insertText(content: string, line: number, text: string): Replaced {
  let start = content.startsWith(BOM) ? BOM.length : 0;
  for (let passed = 0; passed < line; passed++) {
    if (start === content.length) throw new MercuryError(`insert_line is ${line}, but it ends at line ${passed}.`);
    start = content.indexOf("\n", start) + 1 || content.length;
  }
  const ending = lineEndingAt(content, start);
  const lines = toByteText(text).replace(/\r?\n$/, "").replace(/\r?\n/g, ending);
  const isUnended = line > 0 && content[start - 1] !== "\n";
  const after = applySplices(content, [{ start, end: start, text: isUnended ? ending + lines : lines + ending }]);
  return { after, where: `line ${line + 1}`, note: "" };
}

function lineList(content: string, splices: readonly Splice[]): string {
  let [line, ending] = [1, content.indexOf("\n")];
  const lines = splices.slice(0, MAX_LISTED_LINES).map(({ start }) => {
    for (; ending >= 0 && ending < start; line++) ending = content.indexOf("\n", ending + 1);
    return line;
  });
  const more = splices.length > lines.length ? ` and ${splices.length - lines.length} more` : "";
  return `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}${more}`;
}
