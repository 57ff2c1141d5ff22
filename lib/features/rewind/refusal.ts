import { messageOf } from "../../protocol/errors.ts";
import type { RewindParams, RewindResult } from "../../protocol/runner.ts";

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

export type Done = Pick<RewindResult, "code" | "conversation" | "stopped" | "still_running"> & { isNoop: boolean };

/** How some work of rewinding went, whatever it throws. */
export async function resultOf(
  { mode, dry_run }: Pick<RewindParams, "mode" | "dry_run">,
  work: () => Done | Promise<Done>,
): Promise<RewindResult> {
  const asked = { mode, ...dry_run && { dry_run } };
  try {
    const { isNoop, ...done } = await work();
    return { outcome: isNoop ? "noop" : "applied", ...asked, ...done };
  } catch (error) {
    const { refusal, more } = error instanceof Refusal ? error : new Refusal("restore-failed", "");
    return { outcome: "refused", ...asked, refusal, detail: messageOf(error), ...more };
  }
}
