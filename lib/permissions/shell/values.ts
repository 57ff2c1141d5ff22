// An argument is a string in which two control characters stand for what only running the line would tell.

/** Stands for any text at all. No real argument holds a NUL. */
export const UNKNOWN = "\u0000";

/** Stands for text that cannot climb out of a folder or be an option: a date, a number, a name that `find` found. */
export const SOME_NAME = "\u0001";

/** Stands for the id of Mercury's own process. */
export const OWN_PROCESS = `${SOME_NAME}mercury`;

/** Follows `SOME_NAME`, to say which command's list the name is from. Unicode sets these aside for a program's use. */
export const listMark = (index: number) => (index < 32 ? String.fromCharCode(0xfdd0 + index) : "");
const LIST_MARKS = /[\ufdd0-\ufdef]/g;

export const isUnknown = (value: string) => value.includes(UNKNOWN);

/** Whether every character is known, with no stand-in and no wildcard. */
export const isExact = (value: string) =>
  !isUnknown(value) && !value.includes(SOME_NAME) && !/[*?]|\[[^[]+\]/.test(value);

/** A value as people and rules see it. */
export const shown = (value: string) =>
  value.replaceAll(UNKNOWN, "…").replaceAll(SOME_NAME, "*").replace(LIST_MARKS, "");

/** The last segment of a path, whichever slashes it uses. */
export const lastSegment = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? "";

/** Whether a word is in a list whose items are separated by spaces. */
export const isAmong = (word: string, list: string) => word !== "" && ` ${list} `.includes(` ${word} `);
