// The placeholders of an extension: `${MERCURY_EXTENSION_ROOT}`, `${MERCURY_EXTENSION_DATA}` and `${option.KEY}`.
import { isJsonObject } from "../../protocol/messages.ts";

const PLACEHOLDER =
  /\$\{((?:MERCURY_EXTENSION|CLAUDE_PLUGIN)_(?:ROOT|DATA)|CLAUDE_PROJECT_DIR|(?:option|user_config)\.\w+)\}/g;

/** Claude Code's plugins have the same placeholders under other names. */
const ours = (placeholder: string) =>
  placeholder.replace("CLAUDE_PLUGIN", "MERCURY_EXTENSION").replace("user_config.", "option.");

/** Values by placeholder, without the `${` and `}`. */
export type Values = Record<string, string>;

/** The environment variable that carries a placeholder's value. */
export const variableOf = (placeholder: string) => placeholder.replace("option.", "MERCURY_OPTION_").toUpperCase();

/** A placeholder without a value stays as it is. */
export const substitute = (text: string, values: Values) =>
  text.replace(PLACEHOLDER, (whole, placeholder) => values[ours(placeholder)] ?? whole);

/** Substitutes in every text of a JSON value. */
export function substituteAll<Value>(value: Value, values: Values): Value {
  if (typeof value === "string") return substitute(value, values) as Value;
  if (Array.isArray(value)) return value.map((item) => substituteAll(item, values)) as Value;
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, substituteAll(item, values)])) as Value;
}

/** A shell command that reads each placeholder from its variable. PowerShell's `prefix` is `env:`. */
export const withVariables = (command: string, prefix: string) =>
  command.replace(PLACEHOLDER, (_, placeholder) => `\${${prefix}${variableOf(ours(placeholder))}}`);
