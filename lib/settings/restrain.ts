// A command that the model ran can write a settings file. What appears on disk may tighten a session, never loosen it.
import type { Safeguards } from "./keys.ts";
import type { SettingsValues } from "./schema.ts";
import { SETTINGS_SHAPE, type Shape } from "./shape.ts";
import { isSame, joinLists, keysOf, valueAt } from "./tree.ts";

/** A change that was held back. */
export interface Held {
  key: string;
  inForce: unknown;
  onDisk: unknown;
}

/** One file's new values without their loosenings, and what was held back. */
export function restrain(before: SettingsValues, after: SettingsValues): { values: SettingsValues; held: Held[] } {
  const held: Held[] = [];

  function walk(old: unknown, next: unknown, shape: Shape | undefined, path: string[]): unknown {
    if (isSame(old, next)) return next;
    if (!shape?.member || shape.safeguards.keepsAsWritten?.([old, next])) {
      const safe = shape ? safeValue(old, next, shape.safeguards) : old;
      if (!isSame(safe, next)) held.push({ key: path.join("."), inForce: safe, onDisk: next });
      return safe;
    }
    const entries = keysOf(next, old)
      .map((key) => [key, walk(valueAt(old, [key]), valueAt(next, [key]), shape.member?.(key), [...path, key])])
      .filter(([, value]) => value !== undefined);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  return { values: walk(before, after, SETTINGS_SHAPE, []) ?? {}, held };
}

function safeValue(old: unknown, next: unknown, { loosens }: Safeguards): unknown {
  if (!loosens) return next;
  if (loosens === "changing") return old;
  if (loosens === "rising") return next === "default" || next === "dontAsk" ? next : old;
  if (Array.isArray(old) || Array.isArray(next)) return safeList(asList(old), asList(next), loosens) ?? next;
  // A switch that a file newly sets may override a stricter layer, and one that it drops may uncover a looser.
  const strict = loosens === "removing";
  return next === strict || old === !strict ? next : old;
}

/** Returns undefined when the new list loosens nothing. */
function safeList(old: unknown[], next: unknown[], loosens: "adding" | "removing"): unknown[] | undefined {
  const known = new Set(old.map((item) => JSON.stringify(item)));
  const safe = loosens === "adding" ? next.filter((item) => known.has(JSON.stringify(item))) : joinLists(next, old);
  return joinLists(safe).length === joinLists(next).length ? undefined : safe;
}

const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
