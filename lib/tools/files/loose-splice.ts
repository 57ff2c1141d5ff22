// Finds text that differs from the file's only in whitespace. All strings here are byte text.
import { lineEndingAt } from "./byte-text.ts";
import type { Splice } from "./splice.ts";

const SPACES_PER_TAB = 4;

const indentOf = (line: string) => /^[ \t]*/.exec(line)![0];
const isBlank = (line: string) => /^[ \t\r]*$/.test(line);

/** Space may differ anywhere in a line, but it still parts two words. */
const gist = (line: string) => line.replace(/[ \t\r]+/g, " ").replace(/(?<![\w\x80-\xff]) | (?![\w\x80-\xff])/g, "");

/** The splice for the only run of whole lines that `old` matches but for whitespace. It keeps the file's indentation. */
export function looseSplice(content: string, old: string, replacement: string): Splice | undefined {
  const wanted = old.split("\n").filter((line) => !isBlank(line));
  const gists = wanted.map(gist);
  const lines = [...content.matchAll(/(?<=^(?:\xef\xbb\xbf)?|\n)(?!\xef\xbb\xbf)[^\r\n]+/g)].filter(([line]) =>
    !isBlank(line)
  );
  const known = lines.map(([line]) => gist(line));
  const starts = [...known.keys()].filter((start) => gists.every((each, offset) => known[start + offset] === each));
  if (wanted.length === 0 || starts.length !== 1) return undefined;

  const found = lines.slice(starts[0], starts[0]! + wanted.length);
  const indent = reindenter(wanted.map((line, index) => [indentOf(line), indentOf(found[index]![0])]));
  if (!indent) return undefined;
  const start = found[0]!.index;
  const end = found.at(-1)!.index + found.at(-1)![0].length;
  const ending = lineEndingAt(content, start);
  // Blank lines around the old text matched nothing, so as many go from around the new.
  const margin = (text: string, edge: RegExp) => edge.exec(text)![0].split("\n").length - 1;
  const [head, tail] = [/^\s*/, /\s*$/].map((edge) => Math.min(margin(old, edge), margin(replacement, edge)));
  const newLines = replacement.split(/\r?\n/).slice(head, -tail! || undefined);
  if (newLines.every(isBlank)) {
    return { start, end: content.startsWith(ending, end) ? end + ending.length : end, text: "" };
  }
  // A line that the edit leaves as it was keeps the file's own bytes.
  const text = newLines.map((line) => {
    const kept = wanted.indexOf(line);
    if (kept >= 0) return found[kept]![0];
    return isBlank(line) ? "" : indent(indentOf(line)) + line.slice(indentOf(line).length);
  });
  return { start, end, text: text.join(ending) };
}

/** Maps the model's indentation to the file's. Nothing, when the pairs contradict each other. */
function reindenter(pairs: [written: string, actual: string][]): ((written: string) => string) | undefined {
  const known = new Map(pairs.toSorted(([a], [b]) => a.length - b.length));
  if (pairs.some(([written, actual]) => known.get(written) !== actual)) return undefined;
  const [[written, actual], [nextWritten, nextActual] = ["", ""]] = [...known] as [[string, string], [string, string]?];
  const unit = pairs.some(([, each]) => each.includes("\t")) ? "\t" : " ";
  const usesTabs = (text: string) => text.includes("\t");
  // How many of the file's characters stand for one of the model's.
  const measured = known.size > 1 && (nextActual.length - actual.length) / (nextWritten.length - written.length);
  function ratioFor(indent: string): number {
    if (measured && measured > 0 && Number.isFinite(measured)) return measured;
    if (usesTabs(indent) === (unit === "\t")) return 1;
    if (unit === " ") return SPACES_PER_TAB;
    return actual && written ? actual.length / written.length : 1 / SPACES_PER_TAB;
  }
  return (indent) =>
    known.get(indent)
      ?? unit.repeat(Math.max(0, actual.length + Math.round((indent.length - written.length) * ratioFor(indent))));
}
