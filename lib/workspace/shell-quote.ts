/** A text as one literal word of a POSIX shell. */
export const shellQuote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** A shell line of these words, with quotes only where a person would type them. */
export const shellLine = (words: readonly string[]) =>
  words.map((word) => (/^[\w./:@+-]+$/.test(word) ? word : shellQuote(word))).join(" ");
