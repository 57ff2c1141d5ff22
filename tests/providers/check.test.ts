import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { PNG } from "pngjs";
import { fails, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { tempWorld } from "../support/world.ts";
import { passesChecks } from "./services.ts";

async function check(script, { wire, words = ["--json"] } = {}) {
  await using world = tempWorld();
  await using model = await scriptedModel(script, { wire });
  const { code, stdout } = await world.mercury(["models", "check", ...words], { env: model.env });
  const statuses = words.includes("--json")
    ? JSON.parse(stdout).checks.map(({ status }) => status).join(" ")
    : undefined;
  return { code, stdout, statuses, requests: model.requests };
}

for (const wire of ["messages", "responses", "gemini"]) {
  test(`${wire}: a capable model passes every check, in four requests`, async () => {
    const { code, statuses, requests } = await check(passesChecks, { wire });
    assert.deepEqual([code, statuses, requests.length], [0, "ok ok ok ok ok ok", 4]);
    assert.equal(PNG.sync.read(Buffer.from(requests[3].messages[0].images[0], "base64")).width, 96);
  });
}

test("a model that only talks fails the checks that it cannot do", async () => {
  const { code, statuses } = await check(() => says("Lovely weather"));
  assert.deepEqual([code, statuses], [1, "ok failed skipped unproven unproven failed"]);
});

test("reasoning that had to be left out is not reported as sent back", async () => {
  const refusing = (request) =>
    request.messages[1]?.reasoning
      ? fails(400, { message: "reasoning_content is unsupported" })
      : passesChecks(request);
  await using world = tempWorld();
  await using model = await scriptedModel(refusing);
  const env = { MERCURY_COMPAT_BASE_URL: model.url, MERCURY_COMPAT_MODELS: "m" };
  const { code, stdout } = await world.mercury(["models", "check", "compat/m"], { env });
  assert.equal(code, 0);
  assert.match(stdout, /^unproven +reasoning sent back +the server refused it/m);
});

test("a failure shows the provider's words and the remedy, and no key", async () => {
  const { code, stdout } = await check(
    ({ headers }) => fails(401, { message: `No such key ${headers["x-api-key"]}` }),
    {
      words: [],
    },
  );
  assert.equal(code, 1);
  assert.match(stdout, /^claude-sonnet-5-5 on Anthropic, from Mercury \d/);
  assert.match(stdout, /^failed +answer +Anthropic refused .*: No such key \[hidden\]\. Correct ANTHROPIC_API_KEY/m);
  assert.equal(stdout.match(/^skipped/gm).length, 5);
});
