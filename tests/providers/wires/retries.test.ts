import assert from "node:assert/strict";
import { test } from "node:test";
import { faultOf } from "../../../lib/providers/wires/fault-of.ts";
import { calls, fails, replies, says, scriptedModel, stalls, thinks } from "../../../lib/testing/scripted-model.ts";
import { caller, events, resultsFor, shown, user } from "../../support/wires.ts";

const said = (message, fields = {}) => ({ error: { message, ...fields } });

test("errors are told apart by status, code and wording", () => {
  const cases = [
    [400, said("Your credit balance is too low"), "billing"],
    [429, said("Check your plan", { code: "insufficient_quota" }), "billing"],
    [400, [said("API key not valid. Please pass a valid API key.")], "auth"],
    [403, said("Your API key was reported as leaked"), "auth"],
    [403, { Message: "The security token included in the request is expired" }, "auth"],
    [403, said("Country, region, or territory not supported"), "forbidden"],
    [403, said("Your input was flagged for violence"), "forbidden"],
    [403, "<html><title>Just a moment...</title></html>", "forbidden"],
    [429, said("Quota exceeded for metric: free_tier_requests, limit: 0, model: m\nPlease retry in 5s"), "no_quota"],
    [429, said("Quota exceeded for metric: free_tier_requests, limit: 10, model: m"), "rate_limit"],
    [429, said("Quota exceeded", { details: [{ violations: [{ quotaId: "GenerateRequestsPerDay" }] }] }), "spent"],
    [429, said("Usage limit reached for 5 hour", { code: "1308" }), "spent"],
    [429, said("Too many tokens, please wait before trying again."), "rate_limit"],
    [429, said("Request too large for gpt-5.5 on tokens per min: Limit 30000, Requested 50000"), "context_overflow"],
    [400, said("Prompt too long", { code: "1261" }), "context_overflow"],
    [400, { error: "prompt too long; exceeded max context length by 100918 tokens" }, "context_overflow"],
    [400, said("Input length 9 exceeds the maximum allowed input length of 8 tokens"), "context_overflow"],
    [400, said("litellm.ContextWindowExceededError: too much"), "context_overflow"],
    [400, said("Provider returned error", { metadata: { raw: "prompt is too long" } }), "context_overflow"],
    [503, said("This model's maximum context length is 8192 tokens"), "context_overflow"],
    [503, said("The model is overloaded"), "busy"],
    [400, said("Thought signature is not valid."), "stale_signature"],
    [400, said("Invalid thought signature"), "stale_signature"],
    [400, said("Request payload size exceeds the limit: 20971520 bytes."), "too_large"],
    [400, said("org/m is not a multimodal model"), "image"],
    [404, said("No endpoints found that support image input"), "image"],
    [429, said("Try later", { code: "1305" }), "busy"],
    [429, said("Limit reached: reduce the length of your prompts"), "rate_limit"],
    [413, said("Please reduce the length of the messages", { code: "rate_limit_exceeded" }), "context_overflow"],
    [400, said("The input token count (9) exceeds the maximum"), "context_overflow"],
    [400, said("This model's Maximum Context Length is 8192", { type: "invalid_request_error" }), "context_overflow"],
    [500, said("the request exceeds the available context size"), "context_overflow"],
    [400, { error: "the input length exceeds the context length" }, "context_overflow"],
    [400, said("messages.2.content.0.image.source.base64: image exceeds 5 MB maximum"), "image"],
    [400, said("Could not process image"), "image"],
    [404, said("model: claude-1"), "model"],
    [400, said("tools.0.name: bad"), "invalid_request"],
    [502, "<html>Bad gateway</html>", "server"],
    [undefined, said("Overloaded", { type: "overloaded_error" }), "busy"],
    [undefined, said("Upstream", { code: 429 }), "rate_limit"],
    [undefined, { type: "error", code: "context_length_exceeded", message: "Too much" }, "context_overflow"],
    [undefined, { base_resp: { status_code: 1008, status_msg: "Empty" } }, "billing"],
    [undefined, { base_resp: { status_code: 2049, status_msg: "Who?" } }, "auth"],
  ];
  for (const [status, body, reason] of cases) {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    assert.equal(faultOf(text, status && new Response(null, { status })).reason, reason, text);
  }
});

test("the wait is read from headers and bodies", () => {
  const waitOf = (headers, body = {}) =>
    faultOf(JSON.stringify(body), new Response(null, { status: 429, headers })).details.waitMs;

  assert.equal(waitOf({ "retry-after-ms": "250", "retry-after": "9" }), 250);
  assert.equal(waitOf({ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }), 0);
  assert.equal(waitOf({}, { error: { details: [{ retryDelay: "1.5s" }] } }), 1500);
  assert.equal(waitOf({}, { error: { resets_in_seconds: 9000 } }), 9_000_000);
  assert.equal(waitOf({ "retry-after": "soon" }), undefined);
  const inWords = {
    "Please try again in 1m23.4s. Need more tokens?": 83_400,
    "Please try again in 250ms": 250,
    "Please retry after 20 seconds.": 20_000,
    "Please retry in 34.5s": 34_500,
    "Your limit resets in 2 hours and 5 minutes": 7_500_000,
    "Please wait 30 seconds": 30_000,
    "Limit 30000, used 29000: try again later": undefined,
  };
  for (const [words, wait] of Object.entries(inWords)) assert.equal(waitOf({}, said(words)), wait, words);
});

