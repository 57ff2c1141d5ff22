import { visibleWidth } from "@earendil-works/pi-tui";
import { traitsOf } from "../../../../lib/features/tool-traits.ts";
import type { JsonObject } from "../../../../lib/protocol/messages.ts";
import { counted } from "../../../../lib/protocol/words.ts";
import { theme } from "../../theme.ts";
import { fit } from "../../widgets/layout.ts";
import type { Block } from "./log.ts";
import { isPicturePath } from "./picture.ts";
import type { ToolBlock } from "./tool-block.ts";
import { summaryOf } from "./tool-looks.ts";

/** Whether a call only looks at the project. A picture is drawn, and so stands alone. */
export const isExploring = (tool: string, { file_path }: JsonObject): boolean =>
  ["read", "search"].includes(traitsOf(tool).kind ?? "") && !isPicturePath(String(file_path));

/** A longer run goes on in another block, so that drawing one stays cheap. */
const MAX_CALLS = 100;

const dot = () => theme.muted(" · ");

/** Reads and searches in a row, on one line. The thinking between them shows while it streams, and when unfolded. */
export class Exploration implements Block {
  readonly #members: Block[] = [];
  readonly #calls: ToolBlock[] = [];
  #isSealed = false;

  get isDone(): boolean {
    return this.#isSealed && this.#members.every(({ isDone }) => isDone);
  }

  get isOpen(): boolean {
    return !this.#isSealed && this.#calls.length < MAX_CALLS && this.#failures.length === 0;
  }

  get #failures(): ToolBlock[] {
    return this.#calls.filter(({ result }) => result && result.status !== "ok");
  }

  addCall(call: ToolBlock): void {
    this.#calls.push(call);
    this.#members.push(call);
  }

  addThought(thought: Block): void {
    this.#members.push(thought);
  }

  seal(): void {
    this.#isSealed = true;
  }

  lines(width: number, isUnfolded: boolean): string[] {
    const spaced = (blocks: Block[]) => blocks.flatMap((block) => ["", ...block.lines(width, isUnfolded)]);
    if (isUnfolded) return spaced(this.#members).slice(1);
    const failures = this.#failures;
    const calls = this.#calls.filter((call) => !failures.includes(call));
    const last = this.#members.at(-1)!;
    const thinking = last.isDone || last === this.#calls.at(-1) ? [] : [last];
    const rest = spaced([...failures, ...thinking]);
    return calls.length > 0 ? [lineOf(calls, width), ...rest] : rest.slice(1);
  }
}

/** Names everything if there is room, and otherwise counts first. */
function lineOf(calls: ToolBlock[], width: number): string {
  const mark = calls.every(({ isDone }) => isDone) ? theme.success("● ") : theme.muted("○ ");
  const subjects = new Map<string, Set<string>>();
  for (const { words: { label, subject } } of calls) {
    subjects.set(label, (subjects.get(label) ?? new Set()).add(subject));
  }
  const named = [...subjects].map(([label, all]) => `${theme.bold(label)} ${[...all].join(", ")}`);
  const [{ tool, result }] = calls as [ToolBlock];
  const summary = calls.length === 1 && result && summaryOf(tool, result);
  const whole = mark + [...named, ...summary ? [theme.muted(summary)] : []].join(dot());
  if (calls.length === 1 || visibleWidth(whole) <= width) return fit(whole, width);

  const reads = calls.filter(({ tool }) => traitsOf(tool).kind === "read");
  const files = [...new Set(reads.map(({ words }) => words.subject))];
  const searches = calls.length - reads.length;
  const counts = [
    files.length > 0 && `${theme.bold("Read")} ${counted(files.length, "file")}`,
    searches > 0 && `${theme.bold("Searched")} ${searches === 1 ? "once" : `${searches} times`}`,
  ];
  const names = files.toReversed().map((path) => path.split(/[\\/]/).at(-1)).join(", ");
  return fit(mark + [...counts, names && theme.muted(names)].filter(Boolean).join(dot()), width);
}
