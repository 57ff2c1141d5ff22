import { toStandardJsonSchema } from "@valibot/to-json-schema";
import assert from "node:assert/strict";
import { test } from "node:test";
import * as v from "valibot";
import * as z from "zod";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { connect, defineTool, MercuryRefusal, run } from "../../mod.ts";
import { held } from "../support/host.ts";
import { eventually } from "../support/workbench.ts";
import { BUILDS, tempWorld } from "../support/world.ts";

const optionsFor = (world, model) => ({
  mercury: BUILDS.executable,
  cwd: world.project,
  env: { ...world.env, ...model.env },
});

const add = defineTool({
  name: "add",
  description: "Adds two numbers",
  input: z.object({ a: z.number(), b: z.number().refine((b) => b !== 13, "Unlucky").default(1) }),
  run: ({ a, b }) => a + b,
});

test("tools are served, allowed and held to their library's own checks", async () => {
  await using world = tempWorld();
  const call = (input) => calls("mcp__sdk-tools__add", input);
  await using model = await scriptedModel([call({ a: 2 }), call({ a: 2, b: 13 }), says("3")]);
  const started = run("Add", { ...optionsFor(world, model), tools: [add] });
  const outputs = [];
  started.on("tool_result", ({ output }) => outputs.push(output));
  assert.equal((await started.outcome).status, "completed");
  assert.deepEqual(outputs, ["3", "The value does not fit the schema. #/b: Unlucky"]);
});

test("a deny rule holds for a program's own tool", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("mcp__sdk-tools__add", { a: 2 }), says("No")]);
  await using session = await connect({
    ...optionsFor(world, model),
    tools: [add],
    blockTools: ["mcp__sdk-tools__add"],
  });
  assert.deepEqual((await session.prompt("Add")).denials.map(({ tool }) => tool), ["mcp__sdk-tools__add"]);
});

test("a run with tools that cannot start says why", async () => {
  await using world = tempWorld();
  const started = run("Add", { mercury: world.path("absent"), tools: [add] });
  await assert.rejects(started.outcome, /Cannot start ".*absent"/);
});

test("a library's schema transforms an answer, and its own checks can fail one", async () => {
  await using world = tempWorld();
  const answer = (value) => calls("StructuredOutput", { value });
  await using model = await scriptedModel([answer("a,b"), answer(7), answer(8)]);
  await using session = await connect(optionsFor(world, model));
  const list = await session.prompt("List", { schema: z.string().transform((text) => text.split(",")) });
  assert.deepEqual(list.structured, ["a", "b"]);
  const odd = await session.prompt("Even", { schema: z.int().refine((n) => n % 2 === 0, "Odd") });
  assert.deepEqual(
    [odd.status, odd.structured, odd.error.message],
    ["schema_unmet", undefined, "The value does not fit the schema. #: Odd"],
  );
  await assert.rejects(session.prompt("Even", { schema: v.number() }), /wrap it in toStandardJsonSchema/);
  assert.equal((await session.prompt("Even", { schema: toStandardJsonSchema(v.number()) })).structured, 8);
});

test("a steer that a hook refuses rejects with its reason", async () => {
  await using world = tempWorld();
  world.settings({
    events: { hooks: { "turn.start": [{ run: "grep -q secret && { echo No >&2; exit 2; }; true" }] } },
  });
  const first = held(says("Done"));
  await using model = await scriptedModel([first]);
  await using session = await connect(optionsFor(world, model));
  const turn = session.prompt("Work");
  await eventually(() => model.requests.length === 1);
  const steered = session.steer("A secret").catch((error) => error);
  await session.facts();
  first.release();
  assert.ok(await steered instanceof MercuryRefusal);
  assert.equal((await steered).message, "A hook refused the prompt: No");
  assert.equal((await turn).status, "completed");
});

test("until decides how a run ends", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("One"), says("Two")]);
  const { status, error } = await run("Fix", { ...optionsFor(world, model), until: "echo red; false", untilTries: 2 })
    .outcome;
  assert.deepEqual([status, error.message.split("\n").slice(1)], ["failed", ["red", "[Exit code 1]"]]);
});
