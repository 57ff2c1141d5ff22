// Other people's words, made fit to quote to a model.

/** Text that can neither open nor close `<mercury>`, nor a tag whose name starts with one of `others`. */
export function escapeTags(text: string, ...others: string[]): string {
  return text.replace(new RegExp(`<(?=\\W{0,8}(${["mercury", ...others].join("|")}))`, "gi"), "&lt;");
}

/** Text that cannot start a line of its own, and so cannot pass for the next item of a list. */
export const indented = (text: string): string => text.replace(/\r\n?|\n/g, "\n  ");