test("x-should-retry overrides the status", async () => {
  const advised = (status, advice) => fails(status, { headers: { "x-should-retry": advice } });
  await using model = await scriptedModel([
    advised(529, "false"),
    advised(400, "true"),
    says("Hi"),
  ]);
  const { ask, heard } = caller(model.url, "messages");

  await assert.rejects(ask(), { kind: "server", outage: "busy" });
  await ask();

  assert.deepEqual(heard.waits, [500]);
});

test("an error inside a stream that began well is retracted and retried", async () => {
  const text = { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Half" } };
  await using model = await scriptedModel([events(text, said("Overloaded", { type: "overloaded_error" })), says("Hi")]);
  const { ask, heard } = caller(model.url, "messages");

  assert.deepEqual(shown(await ask()), [{ type: "text", text: "Hi" }]);

  assert.deepEqual(heard.partial.map(({ type }) => type), [
    "block_start",
    "text_delta",
    "retracted",
    "block_start",
    "text_delta",
  ]);
});

test("an event of an impossible shape is the server's fault", async () => {
  await using model = await scriptedModel(() => events({ type: "content_block_delta" }));

  await assert.rejects(caller(model.url, "messages").ask(), { kind: "server", message: /could not be read/ });
});

test("a closed port, a web page and a redirect elsewhere each get a clear error", async () => {
  const closed = await scriptedModel([]);
  await closed[Symbol.asyncDispose]();
  await using elsewhere = await scriptedModel([]);
  await using model = await scriptedModel([
    new Response("<p>Sign in to the wifi</p>", { headers: { "content-type": "text/html" } }),
    new Response(null, { status: 307, headers: { location: `${elsewhere.url}/v1/messages` } }),
  ]);
  const { ask } = caller(model.url, "messages");

  await assert.rejects(caller(closed.url, "chat").ask(), {
    outage: "unreachable",
    message: /^Acme cannot be reached: http:/,
  });
  await assert.rejects(ask(), { outage: "unreachable", message: /answers with a web page/ });
  await assert.rejects(ask(), { message: /redirects to http:/ });
});

test("signatures that no longer verify are dropped, for good", async () => {
  const stale = fails(400, { message: "Invalid `signature` in `thinking` block: bound to a different conversation" });
  await using model = await scriptedModel([replies(thinks("Hm"), calls("Read")), stale, says("Hi"), says("Hi")]);
  const { ask } = caller(model.url, "messages");
  const { message } = await ask();
  const history = [user("Hello"), message, ...resultsFor(message, "ok")];

  await ask(history);
  await ask([...history, user("More")]);

  assert.deepEqual(model.requests.slice(1).map(({ messages }) => messages[1].reasoning), ["Hm", "", ""]);
});

test("a local server may be silent for as long as it shows signs of life", async () => {
  const probed = Promise.withResolvers();
  await using model = await scriptedModel([() => probed.promise.then(() => says("Loaded"))]);
  let probes = 0;
  function alive() {
    if (++probes === 3) probed.resolve();
    return Promise.resolve(true);
  }
  const { ask, heard } = caller(model.url, "ollama", { idleTimeoutMs: 20, alive });

  assert.deepEqual(shown(await ask()), [{ type: "text", text: "Loaded" }]);
  assert.equal(heard.status[0].state, "silence");
});

test("a whole reply is kept though its server leaves the stream open", async () => {
  const whole = await events({ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }] }).bytes();
  await using model = await scriptedModel([
    new Response(new ReadableStream({ start: (stream) => stream.enqueue(whole) })),
  ]);
  const alive = () => Promise.resolve(true);

  assert.equal((await caller(model.url, "chat", { idleTimeoutMs: 50, alive }).ask()).stop, "end_turn");
});

test("a call is reported as soon as another block follows it", async () => {
  await using model = await scriptedModel([stalls(replies(calls("Read", { path: "a" }), says("Next")))]);
  const { ask, heard } = caller(model.url, "messages");
  const interrupt = new AbortController();

  await ask(undefined, { signal: interrupt.signal, onPartial: (row) => row.text && interrupt.abort() });

  assert.deepEqual(heard.blocks.map(({ input }) => input), [{ path: "a" }]);
});

test("the signal ends the wait for a credential, and the wait for a retry", async () => {
  await using model = await scriptedModel([fails(529, { headers: { "retry-after": "200" } })]);
  const [early, late] = [new AbortController(), new AbortController()];
  const headers = () => new Promise(() => early.abort());
  const onStatus = () => late.abort();

  const unsigned = await caller(model.url, "messages", { headers }).ask(undefined, { signal: early.signal });
  const waiting = await caller(model.url, "messages", { sleeps: true, env: {} }).ask(undefined, {
    signal: late.signal,
    onStatus,
  });

  assert.deepEqual([unsigned.stop, waiting.stop], [undefined, undefined]);
});

test("an error shows the real cause, and blames the key only when it is the key", async () => {
  const raw = JSON.stringify(said("tools.0: bad"));
  await using model = await scriptedModel([
    Response.json(said("Provider returned error", { metadata: { raw, provider_name: "Host" } }), { status: 400 }),
    fails(403, { message: "Country not supported" }),
  ]);
  const { ask, heard } = caller(model.url, "chat");

  await assert.rejects(ask(), {
    message: "Acme rejected the request (HTTP 400): Provider returned error (Host: tools.0: bad)",
  });
  await assert.rejects(ask(), {
    message: /^Acme forbade the request \(HTTP 403\): Country not supported\. Check that/,
  });
  assert.deepEqual(heard.refusals, []);
});
