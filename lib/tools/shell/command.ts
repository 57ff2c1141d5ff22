import type { Confinement } from "../../permissions/sandbox/confinement.ts";
import type { BodyOf } from "../../protocol/rows.ts";
import type { Env, Platform } from "../../workspace/place.ts";
import type { Child } from "../../workspace/processes.ts";
import type { CleanStream } from "./clean-stream.ts";

/** How a shell is handed a command. */
export interface Dialect {
  source: BodyOf<"tool_update">["source"];
  launch(command: Command, env: Env, platform: Platform): { argv: string[]; input?: string; startsJobs?: boolean };
}

export interface Command {
  dialect: Dialect;
  text: string;
  folder: string;
  timeoutMs?: number;
  confinement: Confinement | undefined;
  /** Whether it is meant to outlive its call. */
  lasting?: boolean;
  reportFolder?: boolean;
  /** Whether it is known to start no `rg`, which spares it the cost of unpacking ours. */
  needsNoRipgrep?: boolean;
  /** Whether stderr stays a stream of its own. */
  keepsStderr?: boolean;
}

/** A command that its call no longer waits for. */
export interface RunningCommand {
  command: Command;
  child: Child;
  stream: CleanStream;
  /** What the call has shown of its output. */
  text: string;
  /** Why the call let go of it. */
  cause: "timeout" | "moved";
}
