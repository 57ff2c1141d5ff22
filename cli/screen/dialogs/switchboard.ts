import { type Component, matchesKey, visibleWidth } from "@earendil-works/pi-tui";
import { messageOf } from "../../../lib/protocol/errors.ts";
import { theme } from "../theme.ts";
import { isCancel, movedPointer } from "../widgets/choice-list.ts";
import { beside, box, clean, hints, oneLine, pad, wrap } from "../widgets/layout.ts";
import type { DialogContext } from "./dialog-context.ts";

/** A row of a switchboard. */
export interface Switch {
  label: string;
  value: string | boolean;
  /** Shown at the foot while the pointer is on the row. */
  about: string;
  /** An amber line, always shown under the row. */
  warning?: string;
  change(): Promise<unknown>;
}

/** Rows are made afresh after each change. */
type Switches = () => (Switch | undefined)[] | Promise<(Switch | undefined)[]>;

function valueOf({ value }: Switch): string {
  if (typeof value === "string") return oneLine(value);
  return value ? theme.success("on") : theme.muted("off");
}

class Switchboard implements Component {
  #index = 0;
  #fault: string | undefined;
  #isChanging = false;

  constructor(
    private readonly title: string,
    private rows: Switch[],
    private readonly owner: { read(): Promise<Switch[]>; redraw(): void; done(): void },
  ) {}

  handleInput(data: string): void {
    this.#fault = undefined;
    if (isCancel(data)) this.owner.done();
    else if (matchesKey(data, "enter") || matchesKey(data, "space")) this.#change();
    else this.#index = movedPointer(data, this.#index, this.rows.length) ?? this.#index;
  }

  render(width: number): string[] {
    const inner = width - 4;
    const column = Math.max(...this.rows.map(({ label }) => visibleWidth(label))) + 3;
    const lines = this.rows.flatMap((row, index) => {
      const label = pad(row.label, column);
      const head = index === this.#index ? theme.accent(theme.bold(`❯ ${label}`)) : `  ${label}`;
      return [head + valueOf(row), ...row.warning ? beside("  ", theme.warning(row.warning), inner) : []];
    });
    const foot = this.#fault
      ? theme.error(clean(this.#fault))
      : theme.muted(clean(this.rows[this.#index]?.about ?? ""));
    return [
      ...box(this.title, [...lines, "", ...wrap(foot, inner)], width),
      ...hints(["↑↓ move", "Enter change", "Esc close"], width),
    ];
  }

  invalidate(): void {}

  async #change(): Promise<void> {
    if (this.#isChanging) return;
    this.#isChanging = true;
    try {
      await this.rows[this.#index]?.change();
      this.rows = await this.owner.read();
      this.#index = Math.min(this.#index, this.rows.length - 1);
    } catch (error) {
      this.#fault = messageOf(error);
    }
    this.#isChanging = false;
    this.owner.redraw();
  }
}

/** A list of choices with their values, which stays open while they are changed. */
export async function switchboard(
  { dialogs, screen }: DialogContext,
  title: string,
  switches: Switches,
): Promise<void> {
  const read = async () => (await switches()).filter((row) => row !== undefined);
  const rows = await read();
  await dialogs.custom((done) =>
    new Switchboard(title, rows, { read, done, redraw: () => screen.tui.requestRender() })
  );
}
