import { isReadOnly } from "../../permissions/effects.ts";
import type { ReadyCall } from "../../tools/call.ts";

/** Tools of these kinds change nothing themselves. A crewmate's calls are captured one by one. */
const LOOKING_KINDS = ["read", "search", "fetch", "think", "switch_mode"];

/** Whether a call may change files. Any may that is not plainly read-only, so a new tool is covered unasked. */
export function mayWrite({ tool, effects }: ReadyCall): boolean {
  if (effects.some(({ kind }) => kind === "write")) return true;
  if (LOOKING_KINDS.includes(tool.kind ?? "")) return false;
  const telling = effects.filter((effect) =>
    effect.kind !== "question" && !(effect.kind === "use" && effect.harmless && !effect.opaque)
  );
  // Typing into a program that runs needs no new permission, and may do anything.
  return telling.length === 0 ? tool.kind === "execute" && !tool.suitsReadOnly : !isReadOnly(telling);
}
