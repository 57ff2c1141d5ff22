import { diffChars } from "diff";

/** How many letters must be added to one word, or taken from it, to give the other. */
export const distance = (one: string, other: string) =>
  diffChars(one, other).reduce((sum, { added, removed, value }) => sum + (added || removed ? value.length : 0), 0);
