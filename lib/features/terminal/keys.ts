// deno-lint-ignore-file no-control-regex
export const ENTER = "\r";
export const ESCAPE = "\x1b";

const NAMED: Record<string, string> = {
  "enter cr return": ENTER,
  "esc escape": ESCAPE,
  "tab": "\t",
  "s-tab shift-tab": "\x1b[Z",
  "bs backspace": "\x7f",
  "space": " ",
  "lt": "<",
  "up arrowup": "\x1b[A",
  "down arrowdown": "\x1b[B",
  "right arrowright": "\x1b[C",
  "left arrowleft": "\x1b[D",
  "home": "\x1b[H",
  "end": "\x1b[F",
  "insert": "\x1b[2~",
  "del delete": "\x1b[3~",
  "pageup": "\x1b[5~",
  "pagedown": "\x1b[6~",
  ...Object.fromEntries([..."PQRS"].map((letter, at) => [`f${at + 1}`, `\x1bO${letter}`])),
  ...Object.fromEntries([15, 17, 18, 19, 20, 21, 23, 24].map((code, at) => [`f${at + 5}`, `\x1b[${code}~`])),
};
const BY_NAME = new Map(Object.entries(NAMED).flatMap(([names, sent]) => names.split(" ").map((name) => [name, sent])));

function keyNamed(name: string): string | undefined {
  const [, modifier, letter = ""] = /^(c|ctrl|m|a|alt)[-+](.)$/i.exec(name) ?? [];
  if (!modifier) return BY_NAME.get(name.toLowerCase().replace("+", "-"));
  return /^c/i.test(modifier) ? String.fromCharCode(letter.toUpperCase().charCodeAt(0) & 0x1f) : ESCAPE + letter;
}

export const isText = (piece: string): boolean => !/[\x00-\x1f\x7f]/.test(piece);

/** What to send: each piece is a run of plain text, or one other key. A name that is no key's is text, as `<div>` is. */
export function piecesOf(keys: string): string[] {
  const pieces: string[] = [];
  for (const [token, name] of keys.matchAll(/<([^<>\s]+)>|\r\n|\x1b\[[\d;]*[A-Z~]|[^]/gu)) {
    const piece = name ? keyNamed(name) ?? token : token.replace(/\r?\n/, ENTER);
    if (isText(piece) && pieces.length > 0 && isText(pieces.at(-1)!)) pieces[pieces.length - 1] += piece;
    else pieces.push(piece);
  }
  return pieces;
}

/** A full-screen program asks for its arrows in another form. */
export const asApplicationKey = (piece: string): string => piece.replace(/^\x1b\[([A-DFH])$/, "\x1bO$1");
