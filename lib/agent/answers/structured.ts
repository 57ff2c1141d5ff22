import { dereference, type Schema, type SchemaDraft, Validator } from "@cfworker/json-schema";
import * as v from "valibot";
import { attempt, messageOf, UsageError } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { defineTool, fail, ok, type Tool } from "../../tools/tool.ts";
import { TRAITS } from "../../tools/traits.ts";

const ATTEMPTS = 3;
const FAULTS_SHOWN = 8;

function draftOf({ $schema }: JsonObject): SchemaDraft {
  const address = String($schema);
  if (address.includes("draft-04")) return "4";
  if (/draft-0[67]/.test(address)) return "7";
  return address.includes("2019-09") ? "2019-09" : "2020-12";
}

/** One turn's demand for an answer that fits a JSON Schema. */
export class StructuredAnswer {
  readonly tool: Tool;
  /** The answer, once one has fitted. */
  given: { value: unknown } | undefined;
  /** What was wrong with each attempt. */
  readonly faults: string[] = [];

  /** Throws a `UsageError` when the schema is not one. */
  constructor(readonly schema: JsonObject) {
    const validator = validatorFor(schema);
    // A tool's input is an object, so any other answer travels inside one.
    const isObject = schema.type === "object";
    const { $defs, definitions } = schema;
    this.tool = defineTool({
      ...TRAITS.StructuredOutput,
      description: "Give your final answer. Call it once, when the work is done: it ends the turn.",
      input: v.record(v.string(), v.unknown()),
      schema: isObject
        ? schema
        : { type: "object", properties: { value: schema }, required: ["value"], $defs, definitions },
      essential: true,
      verbatim: true,
      effects: () => [],
      run: (input) => {
        const isBare = isObject || (schema.type === undefined && !("value" in input));
        const value = isBare ? input : input.value ?? null;
        const { valid, errors } = validator.validate(value);
        if (valid) {
          this.given = { value };
          return ok("Answer accepted");
        }
        const fault = errors.slice(0, FAULTS_SHOWN).map((each) => `${each.instanceLocation}: ${each.error}`).join("\n");
        this.faults.push(fault);
        return fail(`The answer does not fit the schema. Correct it and call again.\n${fault}`);
      },
    });
  }

  get isExhausted(): boolean {
    return !this.given && this.faults.length >= ATTEMPTS;
  }
}

function validatorFor(schema: JsonObject): Validator {
  try {
    const fault = schemaFault(schema);
    if (fault) throw new Error(fault);
    return new Validator(structuredClone(schema) as Schema, draftOf(schema), false);
  } catch (error) {
    throw new UsageError(`Cannot use the schema: ${messageOf(error)}; give a valid JSON Schema object`);
  }
}

const type = v.picklist(["object", "array", "string", "number", "integer", "boolean", "null"]);
const schema = v.union([v.boolean(), v.looseObject({})]);
const schemas = v.array(schema);
const namedSchemas = v.pipe(v.unknown(), v.check((value) => !Array.isArray(value)), v.record(v.string(), schema));

const isPattern = (source: string) => attempt(() => new RegExp(source, "u")) !== undefined;

const keywords = v.partial(v.object({
  type: v.union([type, v.array(type)]),
  properties: namedSchemas,
  additionalProperties: schema,
  items: v.union([schema, schemas]),
  required: v.array(v.string()),
  enum: v.array(v.unknown()),
  anyOf: schemas,
  allOf: schemas,
  oneOf: schemas,
  pattern: v.pipe(v.string(), v.check(isPattern, "Not a regular expression")),
  ...v.entriesFromList(["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"], v.number()),
}));

/** What is wrong with a user's JSON Schema. The validator takes any object, and would fail or pass everything later. */
export function schemaFault(root: JsonObject): string | undefined {
  const parts = dereference(structuredClone(root) as Schema);
  for (const [address, part] of Object.entries(parts)) {
    if (typeof part === "boolean") continue;
    const where = `#${address.split("#")[1] ?? ""}`;
    const [issue] = v.safeParse(keywords, part).issues ?? [];
    if (issue) return `${where}/${v.getDotPath(issue)}: ${issue.message}`;
    if (part.$ref && parts[part.__absolute_ref__ ?? part.$ref] === undefined) {
      return `${where}: "${part.$ref}" is not in it`;
    }
  }
}
