import * as v from "valibot";
import type { Effect } from "../../permissions/effects.ts";
import { findProgram } from "../../workspace/find-program.ts";
import type { Place } from "../../workspace/place.ts";

export type Language = "py" | "js";

export const cellInput = v.object({
  language: v.picklist(["py", "js"]),
  code: v.string(),
  title: v.optional(v.string()),
  timeout: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(600_000)), 30_000),
  reset: v.optional(v.boolean()),
});

export type Cell = v.InferOutput<typeof cellInput>;

export async function cellEffects({ language, code }: Cell, place: Place): Promise<Effect[]> {
  const { cellAsks } = await import("../../permissions/shell/cell-asks.ts");
  return [{ kind: "use", subject: language, opaque: true }, ...cellAsks(code, place)];
}

/** On Windows `python3` is mostly a stand-in that opens the Store. */
export function interpreterFor(language: Language, place: Pick<Place, "env" | "platform">) {
  const pythons = place.platform === "win32" ? ["py", "python"] : ["python3", "python"];
  for (const name of language === "py" ? pythons : ["node", "bun", "deno"]) {
    // A batch file could not be handed the kernel's words unchanged.
    const path = findProgram(place.platform === "win32" ? `${name}.exe` : name, place);
    if (path) return { name, path };
  }
}
