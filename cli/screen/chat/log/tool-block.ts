import { visibleWidth } from "@earendil-works/pi-tui";
import { traitsOf } from "../../../../lib/features/tool-traits.ts";
import type { JsonObject } from "../../../../lib/protocol/messages.ts";
import type { RowOf } from "../../../../lib/protocol/rows.ts";
import { counted } from "../../../../lib/protocol/words.ts";
import type { ShownResult } from "../../../../lib/tools/traits.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { theme } from "../../theme.ts";
import { beside, clean, fit, hang, oneLine, wrap } from "../../widgets/layout.ts";
import { branch, BRANCH_WIDTH, firstLines, folded, reportLines } from "./blocks.ts";
import { diffLines } from "./diff-lines.ts";
import { firstSentence, refusalWords, splitNotes, wholeWords } from "./for-the-user.ts";
import { isHighlighterLoaded } from "./highlight.ts";
import type { Block } from "./log.ts";
import { describeCall, stringsIn, summaryOf } from "./tool-looks.ts";

const MARKS = { ok: theme.success, error: theme.error, refused: theme.warning, aborted: theme.warning };
const OUTPUT_LINES = 4;
const DIFF_LINES = 30;

export const lineCounts = (added: number, removed: number): string =>
  `${theme.success(`+${added}`)} ${theme.error(`-${removed}`)}`;

/** A call, with its progress while it runs and its result after. */
export class ToolBlock implements Block {
  result: ShownResult | undefined;
  /** What the call's sub-agent has called. */
  readonly steps: string[] = [];
  /** Whether the work that it started was still going on when it returned. */
  goesOn = false;
  #progress: string[] = [];
  #words: ReturnType<typeof describeCall> | undefined;

  constructor(
    readonly tool: string,
    readonly input: JsonObject,
    private readonly place: Place,
    private readonly ownLabel?: string,
  ) {}

  /** Made on demand, since most calls of a long history are never drawn. */
  get words(): ReturnType<typeof describeCall> {
    return this.#words ??= describeCall(this.tool, this.input, this.place);
  }

  /** A diff waits for the grammars, so that it is never drawn for good without colour. */
  get isDone(): boolean {
    return this.result !== undefined && (!this.result.details?.diff || isHighlighterLoaded());
  }

  update(update: RowOf<"tool_update">): void {
    const line = progressOf(update);
    if (line && line !== this.#progress.at(-1)) this.#progress = [...this.#progress.slice(-2), line];
  }

  lines(width: number, isUnfolded: boolean): string[] {
    const { result } = this;
    // The todo list has a place of its own.
    if (this.tool === "TodoWrite" && (result?.status ?? "ok") === "ok") return [];
    const mark = result ? MARKS[result.status](result.status === "ok" ? "● " : "✗ ") : theme.muted("○ ");
    const title = `${theme.bold(this.ownLabel ?? this.words.label)} ${this.words.subject}`.trimEnd();
    const verdict = this.#verdict();
    const tail = verdict ? theme.muted(" · ") + verdict : "";
    const inner = width - BRANCH_WIDTH - 1;
    const body = result ? this.#outcome(result, inner, isUnfolded) : this.#activity(inner);
    const head = isUnfolded
      ? beside(mark, title + tail, width)
      : [fit(mark + title, width - visibleWidth(tail)) + tail];
    return [...head, ...hang(branch(), body)];
  }

  /** How it went, in a word or two that the title always has room for. */
  #verdict(): string | undefined {
    const { status, details: { exit_code, diff, lines_added = 0, lines_removed = 0 } = {} } = this.result ?? {};
    if (diff && status === "ok") return lineCounts(lines_added, lines_removed);
    if (exit_code !== undefined && status !== "aborted") {
      return (exit_code === 0 ? theme.muted : theme.error)(`exit ${exit_code}`);
    }
    return status && this.steps.length > 0 ? theme.muted(counted(this.steps.length, "call")) : undefined;
  }

  #activity(width: number): string[] {
    const earlier = this.steps.length > 3 ? [counted(this.steps.length - 3, "earlier call")] : [];
    return [...earlier, ...this.steps.slice(-3), ...this.#progress].map((line) => theme.muted(fit(line, width)));
  }

  #outcome(result: ShownResult, width: number, isUnfolded: boolean): string[] {
    const { status, output, details } = result;
    const { kind } = traitsOf(this.tool);
    const folding = { limit: OUTPUT_LINES, width, isUnfolded, style: status === "ok" ? theme.muted : MARKS[status] };
    if (this.tool === "ApolloReview" && stringsIn(this.input.blockers).length > 0) return this.#blockers(width);
    if (status === "refused") return folded(refusalWords(output), folding);
    // A terminal goes on too, but its result is its screen.
    if (this.goesOn && status === "ok" && this.tool !== "Terminal") {
      return [theme.muted("Running in the background; /tasks shows it")];
    }
    if (kind === "execute") return commandLines(result, width, isUnfolded);
    if (details?.diff && status === "ok") {
      const coloured = isUnfolded ? undefined : DIFF_LINES + 1;
      return firstLines(diffLines(details.diff, width, { coloured }), DIFF_LINES, isUnfolded);
    }
    if (this.tool === "Crewmate" && status === "ok") {
      return reportLines(clean(output).replace(/^Crewmate .* completed\.\n+/, ""), width, isUnfolded);
    }
    if (!output) return [];
    if (this.tool === "AskUserQuestion" && status === "ok") return folded(output, { ...folding, isUnfolded: true });
    const isData = this.tool.startsWith("mcp__") || (kind === "fetch" && status === "ok");
    const isLong = output.trim().includes("\n") && kind !== "switch_mode";
    const isOpened = isUnfolded && this.tool !== "ToolSearch" && (isLong || kind === "read" || kind === "search");
    if (isData || isOpened) return folded(wholeWords(output, !isData && status !== "ok"), folding);
    return folded((status === "ok" && summaryOf(this.tool, result)) || firstSentence(output), folding);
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

/** A failure gets more lines, and in the text's own colour, since someone will read them. */
function commandLines({ status, output }: ShownResult, width: number, isUnfolded: boolean): string[] {
  const { printed, notes } = splitNotes(output);
  const look = status === "ok" ? { limit: OUTPUT_LINES, style: theme.muted } : { limit: 2 * OUTPUT_LINES };
  const told = notes.filter((note) => !/^(Exit code|No output)/.test(note));
  return [
    ...printed.trim() ? folded(printed, { ...look, width, isUnfolded, keeps: "end" }) : [],
    ...told.flatMap((note) => wrap((status === "ok" ? theme.muted : MARKS[status])(clean(note)), width)),
  ];
}
