// deno-lint-ignore-file no-control-regex
// What keys come to when a shell reads them.
import { ENTER, isText } from "./keys.ts";

/** The line that is being typed. It is unknown after a key whose effect depends on the shell, such as Tab or Up. */
export interface TypedLine {
  text: string;
  isKnown: boolean;
}

export const EMPTY_LINE: TypedLine = { text: "", isKnown: true };

export const INTERRUPT = "\x03";
export const KILL_LINE = "\x15";
const BACKSPACES = ["\x7f", "\b"];
/** C-d, C-l, C-z and C-\, which add nothing to an empty line. */
const BARE_KEYS = /^[\x04\x0c\x1a\x1c]$/;
/** Keys that edit a line and run nothing. Others may: C-o and M-C-e do, with no Enter. */
const EDITING_KEYS = /^([\x01\x02\x04-\x07\t\x0b\x0c\x0e\x10\x12\x14\x17\x19\x1a\x1c]|\x1b\[([A-DFHZ]|3~))$/;
/** `!!`, `!rm` and `^old^new` stand for earlier lines. */
const FROM_HISTORY = /^\^|(?<![\\$[{])!(?![\s=("]|$)/;

const usesHistory = (text: string) => FROM_HISTORY.test(/["\\]/.test(text) ? text : text.replace(/'[^']*'/g, ""));

export interface Typing {
  /** The lines that Enter has ended. */
  entered: string[];
  /** Whether nothing can run but these lines. */
  isKnown: boolean;
  line: TypedLine;
}

export function typeOn(start: TypedLine, pieces: readonly string[]): Typing {
  const typing: Typing = { entered: [], isKnown: true, line: start };
  for (const piece of pieces) {
    const { text, isKnown } = typing.line;
    if (piece === ENTER) {
      typing.entered.push(text);
      typing.isKnown &&= isKnown && !usesHistory(text);
      typing.line = EMPTY_LINE;
    } else if (piece === INTERRUPT) typing.line = EMPTY_LINE;
    else if (piece === KILL_LINE) typing.line = { text: "", isKnown };
    else if (isText(piece)) typing.line = { text: text + piece, isKnown };
    // How much of an accented letter or an emoji is erased depends on the locale.
    else if (BACKSPACES.includes(piece)) {
      typing.line = { text: text.slice(0, -1), isKnown: isKnown && !/[^ -~]$/.test(text) };
    } else if (text !== "" || !BARE_KEYS.test(piece)) {
      typing.line = { text, isKnown: false };
      typing.isKnown &&= EDITING_KEYS.test(piece);
    }
  }
  return typing;
}
