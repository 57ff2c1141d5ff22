import type { Component } from "@earendil-works/pi-tui";
import { ChoiceList, type ChoiceOptions } from "./choice-list.ts";
import { TextField, type TextOptions } from "./text-field.ts";

interface ConfirmOptions extends Pick<ChoiceOptions<boolean>, "title" | "text" | "warning"> {
  yes?: string;
  no?: string;
  /** The answer that Enter gives at first: no, unless this says otherwise. */
  initial?: boolean;
}

/** One that `isPage` takes the whole window, in place of the view. */
interface Dialog extends Component {
  isPage?: boolean;
  render(width: number, height?: number): readonly string[];
}

/** Questions for the user. Each resolves to `undefined` when it is cancelled with Esc or by its signal. */
export class Dialogs {
  #open: Dialog[] = [];

  constructor(private readonly onChange: () => void) {}

  /** The dialog that is shown and has the keys. */
  get top(): Dialog | undefined {
    return this.#open.at(-1);
  }

  choose<Value>(options: ChoiceOptions<Value>, signal?: AbortSignal): Promise<Value | undefined> {
    return this.custom<Value>((done) => new ChoiceList(options, done), signal);
  }

  input(options: TextOptions, signal?: AbortSignal): Promise<string | undefined> {
    return this.custom<string>((done) => new TextField(options, done), signal);
  }

  /** Cancelling counts as no. */
  async confirm({ yes = "Yes", no = "No", initial = false, ...options }: ConfirmOptions): Promise<boolean> {
    const choices = [{ value: true, label: yes }, { value: false, label: no }];
    return await this.choose({ ...options, choices, current: initial }) ?? false;
  }

  /** Shows any component until it calls `done`. */
  custom<Value>(make: (done: (value?: Value) => void) => Dialog, signal?: AbortSignal): Promise<Value | undefined> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve(undefined);
      const done = (value?: Value) => {
        this.#open = this.#open.filter((other) => other !== dialog);
        this.onChange();
        resolve(value);
      };
      const dialog = make(done);
      signal?.addEventListener("abort", () => done(), { once: true });
      this.#open.push(dialog);
      this.onChange();
    });
  }
}
