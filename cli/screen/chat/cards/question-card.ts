import { CURSOR_MARKER, matchesKey, visibleWidth } from "@earendil-works/pi-tui";
import type { Answer, Ask } from "../../../../lib/protocol/asks.ts";
import type { Question } from "../../../../lib/tools/ask-user.ts";
import { theme } from "../../theme.ts";
import { isCancel, movedPointer } from "../../widgets/choice-list.ts";
import { beside, box, clean, hang, hints, oneLine, pad, wrap, wrapExactly } from "../../widgets/layout.ts";
import { type Card, characterOf, pointed, type Words } from "./card.ts";
import { LoneKey } from "./lone-key.ts";

const LETTERS = ["A", "B", "C", "D"];
const OWN_WORDS = "E";

/** The model's questions, one at a time: options A to D, and the user's own words as E. */
export class QuestionCard implements Card {
  readonly #questions: Question[];
  readonly #answers: string[] = [];
  readonly #ticked = new Set<number>();
  readonly #letter = new LoneKey();
  #index = 0;

  constructor(
    private readonly ask: Ask,
    private readonly words: Words,
    private readonly answer: (a: Answer) => void,
    private readonly redraw: () => void,
  ) {
    this.#questions = ask.input.questions as Question[];
    // Someone who was typing goes on typing, and picks nothing by accident.
    if (words.text) this.#index = this.#question.options.length;
  }

  get #question(): Question {
    return this.#questions[Math.min(this.#answers.length, this.#questions.length - 1)]!;
  }

  get #isWriting(): boolean {
    return this.#index === this.#question.options.length;
  }

  handleInput(data: string): void {
    if (this.#letter.key && matchesKey(data, "enter")) return this.#letter.confirm();
    this.withdraw();
    const { options, multiSelect } = this.#question;
    const moved = movedPointer(data, this.#index, options.length + 1);
    const letter = characterOf(data)?.toUpperCase();
    const option = LETTERS.slice(0, options.length).indexOf(letter ?? "");
    if (isCancel(data)) this.answer({ outcome: "deny", stop: true });
    else if (matchesKey(data, "enter")) this.#confirm();
    else if (matchesKey(data, "left")) this.#turnTo(this.#answers.length - 1);
    else if (moved !== undefined) this.#index = moved;
    else if (this.#isWriting) this.words.edit(data);
    else if (multiSelect && (option >= 0 || letter === " ")) this.#pick(option >= 0 ? option : this.#index);
    else if (option >= 0) this.#hold(data, () => this.#pick(option));
    else if (letter === OWN_WORDS) this.#hold(data, () => this.#startWriting(""));
    else if (letter || data.startsWith("\x1b[200~")) this.#startWriting(data);
  }

  withdraw(): void {
    const letter = this.#letter.release();
    if (letter) this.#startWriting(letter);
  }

  render(width: number, height: number): string[] {
    const { question, header, options, multiSelect } = this.#question;
    const inner = width - 4;
    const position = this.#questions.length > 1 ? ` · ${this.#answers.length + 1} of ${this.#questions.length}` : "";
    const lines = [
      ...wrap(theme.bold(clean(question)), inner),
      "",
      ...options.flatMap((_, index) => this.#optionLines(index, inner)),
      ...this.#ownLines(inner),
    ];
    const preview = clean(options[this.#index]?.preview ?? "").split("\n").slice(
      0,
      Math.max(0, height - lines.length - 5),
    );
    if (preview.some(Boolean)) lines.push("", ...preview.map((line) => `${theme.border("  │")} ${line}`));
    const keys = multiSelect ? ["a letter or Space ticks", "Enter confirms"] : ["a letter or Enter answers"];
    return [
      ...box(oneLine(header || "Question") + position, lines, width, theme.special),
      ...hints([...keys, "↑↓ move", this.#answers.length > 0 && "← back", "Esc stop"], width),
    ];
  }

  #optionLines(index: number, width: number): string[] {
    const { options, multiSelect } = this.#question;
    const { label, description } = options[index]!;
    const tick = this.#ticked.has(index) ? "[✓] " : "[ ] ";
    const marker = pointed(index === this.#index, `${LETTERS[index]}. ${multiSelect ? tick : ""}`);
    const name = index === this.#index ? theme.accent(theme.bold(oneLine(label))) : oneLine(label);
    const column = Math.max(...options.map((option) => visibleWidth(oneLine(option.label)))) + 2;
    const detail = theme.muted(oneLine(description ?? ""));
    if (column > width / 2) return beside(marker, `${name}  ${detail}`, width);
    return beside(marker + pad(name, column), detail, width);
  }

  #ownLines(width: number): string[] {
    const caret = this.#isWriting ? CURSOR_MARKER : "";
    const typed = clean(this.words.text).replaceAll("\n", " ");
    const rows = typed ? wrapExactly(typed, width - 6).slice(-4) : [caret + theme.muted("Answer in your own words")];
    if (typed) rows[rows.length - 1] += caret;
    return hang(pointed(this.#isWriting, `${OWN_WORDS}. `), rows);
  }

  /** The first letter of "actually" is not option A. */
  #hold(key: string, choose: () => void): void {
    this.#letter.hold(key, () => {
      choose();
      this.redraw();
    });
  }

  #startWriting(data: string): void {
    this.#index = this.#question.options.length;
    this.words.edit(data);
  }

  #pick(index: number): void {
    this.#index = index;
    if (!this.#question.multiSelect) this.#confirm();
    else if (!this.#ticked.delete(index)) this.#ticked.add(index);
  }

  #confirm(): void {
    const isChosen = (index: number) => this.#ticked.size > 0 ? this.#ticked.has(index) : index === this.#index;
    const labels = this.#question.options.filter((_, index) => isChosen(index)).map(({ label }) => label);
    const answer = [...labels, this.#isWriting && this.words.take()].filter(Boolean).join(", ");
    if (!answer) return;
    this.#answers.push(answer);
    if (this.#answers.length < this.#questions.length) return this.#turnTo(this.#answers.length);
    const pairs = this.#questions.map(({ id, question }, index) => [id ?? question, this.#answers[index]]);
    this.answer({ outcome: "allow", input: { ...this.ask.input, answers: Object.fromEntries(pairs) } });
  }

  #turnTo(position: number): void {
    if (position < 0) return;
    this.#answers.length = position;
    this.#ticked.clear();
    this.#index = 0;
  }
}
