import { CURSOR_MARKER, matchesKey } from "@earendil-works/pi-tui";
import type { Answer } from "../../../../lib/protocol/asks.ts";
import { type Style, theme } from "../../theme.ts";
import { isCancel, movedPointer } from "../../widgets/choice-list.ts";
import { beside, box, hang, hints, oneLine, wrap, wrapExactly } from "../../widgets/layout.ts";
import { type Card, characterOf, Scroller, type Words } from "./card.ts";
import { LoneKey } from "./lone-key.ts";
import { Pace } from "./pace.ts";

/** Words that end so are about to go on, as when someone stops to look up a number. */
const UNFINISHED = /[\s#(=/-]$/;

interface Row<Reply> {
  label: string;
  answer: Reply;
}

export interface Offer<Reply = Answer> {
  title: string;
  edge: Style;
  body(width: number): string[];
  /** Always in view, above the choices. */
  question: string;
  /** Tab swaps a row with its `other`, which so takes no digit from the last row. */
  yeses: (Row<Reply> & { other?: Row<Reply> })[];
  /** The last row. `verb` names it in the hint, and `withWords` gives the answer that sends the typed words along. */
  no: { label: string; verb: string; answer: Reply; withWords?(words: string): Reply };
  /** What Esc answers. */
  escape: Reply;
}

/**
 * A card with numbered answers. A digit answers only as a key of its own, and while typed words wait only `1` and the
 * last row's do.
 */
export class ChoiceCard<Reply> implements Card {
  readonly #body: Scroller;
  readonly #digit = new LoneKey();
  readonly #pace = new Pace();
  #index = 0;
  #isSwapped = false;

  constructor(
    private readonly offer: Offer<Reply>,
    private readonly words: Words,
    private readonly answer: (answer: Reply) => void,
  ) {
    this.#body = new Scroller(offer.body);
  }

  get #count(): number {
    return this.offer.yeses.length + 1;
  }

  get #yeses(): Row<Reply>[] {
    return this.offer.yeses.map((row) => (this.#isSwapped && row.other) || row);
  }

  handleInput(data: string): void {
    const { pauseMs } = this.#pace;
    const followsPause = this.#pace.press(this.words.text !== "");
    if (matchesKey(data, "enter") && this.words.text === "") {
      return this.#digit.key ? this.#digit.confirm() : this.#pick(this.#index);
    }
    if (isCancel(data)) {
      this.#digit.release();
      return this.answer(this.offer.escape);
    }
    this.withdraw();
    if (this.#body.handleInput(data)) return;
    const swappable = this.offer.yeses.findIndex(({ other }) => other);
    if (matchesKey(data, "tab") && swappable >= 0) {
      [this.#isSwapped, this.#index] = [!this.#isSwapped, swappable];
      return;
    }
    const key = characterOf(data) ?? "";
    const row = /^[1-9]$/.test(key) ? Number(key) : Infinity;
    const approves = row === 1 && !UNFINISHED.test(this.words.text);
    const mayAnswer = this.words.text === "" ? row <= this.#count : followsPause && (approves || row === this.#count);
    if (mayAnswer) return this.#digit.hold(key, () => this.#pick(row - 1), pauseMs);
    this.#index = movedPointer(data, this.#index, this.#count) ?? this.#index;
    this.words.edit(data);
  }

  withdraw(): void {
    const digit = this.#digit.release();
    if (digit) this.words.edit(digit);
  }

  render(width: number, height: number): string[] {
    const { title, edge, question, no } = this.offer;
    const inner = width - 4;
    const rows = [...this.#yeses, no].flatMap(({ label }, index) => {
      const isPointedAt = this.#digit.key
        ? this.#digit.key === `${index + 1}`
        : index === this.#index && !this.words.text;
      const style = isPointedAt ? (text: string) => theme.accent(theme.bold(text)) : String;
      return beside(style(`${isPointedAt ? "❯" : " "} ${index + 1}. `), style(label), inner);
    });
    const choices = [...wrap(question, inner), ...rows];
    const foot = this.#foot(width);
    const body = this.#body.render(inner, height - choices.length - foot.length - 3);
    return [...box(title, [...body, ...body.length > 0 ? [""] : [], ...choices], width, edge), ...foot];
  }

  #foot(width: number): string[] {
    const { text } = this.words;
    const { verb, withWords } = this.offer.no;
    if (text === "") {
      return hints(["Enter choose", "Esc stop", withWords && `type words to send with ${this.#count}`], width);
    }
    const typed = wrapExactly(oneLine(text) + (text.endsWith(" ") ? " " : ""), width - 5).slice(-3);
    const keys = ["1 approves", `${this.#count} ${verb}${withWords ? " with these words" : ""}`, "Backspace edits"];
    typed[typed.length - 1] += CURSOR_MARKER;
    return [...hang(theme.accent("  ✎ "), typed), ...hints([...keys, "Enter does nothing"], width)];
  }

  #pick(index: number): void {
    const { no } = this.offer;
    const yes = this.#yeses[index];
    if (yes) this.answer(yes.answer);
    else this.answer(no.withWords && this.words.text.trim() ? no.withWords(this.words.take()) : no.answer);
  }
}
