import type { LaunchOptions } from "../../lib/protocol/launch-options.ts";
import type { DialogContext } from "./dialogs/dialog-context.ts";
import type { Window } from "./window.ts";

export interface ChatRequest {
  /** Beyond the window's own. */
  options?: LaunchOptions;
  /** The session's folder, when that is not the window's. */
  cwd?: string;
  /** Is sent at once. */
  prompt?: string;
  /** Is shown once the history is in. */
  note?: string;
  /** The chat that this one replaces is done with, and may be parked. */
  finishesLast?: boolean;
}

/** The ways in which a row or a command can move the window. */
export interface Navigator {
  window: Window;
  openChat(request?: ChatRequest): Promise<void>;
  resume(session: { id: string; cwd?: string }): Promise<void>;
  pickSession(context: DialogContext): Promise<void>;
  showConcourse(): Promise<void>;
  /** Runs dialogs over a page, and shows their failure there. */
  onPage(work: (context: DialogContext) => unknown): Promise<void>;
  exit(code?: number): void;
}
