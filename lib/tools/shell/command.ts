import type { Confinement } from "../../permissions/sandbox/confinement.ts";
import type { BodyOf } from "../../protocol/rows.ts";
import type { Env, Platform } from "../../workspace/place.ts";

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
  reportFolder?: boolean;
  /** Whether stderr stays a stream of its own. */
  keepsStderr?: boolean;
}
