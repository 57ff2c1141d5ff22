import { Input, matchesKey } from "@earendil-works/pi-tui";
import type { BoardRow } from "../../../lib/protocol/daemon.ts";
import type { Screen, View } from "../terminal.ts";
import { theme } from "../theme.ts";
import { movedPointer } from "../widgets/choice-list.ts";
import { box, hints, oneLine, spread } from "../widgets/layout.ts";
import { boardLines, inBoardOrder, STATES, tally, titleOf } from "./board-lines.ts";
import type { Notes } from "./notes.ts";
import type { Preview } from "./preview.ts";

export type Ending = (typeof STATES)[BoardRow["state"]]["next"];

export interface ConcourseOptions {
  screen: Screen;
  notes: Notes;
  preview: Pick<Preview, "lines">;
  /** The project, in a word. */
  project: string;
  /** Whether a session can be given a worktree here. */
  hasGit: boolean;
  onOpen(row: BoardRow): void;
  /** Resolves to the session's id, if it has started. */
  onStart(prompt: string, inWorktree: boolean): Promise<string | undefined>;
  onEnd(how: Ending, row: BoardRow): void;
  onLeave(way: "exit" | "left" | "right"): void;
}

const PREVIEW = { frame: 3, fewest: 3 };
const PLACEHOLDER = "Type a task, and it starts beside the others";

/** The project's sessions, live, and a line that starts another. */
export class Concourse implements View {
  readonly #task = new Input({ prompt: "❯ ", placeholder: PLACEHOLDER, placeholderStyle: theme.muted });
  #rows: BoardRow[] | undefined;
  /** The pointer follows a session, wherever that moves on the board. */
  #chosenId: string | undefined;
  /** What a second Ctrl+X would do, and to which session. */
  #armed: { id: string; how: Ending } | undefined;
  #inWorktree = false;

  constructor(private readonly options: ConcourseOptions) {
    this.#task.focused = true;
  }

  update(rows: BoardRow[]): void {
    const index = this.#index;
    this.#rows = inBoardOrder(rows);
    if (rows.some(({ id }) => id === this.#chosenId)) return;
    this.#chosenId = this.#rows[Math.min(index, rows.length - 1)]?.id;
  }

  handleInput(data: string): void {
    const { onLeave, hasGit } = this.options;
    if (matchesKey(data, "ctrl+x")) return this.#end();
    this.#armed = undefined;
    const isEmpty = this.#task.getValue() === "";
    const moved = movedPointer(data, this.#index, this.#rows?.length ?? 0);
    if (moved !== undefined) this.#chosenId = this.#rows?.[moved]?.id;
    else if (matchesKey(data, "enter")) this.#enter();
    else if (matchesKey(data, "tab")) this.#inWorktree = hasGit && !this.#inWorktree;
    else if (matchesKey(data, "shift+left") || (matchesKey(data, "escape") && isEmpty)) onLeave("left");
    else if (matchesKey(data, "shift+right")) onLeave("right");
    else if (matchesKey(data, "escape")) this.#task.setValue("");
    else if (matchesKey(data, "ctrl+d") && isEmpty) onLeave("exit");
    else this.#task.handleInput(data);
  }

  render(width: number): string[] {
    const { screen, notes, project } = this.options;
    const name = `  ${theme.accent(theme.bold("Session Concourse"))} ${theme.muted(`· ${oneLine(project)}`)}`;
    const head = ["", spread(name, `${tally(this.#rows ?? [])}  `, width), "", ...notes.render(width)];
    if (screen.dialogs.top) return head;
    const title = this.#inWorktree ? "New session, in a worktree of its own" : "New session";
    const foot = ["", ...box(title, this.#task.render(width - 4), width), ...this.#hints(width)];
    const room = Math.max(1, screen.tui.terminal.rows - head.length - foot.length);
    const preview = this.#preview(width, room);
    const height = room - preview.length;
    const board = this.#rows?.length === 0
      ? [`  ${theme.muted("No session of this project is live or parked. Start one below.")}`]
      : boardLines(this.#rows ?? [], this.#chosen, width, height);
    return [...head, ...board, ...Array<string>(height - board.length).fill(""), ...preview, ...foot];
  }

  invalidate(): void {}

  get #index(): number {
    return Math.max(0, this.#rows?.findIndex(({ id }) => id === this.#chosenId) ?? 0);
  }

  get #chosen(): BoardRow | undefined {
    return this.#rows?.[this.#index];
  }

  /** A row whose state has moved on since the first Ctrl+X needs two more. */
  get #isArmed(): boolean {
    const row = this.#chosen;
    return row !== undefined && this.#armed?.id === row.id && this.#armed.how === STATES[row.state].next;
  }

  /** The end of the chosen session, in the room that the board can spare. */
  #preview(width: number, room: number): string[] {
    const row = this.#chosen;
    const board = boardLines(this.#rows ?? [], row, width, Math.floor(room / 2)).length;
    const height = room - board - PREVIEW.frame;
    const lines = row && height >= PREVIEW.fewest ? this.options.preview.lines(row, width - 4, height) : [];
    return lines.length > 0 ? ["", ...box("Preview", lines, width)] : [];
  }

  #hints(width: number): string[] {
    const row = this.#chosen;
    const how = row && STATES[row.state].next;
    if (row && this.#isArmed) return [`  ${theme.warning(`Ctrl+X again to ${how} "${titleOf(row)}"`)}`];
    const worktree = this.options.hasGit && "Tab worktree";
    if (this.#task.getValue()) return hints(["Enter start", worktree, "Esc clear"], width);
    const keys = row ? ["↑↓ move", "Enter open", `Ctrl+X twice ${how}`] : [];
    return hints([...keys, worktree, "Shift+← home", "Shift+→ chat"], width);
  }

  async #enter(): Promise<void> {
    const prompt = this.#task.getValue().trim();
    if (!prompt) return this.#chosen && this.options.onOpen(this.#chosen);
    this.#task.setValue("");
    const id = await this.options.onStart(prompt, this.#inWorktree);
    if (id) this.#chosenId = id;
    else this.#task.setValue(`${prompt} ${this.#task.getValue()}`.trim());
    this.options.screen.tui.requestRender();
  }

  #end(): void {
    const row = this.#chosen;
    if (!row) return;
    const how = STATES[row.state].next;
    const isSecond = this.#isArmed;
    this.#armed = isSecond ? undefined : { id: row.id, how };
    if (isSecond) this.options.onEnd(how, row);
  }
}
