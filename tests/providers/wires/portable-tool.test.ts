import * as fc from "fast-check";
import assert from "node:assert/strict";
import { test } from "node:test";
import { portableTool } from "../../../lib/providers/wires/portable-tool.ts";

const portable = (schema) => portableTool({ name: "t", description: "", schema });
const field = (schema, more) => portable({ properties: { a: schema }, ...more }).schema.properties.a;

test("what some provider refuses is mended, or told in words", () => {
  const cases = [
    [{ type: "unknown", title: null }, {}],
    [{ type: ["STRING", "null"], nullable: true }, { type: ["string", "null"] }],
    [{ enum: ["x"] }, { type: "string", enum: ["x"] }],
    [{ items: true }, { type: "array", items: {} }],
    [{ items: [{}] }, { type: "array", items: {}, description: `It must also fit {"items":[{}]}` }],
    [{ type: "string", pattern: "^[a-z]+$" }, { type: "string", pattern: "^[a-z]+$" }],
    [{ description: "Id.", pattern: "x+" }, { description: `Id.\nIt must also fit {"pattern":"x+"}` }],
    [{ minimum: 0, exclusiveMinimum: true }, { minimum: 0, description: `It must also fit {"exclusiveMinimum":true}` }],
    [{ type: "string", oneOf: [{ const: "x" }] }, { anyOf: [{ type: "string", const: "x" }] }],
    [{ properties: { b: { required: true } } }, { type: "object", properties: { b: {} }, required: ["b"] }],
    [{ $ref: "https://example.com/a.json" }, {}],
  ];
  assert.deepEqual(cases.map(([written]) => field(written)), cases.map(([, plain]) => plain));
});

test("references are written out, up to where they would repeat", () => {
  const $defs = { node: { type: "object", description: "A node", properties: { next: { $ref: "#/$defs/node" } } } };
  assert.deepEqual(field({ allOf: [{ $ref: "#/$defs/node" }], description: "The first" }, { $defs }), {
    type: "object",
    description: "The first",
    properties: { next: { type: "object" } },
  });
  const branching = Array.from({ length: 60 }, (_, n) => ({ anyOf: Array(2).fill({ $ref: `#/$defs/${n + 1}` }) }));
  assert.ok(JSON.stringify(field({ $ref: "#/$defs/0" }, { $defs: branching })).length < 10_000);
});

test("the fields of a choice at the top are all offered", () => {
  const choices = ["get", "put"].map((op) => ({ properties: { op: { const: op }, [op]: { type: "string" } } }));
  assert.deepEqual(portable({ oneOf: choices }).schema.properties, {
    op: { anyOf: [{ const: "get" }, { const: "put" }] },
    get: { type: "string" },
    put: { type: "string" },
  });
});

test("any schema at all becomes one that needs no more mending", async () => {
  const keywords = "type properties items required anyOf oneOf allOf $ref enum additionalProperties pattern a".split(
    " ",
  );
  const values = [fc.constantFrom("#", "#/properties", "array", "object", null, true, 1)];
  const schemas = fc.object({ key: fc.constantFrom(...keywords), values, maxDepth: 4 });
  await fc.assert(fc.property(schemas, (schema) => {
    const once = portable(schema);
    assert.equal(once.schema.type, "object");
    assert.deepEqual(portableTool(once), once);
  }));
});
