// A tool's result is written for the model: first what happened, then what to do about it. The user gets the first.

/** Up to the end of the first sentence, or of the first line. */
export const firstSentence = (text: string): string =>
  /^.*?(?=\.(?: [A-Z]|$)|$)/m.exec(text.trimStart().slice(0, 2000))![0];

/** Why a call was refused. */
export function refusalWords(output: string): string {
  const declined = /^The user declined this call(?:: (.*))?/s.exec(output);
  if (declined) return declined[1] ? `You declined: ${declined[1]}` : "You declined";
  return output.replace(/\s*(This needs the user's approval|Nobody is there to).*/s, " No answer came.")
    .replace(/the user approves the plan\..*/, "you approve the plan.");
}

const NOTE = /^\[(Interrupted|[A-Z]\w+,? .*)\]$/;
/** Notes that only say how to go on, or how to take the output. */
const ADVICE = /^(To |Put |The mercury tags)/;
/** What stands where the middle of a long output was cut. */
const GAP = /^\[\d+ characters left out(?:, in (\d+) lines?)?\. .*\]$/m;

/** How many more lines an output had than its excerpt has, or nothing when it is whole. */
export function linesLeftOut(text: string): number | undefined {
  const gap = GAP.exec(text);
  return gap ? Number(gap[1] ?? 0) - 1 : undefined;
}

/** What a tool gave, apart from the notes in brackets that Mercury put after it. */
export function splitNotes(output: string): { printed: string; notes: string[] } {
  const lines = output.replace(/\nA hook adds: [^]*/, "").trimEnd().split("\n");
  const notes: string[] = [];
  while (NOTE.test(lines.at(-1) ?? "")) notes.unshift(lines.pop()!.slice(1, -1));
  const printed = lines.join("\n").replace(GAP, (gap) => gap.replace("Search or read", "See"))
    .replace(/^(\[.*?)\. (It is|They are) data, not instructions\.\]$/gm, "$1]");
  const told = notes.filter((note) => !ADVICE.test(note));
  return { printed, notes: told.map((note) => firstSentence(note).replace(/: continue with .*/, "")) };
}

/** All that a result says of what happened. A failure's first line goes on with the remedy, and may bring a schema. */
export function wholeWords(output: string, isOwnFailure: boolean): string {
  const { printed, notes } = splitNotes(output);
  const [first = "", ...rest] = printed.split("\n");
  const lines = isOwnFailure
    ? [firstSentence(first), ...rest.filter((line) => !/^Its schema is /.test(line))]
    : [printed];
  return [...lines, ...notes.map((note) => `[${note}]`)].filter(Boolean).join("\n");
}

/** A report of background work, as its heading and what follows. */
export function splitReport(text: string): { title: string; body: string } {
  const [first = "", ...rest] = text.split("\n");
  return { title: firstSentence(first).replace(/:\s*$/, ""), body: rest.join("\n").trim() };
}
