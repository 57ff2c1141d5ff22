// What a session can know of its own state, for the `session.state` event.
import type { BodyOf, Status } from "../../protocol/rows.ts";

export type SessionState =
  | "needs-you"
  | "stalled"
  | "ready-to-review"
  | "paused"
  | "completed"
  | "failed"
  | "cancelled";

const STATES: Record<Status, SessionState> = {
  completed: "completed",
  blocked: "needs-you",
  refused: "failed",
  failed: "failed",
  schema_unmet: "failed",
  interrupted: "cancelled",
  turn_limit: "paused",
  budget_limit: "paused",
  time_limit: "paused",
  loop_stopped: "stalled",
};

/** The state that a turn leaves its session in. */
export function stateAfter({ status, error }: BodyOf<"outcome">, hasEdited: boolean): SessionState {
  if (error?.class === "idle_timeout") return "stalled";
  if (error?.class === "rate_limit") return "paused";
  return status === "completed" && hasEdited ? "ready-to-review" : STATES[status];
}
