// Small helpers for text that people read.

/** "1 line", "2 lines". */
export const counted = (count: number, one: string, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

/** The first of some names, and then "and 3 more" for the rest. */
export const firstFew = (names: readonly string[], most: number): string[] =>
  names.length > most ? [...names.slice(0, most), `and ${names.length - most} more`] : [...names];

/** Text as a Markdown code block. The fence is longer than any run of backticks inside, so the text cannot close it. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

export function sizeInWords(bytes: number): string {
  return bytes < 999_500 ? `${Math.max(1, Math.round(bytes / 1000))} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
