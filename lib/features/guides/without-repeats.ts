// People keep one guide for each agent, and copy between them. The model should read each passage once.
import type { Guide } from "./guide-reader.ts";

/** A fenced block, a heading, or a paragraph or list item with the lines that continue it. */
const PASSAGE =
  /^(`{3,}|~{3,})[^]*?(?:^\1.*|(?![^]))\n*|^#{1,6} .*\n*|^.+(?:\n+[ \t].*|\n(?!#{1,6} |[-*+] |\d+[.)] |```|~~~).+)*\n*/gm;
const HEADING = /^#{1,6} /;

interface Passage {
  text: string;
  /** The same words under another heading may mean something else. A file's title is no such heading. */
  key: string;
}

function passagesOf(guide: string): Passage[] {
  let heading = "";
  return [...guide.matchAll(PASSAGE)].map(([text], index) => {
    if (HEADING.test(text)) heading = index === 0 && text.startsWith("# ") ? "" : text.trim();
    return { text, key: `${heading}\n${text.replace(/\s+/g, " ").trim()}` };
  });
}

function newPart(guide: string, told: Set<string>): string {
  const passages = passagesOf(guide);
  const isRepeat = ({ text, key }: Passage) => !HEADING.test(text) && told.has(key);
  if (!passages.some(isRepeat)) return guide;
  // From the end, since a heading or a line that ends in a colon stays for the sake of what follows it.
  let leadsToNew = false;
  const kept = passages.toReversed().filter((passage, index, all) => {
    if (HEADING.test(passage.text)) {
      const isKept = leadsToNew;
      leadsToNew = isKept && HEADING.test(all[index + 1]?.text ?? "");
      return isKept;
    }
    const isKept = !isRepeat(passage) || (leadsToNew && /:\s*$/.test(passage.text));
    leadsToNew ||= isKept;
    return isKept;
  });
  return kept.reverse().map(({ text }) => text).join("");
}

/** Each guide less what those ahead of it say. One that adds nothing is left out. */
export function withoutRepeats(guides: Guide[], earlier: Guide[] = []): Guide[] {
  if (guides.length + earlier.length < 2) return guides;
  const paths = new Set<string>();
  const told = new Set<string>();
  function note({ path, text }: Guide): void {
    paths.add(path);
    for (const { key } of passagesOf(text)) told.add(key);
  }
  earlier.forEach(note);
  return guides.flatMap((guide) => {
    const text = paths.has(guide.path) ? "" : newPart(guide.text, told);
    note(guide);
    return text.trim() ? [{ path: guide.path, text }] : [];
  });
}
