// The schema as a tree that can be walked beside a file's values.
import * as v from "valibot";
import type { Safeguards } from "./keys.ts";
import { GROUPS } from "./schema.ts";

/** A place in the schema, with the safeguards that it has or inherits. */
export interface Shape {
  schema?: v.GenericSchema;
  safeguards: Safeguards;
  /** For an object: the shape of what a key holds, or undefined for a key that it cannot have. */
  member?(key: string): Shape | undefined;
  /** For an object with free keys: the schema of a key. */
  key?: v.GenericSchema;
  /** For an object: whether it can be wrong although each of its members is right. */
  hasRequiredKeys?: boolean;
  /** For a list: the schema of an item. */
  item?: v.GenericSchema;
}

/** The parts of valibot's optional, object, record and array schemas. */
interface Parts {
  wrapped?: v.GenericSchema;
  entries?: Record<string, v.GenericSchema>;
  key?: v.GenericSchema;
  value?: v.GenericSchema;
  item?: v.GenericSchema;
}

function shapeOf(given: v.GenericSchema, inherited: Safeguards): Shape {
  const schema = (given.type === "optional" && (given as Parts).wrapped) || given;
  const safeguards = { ...inherited, ...(v.getMetadata(schema) as { safeguards?: Safeguards }).safeguards };
  const { entries, key: keySchema, value, item } = schema as Parts;
  if (!entries && !value) return { schema, safeguards, item };

  function member(key: string): Shape | undefined {
    const listed = entries && Object.hasOwn(entries, key) ? entries[key] : undefined;
    const held = keySchema && v.is(keySchema, key) && key !== "__proto__" ? value : listed;
    return held && shapeOf(held, { ...safeguards, keepsAsWritten: undefined, ...safeguards.byName?.(key) });
  }
  const hasRequiredKeys = Object.values(entries ?? {}).some((entry) => entry.type !== "optional");
  return { schema, safeguards, member, key: keySchema, hasRequiredKeys };
}

const groups = new Map<string, Shape>();

/** The shape of a whole settings file. */
export const SETTINGS_SHAPE: Shape = {
  safeguards: {},
  member(name) {
    if (!groups.has(name) && Object.hasOwn(GROUPS, name)) {
      groups.set(name, shapeOf(GROUPS[name as keyof typeof GROUPS](), {}));
    }
    return groups.get(name);
  },
};
