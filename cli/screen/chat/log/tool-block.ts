import type { JsonObject } from "../../../../lib/protocol/messages.ts";
import type { RowOf } from "../../../../lib/protocol/rows.ts";
import { counted } from "../../../../lib/protocol/words.ts";
import type { ShownResult } from "../../../../lib/tools/traits.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { theme } from "../../theme.ts";
import { beside, clean, fit, hang, oneLine, wrap } from "../../widgets/layout.ts";
import { branch, BRANCH_WIDTH, folded, moreLines } from "./blocks.ts";
import { diffLines } from "./diff-lines.ts";
import type { Block } from "./log.ts";
import { describeCall, stringsIn, summaryOf } from "./tool-looks.ts";

const MARKS = { ok: theme.success, error: theme.error, refused: theme.warning, aborted: theme.warning };
const OUTPUT_LINES = 4;
const DIFF_LINES = 30;

/** A call, with its progress while it runs and its result after. */
export class ToolBlock implements Block {
  result: ShownResult | undefined;
  /** What the call's sub-agent has called. */
  readonly steps: string[] = [];
  #progress: string[] = [];

  constructor(readonly tool: string, readonly input: JsonObject, private readonly place: Place) {}

  get isDone(): boolean {
    return this.result !== undefined;
  }

  update(update: RowOf<"tool_update">): void {
    const line = progressOf(update);
    if (line && line !== this.#progress.at(-1)) this.#progress = [...this.#progress.slice(-2), line];
  }

  lines(width: number, isUnfolded: boolean): string[] {
    const { result } = this;
    // The todo list has a place of its own.
    if (this.tool === "TodoWrite" && (result?.status ?? "ok") === "ok") return [];
    const { label, subject } = describeCall(this.tool, this.input, this.place);
    const mark = result ? MARKS[result.status](result.status === "ok" ? "● " : "✗ ") : theme.muted("○ ");
    const title = `${theme.bold(label)} ${subject}`.trimEnd();
    const inner = width - BRANCH_WIDTH - 1;
    const body = result ? this.#outcome(result, inner, isUnfolded) : this.#activity(inner);
    return [...isUnfolded ? beside(mark, title, width) : [fit(mark + title, width)], ...hang(branch(), body)];
  }

  #activity(width: number): string[] {
    const earlier = this.steps.length > 3 ? [counted(this.steps.length - 3, "earlier call")] : [];
    return [...earlier, ...this.steps.slice(-3), ...this.#progress].map((line) => theme.muted(fit(line, width)));
  }

  #outcome(result: ShownResult, width: number, isUnfolded: boolean): string[] {
    const { status, output, details } = result;
    if (this.tool === "ApolloReview" && stringsIn(this.input.blockers).length > 0) return this.#blockers(width);
    if (status !== "ok") return folded(output, OUTPUT_LINES, width, isUnfolded, MARKS[status]);
    if (details?.diff) return changeLines(details, width, isUnfolded);
    const summary = !isUnfolded && summaryOf(this.tool, result);
    if (summary) return [theme.muted(summary)];
    const steps = this.steps.length > 0 ? [theme.muted(counted(this.steps.length, "call"))] : [];
    const isWhole = isUnfolded || this.tool === "AskUserQuestion";
    return [...steps, ...output ? folded(output, OUTPUT_LINES, width, isWhole, theme.muted) : []];
  }

  #blockers(width: number): string[] {
    return [
      ...wrap(clean(String(this.input.summary ?? "")), width),
      theme.warning("To settle before the build:"),
      ...stringsIn(this.input.blockers).flatMap((blocker) => beside(theme.warning("- "), clean(blocker), width)),
    ];
  }
}

/** A tool's latest word on its progress. */
export function progressOf({ line, progress, total }: RowOf<"tool_update">): string {
  const share = progress !== undefined && total ? `${Math.round(100 * progress / total)}%` : "";
  return oneLine(`${share} ${line ?? ""}`);
}

function changeLines(details: NonNullable<ShownResult["details"]>, width: number, isUnfolded: boolean): string[] {
  const { diff = "", lines_added = 0, lines_removed = 0 } = details;
  const lines = diffLines(diff, width);
  const isWhole = isUnfolded || lines.length <= DIFF_LINES + 1;
  return [
    `${theme.success(`+${lines_added}`)} ${theme.error(`-${lines_removed}`)}`,
    ...isWhole ? lines : [...lines.slice(0, DIFF_LINES), moreLines(lines.length - DIFF_LINES)],
  ];
}
