import type { RewindResult } from "../../protocol/runner.ts";

export type RefusalKind =
  | "turn-active"
  | "not-found"
  | "capture-off"
  | "no-checkpoint"
  | "drift"
  | "backup-missing"
  | "before-compaction"
  | "restore-failed";

/** Why a rewind is not done. It reaches the host as a result, and not as an error. */
export class Refusal extends Error {
  constructor(readonly refusal: RefusalKind, detail: string, readonly more?: Pick<RewindResult, "files_refused">) {
    super(detail);
  }
}
