// A provider rejects a whole request over one schema that it dislikes, and each dislikes something else. So every
// schema is cut down to what they all take, and a rule that does not fit is told in its description.
import { isJsonObject, type JsonObject, type ToolSpec } from "../../protocol/messages.ts";

const CHOICES = ["anyOf", "oneOf"];
const NOT_AT_THE_TOP = [...CHOICES, "enum", "const"];
/** References that branch could otherwise grow a schema without bound. */
const MOST_REFERENCES = 200;

const TYPES: Record<string, RegExp> = {
  string: /^(string|str|text)$/i,
  integer: /^(integer|int|long)$/i,
  number: /^(number|float|double)$/i,
  boolean: /^(boolean|bool)$/i,
  array: /^(array|list)$/i,
  object: /^(object|dict|map)$/i,
  null: /^null$/i,
};

const isText = (value: unknown) => typeof value === "string";
const isCount = (value: unknown) => Number.isSafeInteger(value) && Number(value) >= 0;
const rows = (keywords: string, fits: (value: unknown) => boolean) =>
  keywords.split(" ").map((keyword) => [keyword, fits] as const);

/** The keywords that stay as they are, when their value fits. */
const KEPT = new Map([
  ...rows("description title format", isText),
  ...rows("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", Number.isFinite),
  ...rows("minLength maxLength minItems maxItems", isCount),
  ...rows("default const", () => true),
  ...rows("uniqueItems", (value) => typeof value === "boolean"),
  ...rows("enum", (value) => Array.isArray(value) && value.length > 0),
  // Servers that make a grammar of a schema know only whole-text patterns, without classes or lookaround.
  ...rows("pattern", (value) => /^\^.*\$$/.test(String(value)) && !/\\[a-z]|\(\?/i.test(String(value))),
]);

/** These set no rule, and go without a word. */
const SILENT = /^(\$.*|x-.*|id|definitions|examples?|nullable|deprecated|readOnly|writeOnly|discriminator)$/;

const objectOr = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
const listOr = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const alsoFit = (subject: string, rules: JsonObject) =>
  Object.keys(rules).length > 0 ? `\n${subject} must also fit ${JSON.stringify(rules)}` : "";

function typeOf(schema: JsonObject): string | string[] | undefined {
  const types = [
    ...new Set(
      [schema.type].flat().flatMap((written) =>
        Object.keys(TYPES).filter((type) => isText(written) && TYPES[type]!.test(written))
      ),
    ),
  ];
  if (types.length > 0) return types.length === 1 ? types[0] : types;
  if (schema.properties) return "object";
  if (schema.items) return "array";
  return Array.isArray(schema.enum) && schema.enum.every(isText) ? "string" : undefined;
}

/** Schemas that all hold, as one. Where they differ, the last wins. */
function merged(parts: JsonObject[]): JsonObject {
  const whole: JsonObject = Object.assign({}, ...parts);
  if (whole.properties) whole.properties = Object.assign({}, ...parts.map((part) => objectOr(part.properties)));
  if (Array.isArray(whole.required)) whole.required = parts.flatMap((part) => listOr(part.required));
  return whole;
}

class Simplifier {
  #references = 0;

  constructor(private readonly root: JsonObject) {}

  /** A schema with its `$ref` and `allOf` written out. `inside` gains the references that led here. */
  flat(written: unknown, inside: Set<unknown>): JsonObject {
    const { $ref, allOf, ...own } = objectOr(written);
    if (!$ref && !allOf) return own;
    const parts = [...listOr(allOf)];
    if (isText($ref) && $ref.startsWith("#")) {
      const steps = $ref.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
      const target = objectOr(steps.reduce<unknown>((holder, step) => Object(holder)[step], this.root));
      const isEndless = inside.has(target) || ++this.#references > MOST_REFERENCES;
      parts.push(isEndless ? { type: typeOf(target) } : target);
      inside.add(target);
    }
    return merged([...parts.map((part) => this.flat(part, inside)), own]);
  }

  /** Gives what every provider takes of a flat schema, and the rules that are left. */
  split(schema: JsonObject, inside: Set<unknown>): { kept: JsonObject; left: JsonObject } {
    const type = typeOf(schema);
    const kept: JsonObject = type ? { type } : {};
    const left: JsonObject = {};
    const properties = Object.entries(objectOr(schema.properties));
    const plain = (each: unknown) => this.plain(each, inside);

    for (const [keyword, value] of Object.entries(schema)) {
      if (KEPT.get(keyword)?.(value)) kept[keyword] = value;
      else if (value === null || keyword === "type" || keyword === "required" || SILENT.test(keyword)) continue;
      else if (keyword === "properties") {
        kept.properties = Object.fromEntries(properties.map(([name, each]) => [name, plain(each)]));
      } else if (keyword === "additionalProperties") {
        kept[keyword] = value === false ? false : plainOrTrue(plain(value));
      } else if (keyword === "items" && !Array.isArray(value) && !schema.prefixItems) kept.items = plain(value);
      else if (CHOICES.includes(keyword) && !schema.properties && !kept.anyOf && listOr(value).length > 0) {
        kept.anyOf = listOr(value).map((each) => plain({ type, ...objectOr(each) }));
        delete kept.type;
      } else left[keyword] = value;
    }

    // An early draft of JSON Schema marked each property that is required.
    const required = properties.filter(([name, each]) =>
      listOr(schema.required).includes(name) || objectOr(each).required === true
    );
    if (required.length > 0 || Array.isArray(schema.required)) kept.required = required.map(([name]) => name);
    if ([kept.type].flat().includes("array")) kept.items ??= {};
    return { kept, left };
  }

  plain(written: unknown, outer: Set<unknown>): JsonObject {
    const inside = new Set(outer);
    const { kept, left } = this.split(this.flat(written, inside), inside);
    const rules = alsoFit("It", left);
    return rules ? { ...kept, description: `${kept.description ?? ""}${rules}`.trim() } : kept;
  }
}

const plainOrTrue = (schema: JsonObject) => (Object.keys(schema).length > 0 ? schema : true);

/** A tool that every provider takes. */
export function portableTool(tool: ToolSpec): ToolSpec {
  const simplifier = new Simplifier(tool.schema);
  const inside = new Set<unknown>([tool.schema]);
  const entries = Object.entries(simplifier.flat(tool.schema, inside));
  const own = Object.fromEntries(entries.filter(([keyword]) => !NOT_AT_THE_TOP.includes(keyword)));
  const moved = Object.fromEntries(entries.filter(([keyword]) => NOT_AT_THE_TOP.includes(keyword)));
  // The fields of each choice are offered together, since some models write no field that is not listed.
  const offered = CHOICES.flatMap((keyword) => {
    if (!Array.isArray(moved[keyword])) return [];
    const choices = moved[keyword] = moved[keyword].map((each) => simplifier.flat(each, new Set(inside)));
    return choices.map(({ properties }) => objectOr(properties));
  });
  const properties = Object.assign({}, ...offered, objectOr(own.properties));
  for (const [name, field] of Object.entries(properties)) {
    const forms = offered.flatMap((each) => (name in each ? JSON.stringify(each[name]) : []));
    const isDisputed = new Set(forms).size > 1 && !(name in objectOr(own.properties));
    properties[name] = isDisputed ? { anyOf: [...new Set(forms)].map((form) => JSON.parse(form)) } : field;
  }
  const { kept, left } = simplifier.split({ ...own, type: "object", properties }, inside);
  return { ...tool, description: tool.description + alsoFit("Its input", { ...moved, ...left }), schema: kept };
}
