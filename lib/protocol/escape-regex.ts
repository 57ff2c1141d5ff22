/** A pattern that matches just this text, in JavaScript and in ripgrep. */
export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
