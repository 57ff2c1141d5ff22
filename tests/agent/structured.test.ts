import assert from "node:assert/strict";
import { test } from "node:test";
import { schemaFault } from "../../lib/agent/answers/structured.ts";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";

const SCHEMA = { type: "object", properties: { port: { type: "integer" } }, required: ["port"] };

test("a misfit is sent back with its fault, and the answer that fits is the outcome", async () => {
  await using world = tempWorld({ "schema.json": `\ufeff${JSON.stringify(SCHEMA)}\r\n` });
  await using model = await scriptedModel([
    calls("StructuredOutput", { port: "80" }),
    calls("StructuredOutput", { port: 80 }),
  ]);
  const { code, outcome } = await runRows(world, model, ["Which port?", "--schema", "schema.json"]);
  assert.deepEqual([code, outcome.structured, outcome.answer], [0, { port: 80 }, "{\"port\":80}"]);
  assert.deepEqual(model.requests[0].body.tools.find((tool) => tool.name === "StructuredOutput").input_schema, SCHEMA);
  assert.match(model.lastToolResult(), /#\/port/);
});

test("an answer that is not an object travels inside one", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("StructuredOutput", { value: [1, 2] })]);
  const { outcome } = await runRows(world, model, ["List", "--schema", "{\"type\":\"array\"}"]);
  assert.deepEqual(outcome.structured, [1, 2]);
});

test("three misses end the turn as schema_unmet", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("80"), calls("StructuredOutput", {}), says("Eighty")]);
  const { code, outcome } = await runRows(world, model, ["Which port?", "--schema", JSON.stringify(SCHEMA)]);
  assert.deepEqual([code, outcome.status, outcome.error.detail.length], [1, "schema_unmet", 3]);
});

test("a schema that is not one is named with its place", () => {
  assert.match(schemaFault({ properties: { a: { type: "text" } } }), /^#\/properties\/a\/type/);
  assert.match(schemaFault({ required: "a" }), /^#\/required/);
  assert.match(schemaFault({ pattern: "(" }), /regular expression/);
  assert.match(schemaFault({ items: { $ref: "#/$defs/gone" } }), /gone/);
  const awkward = {
    properties: { type: { $ref: "#/$defs/a" }, required: true },
    $defs: { a: { default: { type: 1 } } },
  };
  assert.equal(schemaFault(awkward), undefined);
});
