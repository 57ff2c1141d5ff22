// Separates what a settings file may say from what it may not.
import * as v from "valibot";
import { isJsonObject } from "../protocol/messages.ts";
import { isProjects, type Source } from "./keys.ts";
import type { SettingsValues } from "./schema.ts";
import { SETTINGS_SHAPE, type Shape } from "./shape.ts";
import type { Tree } from "./tree.ts";

type Path = (string | number)[];

export interface Problem {
  path: Path;
  /** Names the key, and says what is wrong with it. */
  text: string;
  /** Whether the file must not be used at all. */
  fatal: boolean;
}

export interface Sifted {
  values: SettingsValues;
  problems: Problem[];
  /** The keys that were good, but that an untrusted folder may not supply. */
  withheld: string[];
}

const MAX_QUOTE_LENGTH = 80;

/** Keys that people bring from other agents' settings, and the ones that they mean. */
const THEIR_KEYS = new Map([
  ["permissions", "guardrails"],
  ["permission", "guardrails"],
  ["hooks", "events.hooks"],
  ["env", "environment.values"],
  ["model", "engine.model"],
  ["mcpServers", "in mcp.json, beside this file"],
]);

/** Keeps every value that is valid and that its source may supply, and reports each of the others alone. */
export function sift(tree: Tree, source: Source, trusted: boolean): Sifted {
  const problems: Problem[] = [];
  const withheld: string[] = [];

  function reject(path: Path, cause: string, fatal = false): undefined {
    problems.push({ path, text: `${nameOf(path)} ${cause}`, fatal });
  }

  function checked(schema: v.GenericSchema | undefined, value: unknown, path: Path, { safeguards }: Shape): unknown {
    const issue = schema && v.safeParse(schema, value, { abortEarly: true }).issues?.[0];
    return issue ? reject(path, complaint(issue), safeguards.vital) : value;
  }

  function siftValue(value: unknown, shape: Shape, path: Path): unknown {
    const { from, vital, untrusted, keepsAsWritten, safeWhen } = shape.safeguards;
    if (from && !from.includes(source)) return reject(path, `is read only from ${from.join(", ")} settings`);
    if (trusted && keepsAsWritten?.(value)) return value;
    if (shape.member) {
      return isJsonObject(value)
        ? siftObject(value, shape, path)
        : reject(path, "must be an object, in { and }", vital);
    }
    const valid = Array.isArray(value) ? siftList(value, shape, path) : checked(shape.schema, value, path, shape);
    if (safeWhen !== undefined && valid === !safeWhen && isProjects(source)) {
      return reject(path, `cannot be ${valid} in a project, which may only tighten it; set it in your own settings`);
    }
    if (trusted || untrusted || valid === undefined) return valid;
    withheld.push(nameOf(path));
  }

  function siftList(list: unknown[], shape: Shape, path: Path): unknown {
    if (shape.schema && v.is(shape.schema, list)) return list;
    const kept = list.filter((item, index) => checked(shape.item, item, [...path, index], shape) !== undefined);
    return checked(shape.schema, kept, path, shape);
  }

  function siftObject(object: Tree, shape: Shape, path: Path): unknown {
    const kept = Object.entries(object).flatMap(([key, value]) => {
      const member = shape.member?.(key);
      const sifted = member ? siftValue(value, member, [...path, key]) : rejectKey(key, shape, path);
      return sifted === undefined ? [] : [[key, sifted]];
    });
    if (kept.length === 0 && (!trusted || Object.keys(object).length > 0)) return undefined;
    const sifted = Object.fromEntries(kept);
    return shape.hasRequiredKeys ? checked(shape.schema, sifted, path, shape) : sifted;
  }

  function rejectKey(key: string, shape: Shape, path: Path): undefined {
    const issue = shape.key && v.safeParse(shape.key, key).issues?.[0];
    if (issue) return reject([...path, key], `is not a usable name: ${expectation(issue)}`);
    const ours = path.length === 0 && THEIR_KEYS.get(key);
    if (ours) return reject([key], `is not a setting: Mercury's is ${ours}`);
    const meant = key.includes(".") ? shape.member?.(key.slice(0, key.indexOf("."))) : undefined;
    if (!meant) return reject([...path, key], "is not a setting");
    return reject([...path, key], "is not a setting: write a dotted name as nested objects", meant.safeguards.vital);
  }

  return { values: siftObject(tree, SETTINGS_SHAPE, []) ?? {}, problems, withheld };
}

function nameOf(path: Path): string {
  return path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("").slice(1);
}

const PLAIN_NAMES: Record<string, string> = {
  array: "a list, in [ and ]",
  boolean: "true or false",
  integer: "a whole number",
  number: "a number",
  string: "text",
};

function expectation(issue: v.BaseIssue<unknown>): string {
  if (issue.message.startsWith("expected")) return issue.message;
  const technical = issue.expected?.replace(/^\(|\)$/g, "").replaceAll(" | ", " or ");
  return `expected ${PLAIN_NAMES[issue.type] ?? technical ?? issue.type}`;
}

function complaint(issue: v.BaseIssue<unknown>): string {
  const inner = v.getDotPath(issue);
  if (issue.input === undefined) return `needs ${inner}`;
  const received = issue.kind === "schema" ? issue.received : JSON.stringify(issue.input);
  return `cannot ${inner ? `have ${inner} as` : "be"} ${received.slice(0, MAX_QUOTE_LENGTH)}: ${expectation(issue)}`;
}
