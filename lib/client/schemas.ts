import { type Schema, Validator } from "@cfworker/json-schema";
import { messageOf } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/messages.ts";
import type { RowOf } from "../protocol/rows.ts";
import { MercurySchemaError } from "./errors.ts";

declare const described: unique symbol;

/** A JSON Schema that carries the type of the values that fit it. */
export type StructuredSchema<Value = unknown> = JsonObject & { [described]?: Value };

type Checked<Value> =
  | { value: Value; issues?: undefined }
  | { issues: readonly { message: string; path?: readonly (PropertyKey | { key: PropertyKey })[] }[] };

/** A schema of a library that follows Standard Schema and can write it as JSON Schema, such as Zod or ArkType. */
export interface StandardSchema<Value = unknown> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Checked<Value> | Promise<Checked<Value>>;
    readonly jsonSchema: { readonly input: (options: { target: "draft-2020-12" }) => Record<string, unknown> };
    readonly types?: { readonly output: Value };
  };
}

export type AnySchema<Value = unknown> = StandardSchema<Value> | StructuredSchema<Value>;

/** How a turn ended. `structured` is the answer that fitted the schema, when there was one. */
export type Outcome<Value = unknown> = Omit<RowOf<"outcome">, "structured"> & { structured?: Value };

/**
 * Types the answers to a schema.
 *
 * ```ts
 * const schema = structuredSchema<number>({ type: "integer" });
 * const { structured } = await run("Which port does the server use?", { schema }).outcome;
 * ```
 */
export function structuredSchema<Value>(schema: JsonObject): StructuredSchema<Value> {
  return schema;
}

/** Gives a value back if it fits a schema, and otherwise throws a `MercurySchemaError`. */
export function validate<Value>(schema: StructuredSchema<Value>, value: unknown): Value {
  if (value === undefined) throw new MercurySchemaError("There is no value to fit the schema");
  const { valid, errors } = new Validator(structuredClone(schema) as Schema, "2020-12").validate(value);
  if (valid) return value as Value;
  const faults = errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
  throw new MercurySchemaError(`The value does not fit the schema. ${faults.join(" ")}`);
}

const isStandard = <Value>(schema: AnySchema<Value>): schema is StandardSchema<Value> => "~standard" in schema;

/** A schema as the model reads it. */
export function jsonSchemaOf(schema: AnySchema): JsonObject {
  if (!isStandard(schema)) return schema;
  const { vendor, jsonSchema } = schema["~standard"];
  const remedy = vendor === "valibot" ? "wrap it in toStandardJsonSchema" : `update ${vendor}, or give a JSON Schema`;
  if (!jsonSchema) throw new MercurySchemaError(`Cannot write this ${vendor} schema as JSON Schema: ${remedy}`);
  try {
    return jsonSchema.input({ target: "draft-2020-12" });
  } catch (error) {
    throw new MercurySchemaError(
      `Cannot write this ${vendor} schema as JSON Schema: ${
        messageOf(error)
      }; use a type that JSON has, and transform it`,
    );
  }
}

/** As `validate`, for either kind of schema. A library's own checks and transforms apply. */
export async function parse<Value>(schema: AnySchema<Value>, value: unknown): Promise<Value> {
  if (!isStandard(schema)) return validate(schema, value);
  const checked = await schema["~standard"].validate(value);
  if (!checked.issues) return checked.value;
  const faults = checked.issues.map(({ message, path = [] }) =>
    `#${path.map((step) => `/${String(typeof step === "object" ? step.key : step)}`).join("")}: ${message}`
  );
  throw new MercurySchemaError(`The value does not fit the schema. ${faults.join(" ")}`);
}

/** An outcome whose answer has passed a library's own checks, of which JSON Schema can state only some. */
export async function parsedOutcome<Value>(
  outcome: RowOf<"outcome">,
  schema?: AnySchema<Value>,
): Promise<Outcome<Value>> {
  // Mercury has already held the answer to a JSON Schema.
  if (!schema || !isStandard(schema) || outcome.structured === undefined) return outcome as Outcome<Value>;
  try {
    return { ...outcome, structured: await parse(schema, outcome.structured) };
  } catch (error) {
    const fault = { class: "schema_unmet", message: messageOf(error) } as const;
    return { ...outcome, status: "schema_unmet", structured: undefined, error: fault };
  }
}
