import { visibleWidth } from "@earendil-works/pi-tui";
import { traitsOf } from "../../../lib/features/tool-traits.ts";
import type { Row, RowOf } from "../../../lib/protocol/rows.ts";
import { CHARS_PER_TOKEN } from "../../../lib/providers/token-estimate.ts";
import { shownPath } from "../../../lib/tools/paths.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { keyName } from "../keys.ts";
import { duration, tokens } from "../phrases.ts";
import { theme } from "../theme.ts";
import { fit, oneLine } from "../widgets/layout.ts";
import { progressOf } from "./log/tool-block.ts";
import { meantCall } from "./log/tool-looks.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const SPIN_MS = 100;
/** How much of a call's arguments is searched for the name of its file. */
const OPENING_CHARS = 2000;
/** A call that has run this long is worth sending to the background. */
const SLOW_MS = 2000;

const spinner = () => theme.accent(SPINNER[Math.floor(Date.now() / SPIN_MS) % SPINNER.length]!);

function causeOf({ reason = "", http_status: status }: RowOf<"wait">): string {
  if (status === 429 || reason === "rate_limit") return "The provider is limiting requests";
  if (status === 503 || status === 529 || reason === "busy") return "The provider is overloaded";
  if (status === 401) return "The provider refused the sign-in";
  if (status) return `The provider answered with error ${status}`;
  if (/idle|late/.test(reason)) return "The provider went quiet";
  return /cut|empty/.test(reason) ? "The reply broke off" : "Cannot reach the provider";
}

const WAITS = {
  first_byte: "Waiting for the model",
  loading: "Loading the model",
  silence: "The model has gone quiet",
  retry: "Trying again",
  done: "Working",
};

/** What the running turn is busy with, for the line beside the spinner. */
export class Activity {
  /** When the turn started, while one runs. */
  since: number | undefined;
  #words = "";
  #isTrouble = false;
  #isShellLine = false;
  #retry: RowOf<"wait"> | undefined;
  /** The output of the turn's finished replies, and the characters of the one that streams. */
  #written = { tokens: 0, chars: 0 };
  /** The opening of an edit's arguments, until it has named its file. */
  #edit: string | undefined;
  /** When each running command or crewmate was called. */
  readonly #movable = new Map<string, number>();
  /** The ids of the turn's calls. */
  readonly #calls = new Set<string>();

  constructor(private readonly place: Place) {}

  get isRunning(): boolean {
    return this.since !== undefined;
  }

  take(row: Row): void {
    if (row.parent_call_id) return;
    this.#count(row);
    if (row.type === "outcome") this.since = undefined;
    if (row.type === "input") this.#isShellLine = row.kind === "shell";
    const words = this.#wordsFor(row);
    if (!words) return;
    this.#words = oneLine(words);
    this.#retry = row.type === "wait" && row.state === "retry" ? row : undefined;
    this.#isTrouble = row.type === "wait" && (row.state === "retry" || row.state === "silence");
  }

  lines(width: number): string[] {
    if (this.since === undefined) return [];
    const written = this.#written.tokens + this.#written.chars / CHARS_PER_TOKEN;
    const isSlow = [...this.#movable.values()].some((at) => Date.now() - at > SLOW_MS);
    const facts = [
      duration(Date.now() - this.since),
      written >= 1 && !this.#retry && width >= 60 && `↓ ${tokens(written)}`,
      `${keyName("interrupt")} interrupts`,
      isSlow && width >= 80 && `${keyName("background")} backgrounds`,
    ];
    const tail = theme.muted(` (${facts.filter(Boolean).join(" · ")})`);
    const words = fit(this.#countdown() ?? `${this.#words}…`, width - visibleWidth(tail) - 3);
    return ["", `${spinner()} ${(this.#isTrouble ? theme.warning : theme.accent)(words)}${tail}`];
  }

  #countdown(): string | undefined {
    if (!this.#retry) return undefined;
    const { timestamp, delay_ms = 0, attempt = 1 } = this.#retry;
    const left = Date.parse(timestamp) + delay_ms - Date.now();
    const when = left > 0 ? `in ${duration(left + 999)}` : "now";
    return `${causeOf(this.#retry)}. Trying again ${when}${attempt > 1 ? `, attempt ${attempt}` : ""}`;
  }

  #count(row: Row): void {
    if (row.type === "turn" && row.state === "started") {
      this.since = Date.parse(row.timestamp);
      this.#written = { tokens: 0, chars: 0 };
      this.#movable.clear();
      this.#calls.clear();
    }
    if (row.type === "step") this.#written = { tokens: this.#written.tokens + row.usage.output_tokens, chars: 0 };
    if (row.type === "text_delta" || row.type === "reasoning_delta") this.#written.chars += row.text.length;
    if (row.type === "tool_input_delta") this.#written.chars += row.json.length;
    if (row.type === "tool_call") this.#calls.add(row.call_id);
    if (row.type === "tool_result") this.#movable.delete(row.call_id);
    if (row.type === "tool_call" && ["Bash", "PowerShell", "Crewmate"].includes(meantCall(row).tool)) {
      this.#movable.set(row.call_id, Date.now());
    }
  }

  #fileNamedBy(json: string): string | undefined {
    if (this.#edit === undefined || this.#edit.length > OPENING_CHARS) return undefined;
    this.#edit += json;
    const [, path, patched] = /"(?:file_)?path"\s*:\s*"([^"]+)"|\*\*\* \w+ File: (.+?)\\n/.exec(this.#edit) ?? [];
    const name = (path ?? patched)?.replace(/\\(.)/g, "$1");
    if (name) this.#edit = undefined;
    return name && `Writing ${shownPath(name, this.place)}`;
  }

  #wordsFor(row: Row): string | undefined {
    switch (row.type) {
      case "turn":
        return row.state === "waiting" ? "Waiting for the crew" : "Working";
      case "block_start":
        this.#edit = traitsOf(row.tool ?? "").kind === "edit" ? "" : undefined;
        return { text: "Writing", reasoning: "Thinking", tool_call: `Preparing ${row.tool ?? "a call"}` }[row.of];
      case "tool_input_delta":
        return this.#fileNamedBy(row.json);
      case "tool_call":
        return `Running ${meantCall(row).tool}`;
      case "tool_update":
        // The user's own command, and that of /until, have no block to show progress in.
        if (this.#isShellLine) return progressOf(row);
        return this.#calls.has(row.call_id) || row.source !== "shell" ? undefined : `Checking ${progressOf(row)}`;
      case "command_output":
      case "tool_result":
        return "Working";
      case "wait":
        return WAITS[row.state];
      case "compaction":
        return row.state === "ended" ? "Working" : "Compacting the conversation";
    }
  }
}
