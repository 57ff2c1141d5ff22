import { after, before, lineEnd, lineStart, type Motion, motion, type Span, textObject } from "./vim-motions.ts";

/** A text and its caret. */
export interface Buffer {
  text: string;
  at: number;
}

/** The commands that are short for others. */
const SHORT: Record<string, string> = { x: "dl", X: "dh", D: "d$", C: "c$", s: "cl", S: "cc", Y: "yy" };
const COMMAND = /^([1-9]\d*)?([dcy])?([1-9]\d*)?(.*)$/su;
const MAX_COUNT = 999;

const spliced = (text: string, [from, to]: Span, put = "") => text.slice(0, from) + put + text.slice(to);

function repeated({ text, at }: Buffer, keys: string, count: number): Motion | undefined {
  let last = motion(text, at, keys);
  while (last && --count > 0) last = motion(text, last.to, keys) ?? last;
  return last;
}

/** Vim's normal mode, as changes to a buffer. Insert mode is the editor as it always is. */
export class Vim {
  isInserting = true;
  #pending = "";
  #register = { text: "", isLines: false };
  readonly #undo: Buffer[] = [];

  /** Whether a command has been begun. */
  get isPending(): boolean {
    return this.#pending !== "";
  }

  escape(buffer: Buffer): Buffer {
    const wasInserting = this.isInserting;
    [this.isInserting, this.#pending] = [false, ""];
    return wasInserting ? { ...buffer, at: motion(buffer.text, buffer.at, "h")!.to } : buffer;
  }

  /** Takes a character of a command. The buffer changes once the command is whole. */
  press(key: string, buffer: Buffer): Buffer {
    const typed = this.#pending + key;
    const [, times = "1", operator, more = "1", keys = ""] = COMMAND.exec(typed)!;
    const isUnfinished = (operator ? /^[fFtTgia]?$/ : /^[fFtTgr]?$/).test(keys);
    this.#pending = isUnfinished ? typed : "";
    if (isUnfinished) return buffer;
    if (keys === "u") return this.#undo.pop() ?? buffer;
    const count = Math.min(MAX_COUNT, Number(times) * Number(more));
    const [verb, object] = !operator && SHORT[keys] ? SHORT[keys] : [operator, keys];
    const { text, at } = (verb ? this.#operate(buffer, verb, object!, count) : this.#act(buffer, keys, count))
      ?? buffer;
    if (text !== buffer.text || this.isInserting) this.#undo.push(buffer);
    // In normal mode the caret is on a character, never after a line's last.
    const isPastEnd = !this.isInserting && at >= lineEnd(text, at);
    return { text, at: isPastEnd ? motion(text, at, "h")!.to : at };
  }

  #act(buffer: Buffer, keys: string, count: number): Buffer | undefined {
    const { text, at } = buffer;
    const [start, end] = [lineStart(text, at), lineEnd(text, at)];
    const next = Math.min(end, after(text, at));
    const entry = { i: at, a: next, I: motion(text, at, "^")!.to, A: end, o: end, O: start }[keys];
    if (entry !== undefined) {
      this.isInserting = true;
      return { text: /o/i.test(keys) ? spliced(text, [entry, entry], "\n") : text, at: entry + Number(keys === "o") };
    }
    if (keys === "p" || keys === "P") return this.#put(buffer, keys === "p", count);
    if (keys.startsWith("r")) return next > at ? { text: spliced(text, [at, next], keys.slice(1)), at } : undefined;
    if (keys === "J") return { text: text.slice(0, end) + text.slice(end).replace(/^\n */, " "), at: end };
    if (keys === "~") {
      const old = text.slice(at, next);
      return {
        text: spliced(text, [at, next], old === old.toLowerCase() ? old.toUpperCase() : old.toLowerCase()),
        at: next,
      };
    }
    return { text, at: repeated(buffer, keys, count)?.to ?? at };
  }

  #put({ text, at }: Buffer, isAfter: boolean, count: number): Buffer {
    const { isLines, text: held } = this.#register;
    if (isLines) {
      const edge = isAfter ? lineEnd(text, at) : lineStart(text, at);
      const lines = (isAfter ? `\n${held}` : `${held}\n`).repeat(count);
      return { text: spliced(text, [edge, edge], lines), at: edge + Number(isAfter) };
    }
    const point = isAfter ? motion(text, at, "l")!.to : at;
    const changed = spliced(text, [point, point], held.repeat(count));
    return { text: changed, at: before(changed, point + held.length * count) };
  }

  #operate(buffer: Buffer, verb: string, object: string, count: number): Buffer | undefined {
    const { text, at } = buffer;
    const { span, isLines = false } = reachOf(buffer, verb, object, count) ?? {};
    if (!span) return undefined;
    const [from, to] = span;
    this.#register = { text: text.slice(from, to), isLines };
    this.isInserting = verb === "c";
    if (verb === "y") return { text, at: isLines ? at : from };
    if (!isLines || verb === "c") return { text: spliced(text, span), at: from };
    const rest = spliced(text, to < text.length ? [from, to + 1] : [Math.max(0, from - 1), to]);
    return { text: rest, at: lineStart(rest, Math.min(from, rest.length)) };
  }
}

/** What an operator works on. */
function reachOf(buffer: Buffer, verb: string, object: string, count: number): { span?: Span; isLines?: boolean } {
  const { text, at } = buffer;
  if (/^[ia]./.test(object)) return { span: textObject(text, at, object) };
  const below = (count > 1 && repeated(buffer, "j", count - 1)?.to) || at;
  const moved: Motion | undefined = object === verb ? { to: below, reach: "lines" } : repeated(buffer, object, count);
  if (!moved) return {};
  const [from, to] = [Math.min(at, moved.to), Math.max(at, moved.to)];
  if (moved.reach === "lines") return { span: [lineStart(text, from), lineEnd(text, to)], isLines: true };
  if (moved.reach === "inclusive") return { span: [from, after(text, to)] };
  // `cw` leaves the space after a word, and `dw` the end of its line.
  const spared = /^w$/i.test(object) && (verb === "c" ? /(?<=\S)\s+$/ : /\n\s*$/).exec(text.slice(from, to))?.[0];
  return { span: [from, to - (spared ? spared.length : 0)] };
}
