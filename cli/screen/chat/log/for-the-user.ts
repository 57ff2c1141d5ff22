// A tool's result is written for the model: first what happened, then what to do about it. The user gets the first.

/** Up to the end of the first sentence, or of the first line. */
export const firstSentence = (text: string): string =>
  /^.*?(?=\.(?: [A-Z]|$)|$)/m.exec(text.trimStart().slice(0, 2000))![0];

/** Why a call was refused. */
export function refusalWords(output: string): string {
  const declined = /^The user declined this call(?:: (.*))?/s.exec(output);
  if (declined) return declined[1] ? `You declined: ${declined[1]}` : "You declined";
  return output.replace(/\s*This needs the user's approval.*/s, " No answer came.")
    .replace(/the user approves the plan\..*/, "you approve the plan.");
}

/** What a command printed, apart from the notes in brackets that Mercury put after it. */
export function splitNotes(output: string): { printed: string; notes: string[] } {
  const lines = output.trimEnd().split("\n");
  const notes: string[] = [];
  while (/^\[(Interrupted|[A-Z][a-z]+,? .*)\]$/.test(lines.at(-1) ?? "")) notes.unshift(lines.pop()!.slice(1, -1));
  return {
    printed: lines.join("\n").replace(/(?<=characters left out\. )Search or read/, "See"),
    notes: notes.map(firstSentence),
  };
}

/** A report of background work, as its heading and what follows. */
export function splitReport(text: string): { title: string; body: string } {
  const [first = "", ...rest] = text.split("\n");
  return { title: firstSentence(first).replace(/:\s*$/, ""), body: rest.join("\n").trim() };
}
