// Other programs' files may hold anything, so each value is taken only if it is of the kind that we expect.
import { isJsonObject, type JsonObject } from "../../protocol/messages.ts";

export const textIn = (value: unknown) => typeof value === "string" && value ? value.toWellFormed() : undefined;
/** Nothing, for a text that a provider would refuse as blank. */
export const wordsIn = (value: unknown) =>
  typeof value === "string" && /\S/.test(value) ? value.toWellFormed() : undefined;
export const objectIn = (value: unknown): JsonObject => isJsonObject(value) ? value : {};
export const objectsIn = (value: unknown): JsonObject[] => Array.isArray(value) ? value.filter(isJsonObject) : [];

/** A value that is given alone counts as a list of one. */
export const listIn = (value: unknown): unknown[] => [value ?? []].flat();
