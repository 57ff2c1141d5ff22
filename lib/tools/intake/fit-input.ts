// Brings a call's input into the shape of its tool's JSON Schema, as far as its meaning is plain.
import { attempt } from "../../protocol/errors.ts";
import { isJsonObject, type JsonObject } from "../../protocol/messages.ts";
import { parseJson } from "../../protocol/parse-json.ts";
import { commandLine, CONVERSIONS, millisecondsIn, SYNONYMS, VALUES } from "./spellings.ts";

/** A name without what models vary in it. */
export const plainName = (name: string): string => name.toLowerCase().replace(/(?<=.)[_-]/g, "");

export const wordsOf = (row = "") => row.split(" ").map(plainName);

export interface Fitted {
  /** The same object, when it fitted already. */
  input: JsonObject;
  /** The keys that the schema does not have. */
  unknown: string[];
}

/** `isOwn` says that the schema is one of Mercury's, where every `timeout` is in milliseconds. */
export function fitInput(given: JsonObject, schema: JsonObject, isOwn = false): Fitted {
  const unknown: string[] = [];
  const [onlyKey = "", ...others] = Object.keys(given);
  const isWrapped = others.length === 0 && /^(arguments|args|parameters|input)$/.test(onlyKey)
    && !(onlyKey in propertiesOf(schema)) && isJsonObject(given[onlyKey]) && !isOpen(schema);
  return {
    input: new Fitter(schema, unknown, isOwn).object(isWrapped ? given[onlyKey] as JsonObject : given, schema),
    unknown,
  };
}

const propertiesOf = (schema: JsonObject) => (isJsonObject(schema.properties) ? schema.properties : {});

/** Whether a schema asks for keys beyond those that it names. */
const isOpen = (schema: JsonObject) =>
  !isJsonObject(schema.properties)
  || Boolean(schema.additionalProperties || schema.patternProperties || schema.anyOf || schema.oneOf || schema.allOf);

function hasType(value: unknown, type: unknown): boolean {
  if (type === "integer") return typeof value === "number";
  if (value === null || Array.isArray(value)) return type === (value === null ? "null" : "array");
  return type === undefined || String(typeof value) === type;
}

/** A value as another type, if that says the same. */
function converted(value: unknown, { type, required }: JsonObject, key: string): unknown {
  if (type === "string") {
    const isWords = key === "command" && Array.isArray(value) && value.every((word) => typeof word === "string");
    return isWords
      ? commandLine(value)
      : Number.isSafeInteger(value) || typeof value === "boolean"
      ? String(value)
      : undefined;
  }
  const parsed = typeof value === "string"
    ? attempt(() => parseJson(value.replace(/^(True|False)$/, (word) => word.toLowerCase())))
    : undefined;
  // A long number in a string is most likely an id, which would lose its last digits.
  if (typeof parsed === "number" && Math.abs(parsed) > Number.MAX_SAFE_INTEGER) return undefined;
  if (parsed !== undefined && hasType(parsed, type)) return parsed;
  const opensWith = (mark: string) => typeof value === "string" && value.trimStart().startsWith(mark);
  // An item such as a question's option is often given as just its label.
  const isOnlyField = type === "object" && key === "" && typeof value === "string" && !opensWith("{")
    && Array.isArray(required) && required.length === 1;
  if (isOnlyField) return { [required[0]]: value };
  return type === "array" && value !== null && !opensWith("[") ? [value] : undefined;
}

class Fitter {
  constructor(private readonly root: JsonObject, private readonly unknown: string[], private readonly isOwn: boolean) {}

  object(given: JsonObject, schema: JsonObject): JsonObject {
    const properties = propertiesOf(schema);
    const isKnown = (key: string) => Object.hasOwn(properties, key);
    let input = given;
    if (!isOpen(schema) && !Object.keys(given).every(isKnown)) {
      input = renamed(given, Object.keys(properties));
      this.unknown.push(...Object.keys(input).filter((key) => !isKnown(key) && input[key] !== null));
    }
    for (const key of Object.keys(input).filter(isKnown)) {
      const value = this.#value(input[key], properties[key], key);
      if (value !== input[key]) input = { ...input, [key]: value };
    }
    return input;
  }

