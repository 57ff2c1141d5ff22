// What a project's settings would let happen unasked, in words for the user who is about to trust it.
import { isJsonObject } from "../protocol/messages.ts";
import type { SettingsValues } from "./schema.ts";
import { SETTINGS_SHAPE, type Shape } from "./shape.ts";

const MOST_CHARACTERS = 200;

/** A line for each setting that can allow more, such as `guardrails.mode: flow`. */
export function loosenings(values: SettingsValues): string[] {
  return linesFor(values, SETTINGS_SHAPE, []);
}

function linesFor(value: unknown, shape: Shape | undefined, path: string[]): string[] {
  if (shape?.member && isJsonObject(value)) {
    return Object.entries(value).flatMap(([key, held]) => linesFor(held, shape.member?.(key), [...path, key]));
  }
  const { loosens } = shape?.safeguards ?? {};
  const isTame = value === false || (loosens === "rising" && (value === "default" || value === "dontAsk"));
  if (!loosens || loosens === "removing" || isTame) return [];
  const items = [value].flat().map(shown);
  return items.length > 0 ? [`${path.join(".")}: ${items.join(", ")}`] : [];
}

function shown(item: unknown): string {
  const said = isJsonObject(item) ? item.run ?? item : item;
  const text = (typeof said === "string" ? said : JSON.stringify(said)).replace(/\s+/g, " ");
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}
