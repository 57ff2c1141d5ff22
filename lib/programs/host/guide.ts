import type { Settings } from "../../settings/settings.ts";
import type { Progress } from "../../workspace/download.ts";
import type { Place } from "../../workspace/place.ts";

export interface Choice<Value> {
  label: string;
  value: Value;
}

/** Whoever shows the steps and answers the questions: a terminal, or the chat screen. */
export interface Guide {
  say(text: string): void;
  confirm(question: string): Promise<boolean>;
  /** The first choice is the suggested one. Undefined means that the user backed out. */
  choose<Value>(question: string, choices: readonly Choice<Value>[]): Promise<Value | undefined>;
  /** Stands until the next call of any kind. */
  progress(label: string, progress: Progress): void;
  /** Runs an installer where it can ask for a password, and gives its exit code. Without this, it runs unseen. */
  lendTerminal?(argv: readonly string[]): number | Promise<number>;
}

/** What everything that changes a box is handed. */
export interface HostContext {
  place: Place;
  settings: Settings;
  guide: Guide;
  signal: AbortSignal;
}
