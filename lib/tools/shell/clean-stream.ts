import { LONGEST_SIGN_IN } from "../address-passwords.ts";
import { mask, type Secrets } from "../secrets.ts";
import { tailOf } from "../text.ts";
import { Canvas } from "./canvas.ts";

/** How much is held back, in case the program draws over it. */
const HELD = { lines: 100, chars: 64 * 1024 };
const QUIET_MS = 500;
const LAST_LINE_CHARS = 200;

/**
 * Turns one of a program's streams into masked text, as a terminal would show it. A line that changes after its start
 * was passed on comes again after a carriage return, which `lastFrames` resolves.
 */
export class CleanStream {
  readonly #decoder = new TextDecoder();
  readonly #canvas = new Canvas((line) => mask(line, this.secrets));
  /** What has been passed on of the first line that the canvas holds. */
  #passed = "";
  #lastPassed = "";
  #paused = "";
  #quiet: ReturnType<typeof setTimeout> | undefined;

  /** A live stream has readers before it ends, so it holds back only what it has seen to be redrawn. */
  constructor(private readonly secrets: Secrets, private onText: (text: string) => void, private isLive = true) {}

  readonly push = (chunk: Uint8Array): void => {
    const canvas = this.#canvas;
    canvas.write(this.#decoder.decode(chunk, { stream: true }));
    this.#passLines(this.isLive ? canvas.reach : HELD.lines);
    if (canvas.line.length > HELD.chars) {
      canvas.restartLine(this.flush());
      this.#passed = "";
    }
    if (!this.isLive) return;
    clearTimeout(this.#quiet);
    // A prompt has no line end, and the program may now wait for ever.
    if (canvas.reach === 0 && !canvas.isRedrawn) this.flush();
    else (this.#quiet = setTimeout(() => this.flush(), QUIET_MS)).unref();
  };

  /** The latest line that is not blank. */
  get lastLine(): string {
    const [shown] = this.#split(this.#canvas.text);
    return tailOf((shown.trim() ? shown : this.#lastPassed).trimEnd(), LAST_LINE_CHARS).split("\n").at(-1)!;
  }

  /** Keeps what comes until `resume`. */
  pause(): void {
    this.onText = (text) => (this.#paused += text);
  }

  /** Makes it live, and sends the rest of it elsewhere. */
  resume(onText: (text: string) => void): void {
    [this.onText, this.isLive] = [onText, true];
    onText(this.#paused);
    this.#paused = "";
  }

  /** Passes on all that was held back, but for an ending that could be the start of a secret. Returns that ending. */
  flush(): string {
    this.#canvas.toBottom();
    this.#passLines(0);
    const [shown, withheld] = this.#split(this.#canvas.line);
    if (shown) this.#pass(shown);
    return withheld;
  }

  end(): void {
    clearTimeout(this.#quiet);
    this.#canvas.write(this.#decoder.decode());
    this.#pass(mask(this.#canvas.text, this.secrets));
    this.onText = () => {};
  }

  #passLines(kept: number): void {
    const lines = this.#canvas.takeLines(kept, HELD.chars);
    if (lines) this.#pass(mask(lines, this.secrets));
  }

  /** `text` starts where a line does. */
  #pass(text: string): void {
    const news = text.startsWith(this.#passed) ? text.slice(this.#passed.length) : `\r${text}`;
    this.#passed = text.slice(text.lastIndexOf("\n") + 1);
    if (!news) return;
    this.#lastPassed = text;
    this.onText(news);
  }

  #split(text: string): [shown: string, withheld: string] {
    const masked = mask(text, this.secrets);
    // What follows an address's user may be a password whose `@` has not come yet.
    let cut = masked.length
      - (/:\/\/[^\s:/@]*:(?!\d+(?:\/|$))([^\s@]+)$/.exec(masked.slice(-LONGEST_SIGN_IN))?.[1]?.length ?? 0);
    for (const secret of [...this.secrets.values()].flatMap((value) => value.split(/\s*\n\s*/))) {
      for (let start = Math.max(0, masked.length - secret.length); start < cut; start++) {
        if (secret.startsWith(masked.slice(start))) cut = start;
      }
    }
    return [masked.slice(0, cut), masked.slice(cut)];
  }
}

/** A live stream's text, with each line in its last form. */
export function lastFrames(text: string): string {
  return text.includes("\r") ? text.split("\n").map((line) => line.slice(line.lastIndexOf("\r") + 1)).join("\n") : text;
}
