import { isQuoting, OPENING } from "../providers/mending/call-marks.ts";

const MARKS = new RegExp(String.raw`${OPENING.source}|<\|start\|>`, "gi");
/** The end of a text, where a mark may be half written. */
const UNFINISHED_MARK = /<(?! )[^<>\n]{0,24}$|\[[A-Z_]{0,11}$/;
/** A reply that is a call in bare JSON, or may yet prove to be one. */
const BARE_CALL = /^\s*[[{][\s{]*("\w*$|"(name|tool|function)"|$)/;

/** Holds back the part of a streaming answer that may be a call written as text, since a drawn row cannot be unsaid. */
export class LeakGate {
  #passed = "";
  #held = "";
  #isShut = false;

  /** What can be shown, now that this has come. */
  pass(delta: string): string {
    const text = this.#held += delta;
    if (this.#isShut || (!this.#passed && BARE_CALL.test(text))) return "";
    const mark = [...text.matchAll(MARKS)].find(({ index }) => !isQuoting(this.#passed + text.slice(0, index)));
    this.#isShut = mark !== undefined;
    return this.#take((mark ?? UNFINISHED_MARK.exec(text))?.index ?? text.length);
  }

  /** What was held, for an answer that has proved to be only words. */
  open(): string {
    return this.#take(this.#held.length);
  }

  #take(length: number): string {
    const taken = this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    this.#passed += taken;
    return taken;
  }
}
