import { type Component, fuzzyFilter, Input, matchesKey, visibleWidth } from "@earendil-works/pi-tui";
import { theme } from "../theme.ts";
import { box, clean, hints, oneLine, pad, wrap } from "./layout.ts";

export interface Choice<Value> {
  value: Value;
  label: string;
  /** Shown dimly beside the label. */
  detail?: string;
  /** Lines to show beneath the list while the pointer is on it. */
  preview?(): string[];
}

export interface ChoiceOptions<Value> {
  title: string;
  /** Shown above the choices. */
  text?: string;
  choices: readonly Choice<Value>[];
  /** Where the pointer starts. */
  current?: Value;
  /** Whether typing narrows the list. It does for a list too long to number; a short one is picked from by digit. */
  filter?: boolean;
  /** Narrows to the labels that hold every typed word, in place of ranking loose matches. */
  keepsOrder?: boolean;
  /** Draws the frame in amber. */
  warning?: boolean;
}

const VISIBLE = 10;
const FEWEST_VISIBLE = 3;
/** The two edges of the box, and hints that may take two rows. */
const FRAME_ROWS = 4;
const MOVES = [
  ["up", -1],
  ["down", 1],
  ["ctrl+p", -1],
  ["ctrl+n", 1],
  ["ctrl+r", 1],
  ["pageUp", -10],
  ["pageDown", 10],
] as const;

/** Where a key takes the pointer in a list, if it is a key that moves it. Single steps go round the ends. */
export function movedPointer(data: string, index: number, length: number): number | undefined {
  const step = MOVES.find(([key]) => matchesKey(data, key))?.[1];
  if (step === undefined || length === 0) return undefined;
  return Math.abs(step) === 1 ? (index + step + length) % length : Math.max(0, Math.min(length - 1, index + step));
}

export const isCancel = (data: string): boolean => matchesKey(data, "escape") || matchesKey(data, "ctrl+c");

/** A list to pick one value from. */
export class ChoiceList<Value> implements Component {
  readonly #filter: Input | undefined;
  #matches: readonly Choice<Value>[];
  #index: number;

  constructor(private readonly options: ChoiceOptions<Value>, private readonly done: (value?: Value) => void) {
    const { choices, current, filter = choices.length > 9 } = options;
    this.#matches = choices;
    this.#index = Math.max(0, choices.findIndex(({ value }) => value === current));
    if (!filter) return;
    this.#filter = new Input({ prompt: "/ ", placeholder: "type to filter", placeholderStyle: theme.muted });
    this.#filter.focused = true;
  }

  handleInput(data: string): void {
    if (isCancel(data)) return this.done();
    if (matchesKey(data, "enter")) return this.#pick(this.#index);
    const moved = movedPointer(data, this.#index, this.#matches.length);
    if (moved !== undefined) this.#index = moved;
    else if (this.#filter) this.#narrow(this.#filter, data);
    else if (/^[1-9]$/.test(data)) this.#pick(Number(data) - 1);
  }

  render(width: number, height = Infinity): string[] {
    const { title, text, warning } = this.options;
    const inner = width - 4;
    const head = [...text ? [...wrap(clean(text), inner), ""] : [], ...this.#filter?.render(inner) ?? []];
    const preview = this.#matches[this.#index]?.preview?.().map((line) => theme.muted(oneLine(line)));
    const foot = preview ? ["", ...preview] : [];
    const room = Math.max(FEWEST_VISIBLE, Math.min(VISIBLE, height - head.length - foot.length - FRAME_ROWS));
    const position = this.#matches.length > room && `${this.#index + 1} of ${this.#matches.length}`;
    const lines = [...head, ...this.#matches.length > 0 ? this.#rows(inner, room) : [theme.muted("  Nothing matches")]];
    return [
      ...box(oneLine(title), [...lines, ...foot], width, warning ? theme.warning : theme.border),
      ...hints(["↑↓ move", "Enter choose", "Esc cancel", position], width),
    ];
  }

  invalidate(): void {}

  #rows(width: number, room: number): string[] {
    const first = Math.max(0, Math.min(this.#index - Math.floor(room / 2), this.#matches.length - room));
    const visible = this.#matches.slice(first, first + room);
    const column = Math.min(width * 0.6, Math.max(...visible.map(({ label }) => visibleWidth(oneLine(label)))));
    return visible.map(({ label, detail = "" }, offset) => {
      const name = (this.#filter ? "" : `${first + offset + 1}. `) + pad(oneLine(label), Math.floor(column));
      const head = first + offset === this.#index ? theme.accent(theme.bold(`❯ ${name}`)) : `  ${name}`;
      return detail ? `${head}  ${theme.muted(oneLine(detail))}` : head;
    });
  }

  #narrow(filter: Input, data: string): void {
    filter.handleInput(data);
    const { choices, keepsOrder } = this.options;
    const words = filter.getValue().toLowerCase().split(" ");
    this.#matches = keepsOrder
      ? choices.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)))
      : fuzzyFilter([...choices], filter.getValue(), ({ label }) => label);
    this.#index = 0;
  }

  #pick(index: number): void {
    const choice = this.#matches[index];
    if (choice) this.done(choice.value);
  }
}
