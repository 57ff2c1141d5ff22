// Providers refuse a field whose name is like `ids[]` or `$filter`, so the model knows it by a plainer one.
import { isJsonObject, type JsonObject } from "../../protocol/messages.ts";

const LONGEST_NAME = 64;

/** A deep copy in which each object is what `change` makes of it. */
function mapObjects(value: JsonObject, change: (object: JsonObject) => JsonObject): JsonObject {
  return JSON.parse(JSON.stringify(value), (_, each) => (isJsonObject(each) ? change(each) : each));
}

const withKeys = (object: JsonObject, names: Map<string, string>) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [names.get(key) ?? key, value]));

/** The plain name of each odd one in a schema. It is the name of no other field there, however deep. */
function plainNames(schema: JsonObject): Map<string, string> {
  const taken = new Set<string>();
  mapObjects(schema, (each) => {
    if (isJsonObject(each.properties)) Object.keys(each.properties).forEach((name) => taken.add(name));
    return each;
  });
  const names = new Map<string, string>();
  for (const name of [...taken]) {
    const cleaned = name.replace(/[^\w.-]/g, "_").slice(0, LONGEST_NAME) || "_";
    if (cleaned === name) continue;
    let plain = cleaned;
    for (let count = 2; taken.has(plain); count++) plain = `${cleaned.slice(0, LONGEST_NAME - 4)}${count}`;
    taken.add(plain);
    names.set(name, plain);
  }
  return names;
}

/** A server's schema as the model gets it. */
export function withPlainNames(schema: JsonObject): JsonObject {
  const names = plainNames(schema);
  if (names.size === 0) return schema;
  return mapObjects(schema, (each) => ({
    ...each,
    ...isJsonObject(each.properties) && { properties: withKeys(each.properties, names) },
    ...Array.isArray(each.required) && { required: each.required.map((name) => names.get(name) ?? name) },
  }));
}

/** The model's input as the server gets it. */
export function withOwnNames(input: JsonObject, schema: JsonObject): JsonObject {
  const names = new Map([...plainNames(schema)].map(([own, plain]) => [plain, own]));
  return names.size === 0 ? input : mapObjects(input, (each) => withKeys(each, names));
}
