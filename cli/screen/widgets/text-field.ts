import { type Component, CURSOR_MARKER, Input } from "@earendil-works/pi-tui";
import { theme } from "../theme.ts";
import { isCancel } from "./choice-list.ts";
import { box, clean, hints, oneLine, wrap } from "./layout.ts";

export interface TextOptions {
  title: string;
  /** Shown above the field. */
  text?: string;
  initial?: string;
  placeholder?: string;
  /** Shows a dot for each character. */
  secret?: boolean;
  /** What was wrong with the last value. It shows until a key is pressed. */
  fault?: string;
  /** Says what is wrong with a value, which keeps the field open. */
  check?(value: string): string | undefined;
}

/** One line to type in. The value comes back trimmed. */
export class TextField implements Component {
  readonly #input: Input;
  #fault: string | undefined;

  constructor(private readonly options: TextOptions, private readonly done: (value?: string) => void) {
    this.#input = new Input({ prompt: "❯ ", placeholder: options.placeholder, placeholderStyle: theme.muted });
    this.#fault = options.fault;
    this.#input.focused = true;
    // Pasting leaves the caret at the end, where setting the value does not.
    if (options.initial) this.#input.handleInput(`\x1b[200~${options.initial}\x1b[201~`);
    this.#input.onSubmit = (value) => {
      this.#fault = options.check?.(value.trim());
      if (!this.#fault) done(value.trim());
    };
  }

  handleInput(data: string): void {
    this.#fault = undefined;
    if (isCancel(data)) this.done();
    else this.#input.handleInput(data);
  }

  render(width: number): string[] {
    const { title, text, secret } = this.options;
    const inner = width - 4;
    const dots = "•".repeat(Math.max(0, Math.min(this.#input.getValue().length, inner - 3)));
    const lines = [
      ...text ? [...wrap(clean(text), inner), ""] : [],
      ...secret && this.#input.getValue() ? [`❯ ${dots}${CURSOR_MARKER}`] : this.#input.render(inner),
      ...this.#fault ? wrap(theme.error(clean(this.#fault)), inner) : [],
    ];
    return [...box(oneLine(title), lines, width), ...hints(["Enter accept", "Esc cancel"], width)];
  }

  invalidate(): void {}
}