  #value(given: unknown, described: unknown, key: string): unknown {
    const choices = this.#choices(described);
    let value = given;
    if (given !== null && !choices.some(({ type }) => hasType(given, type))) {
      value =
        choices.map((choice) => converted(given, choice, key) ?? this.#duration(given, choice, key)).find((each) =>
          each !== undefined
        ) ?? given;
    }
    const [schema, ...rivals] = choices.filter(({ type }) => hasType(value, type));
    if (!schema || rivals.length > 0) return value;
    if (isJsonObject(value)) return this.object(value, schema);
    if (typeof value === "string" && Array.isArray(schema.enum)) return listed(value, schema.enum);
    if (!Array.isArray(value)) return value;
    const items = value.map((item) => this.#value(item, schema.items, ""));
    return items.every((item, index) => item === value[index]) ? value : items;
  }

  /** A time such as `60s`, as a number, if the field's name or description says in what unit. */
  #duration(value: unknown, { type, description = "" }: JsonObject, key: string): number | undefined {
    const ms = typeof value === "string" && hasType(0, type) ? millisecondsIn(value) : undefined;
    if (ms === undefined) return undefined;
    const words = `${key.replace(/_|(?=[A-Z])/g, " ")} ${description}`;
    const [inMs, inSeconds] = [/\b(ms|milli\w*)\b/i, /\bsec(ond)?s?\b/i].map((unit) => unit.test(words));
    if (this.isOwn && key === "timeout") return ms;
    return inMs === inSeconds ? undefined : inMs ? ms : ms / 1000;
  }

  /** The schemas that a value may fit, each with at most one type. */
  #choices(described: unknown, depth = 0): JsonObject[] {
    if (!isJsonObject(described) || depth > 8) return [{}];
    const { $ref, anyOf, oneOf, type } = described;
    if (typeof $ref === "string") {
      const target = $ref.split("/").slice(1).reduce<unknown>(
        (at, step) => isJsonObject(at) ? at[step] : undefined,
        this.root,
      );
      return this.#choices(target, depth + 1);
    }
    const branches = anyOf ?? oneOf;
    if (type === undefined && Array.isArray(branches)) {
      return branches.flatMap((each) => this.#choices(each, depth + 1));
    }
    return Array.isArray(type) ? type.map((each) => ({ ...described, type: each })) : [described];
  }
}

function listed(value: string, choices: unknown[]): unknown {
  if (choices.includes(value)) return value;
  const means = (choice: string) => [plainName(choice), ...wordsOf(VALUES[choice])].includes(plainName(value));
  const meant = choices.filter((choice) => typeof choice === "string" && value !== "" && means(choice));
  return meant.length === 1 ? meant[0] : value;
}

/** A key that the tool has is never renamed, and never written over. */
function renamed(given: JsonObject, keys: string[]): JsonObject {
  const input: JsonObject = {};
  const isFree = (key: string) => (given[key] ?? input[key] ?? null) === null;
  for (const [key, value] of Object.entries(given)) {
    if (value === null && key in input) continue;
    const plain = plainName(key);
    const meanings = [plain, ...SYNONYMS.map((row) => wordsOf(row)).filter((row) => row.includes(plain)).flat()];
    const meant = keys.includes(key)
      ? []
      : meanings.flatMap((meaning) => keys.filter((each) => plainName(each) === meaning));
    input[meant[0] !== undefined && isFree(meant[0]) ? meant[0] : key] = value;
  }
  for (const key of Object.keys(input).filter((each) => !keys.includes(each) && input[each] !== null)) {
    const rule = CONVERSIONS.find(({ lacks, has }) => plainName(lacks) === plainName(key) && keys.includes(has));
    const fields = rule && (rule.has === "pattern" || isFree(rule.has)) ? rule.to(input[key], input) : undefined;
    if (!fields) continue;
    delete input[key];
    Object.assign(input, fields);
  }
  return input;
}
