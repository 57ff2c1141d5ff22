import type { Place } from "../../workspace/place.ts";
import type { Effect } from "../effects.ts";
import { shellEffects } from "./effects.ts";
import { inferredAsks, INLINE_CODE } from "./inferred.ts";
import { plainDeeds } from "./inline-code.ts";

/** Flow's asks among what a cell's code plainly does. */
export function cellAsks(code: string, place: Place): Effect[] {
  const effects = plainDeeds(code, place.userHome).flatMap((line) => shellEffects(line, place));
  return inferredAsks(effects, INLINE_CODE, "Eval", place.platform);
}
