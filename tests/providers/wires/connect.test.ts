// One suite that every wire passes.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  calls,
  cut,
  fails,
  replies,
  says,
  scriptedModel,
  stalls,
  thinks,
} from "../../../lib/testing/scripted-model.ts";
import { caller, extendsBytes, IMAGE, READ, resultsFor, shown, user, WIRES } from "../../support/wires.ts";

const read = (path) => ({ type: "tool_call", name: "Read", input: { path } });
const text = (text) => ({ type: "text", text });
const working = replies(
  thinks(["Let me ", "look."]),
  says("Reading."),
  calls("Read", { path: "a" }),
  calls("Read", { path: "b" }),
);

for (const wire of WIRES) {
  test(`${wire}: a reply streams as rows and settles as blocks`, async () => {
    await using model = await scriptedModel([working]);
    const { ask, heard } = caller(model.url, wire);

    const reply = await ask();

    assert.deepEqual(shown(reply), [
      { type: "reasoning", text: "Let me look." },
      text("Reading."),
      read("a"),
      read("b"),
    ]);
    assert.equal(reply.stop, "tool_use");
    assert.deepEqual(heard.blocks, reply.message.content);
    const starts = heard.partial.filter((row) => row.type === "block_start");
    assert.deepEqual(starts.map((row) => row.of), ["reasoning", "text", "tool_call", "tool_call"]);
    const streamed = starts.map(({ block }) =>
      heard.partial.filter((row) => row.block === block).map((row) => row.text ?? row.json).join("")
    );
    assert.deepEqual(streamed, ["Let me look.", "Reading.", "{\"path\":\"a\"}", "{\"path\":\"b\"}"]);
    const [{ system, tools, headers }] = model.requests;
    assert.deepEqual([system, tools, headers.authorization], ["Be brief.", ["Read"], "Bearer made-up-key-0123456789"]);
  });

  test(`${wire}: reasoning goes back, and each request extends the last, also after a resume`, async () => {
    await using model = await scriptedModel([working, working, says("Done"), says("Again")]);
    const { ask } = caller(model.url, wire);
    const messages = [user("Go")];
    for (let step = 0; step < 3; step++) {
      const { message } = await ask(messages);
      messages.push(message, ...resultsFor(message, "語".repeat(20_000)));
    }

    await caller(model.url, wire).ask(JSON.parse(JSON.stringify([...messages, user("More"), user("And more")])));

    const { requests } = model;
    for (let step = 1; step < 4; step++) assert.ok(extendsBytes(requests[step], requests[step - 1]));
    assert.deepEqual(model.toolResults(), Array(4).fill("語".repeat(20_000)));
    if (wire === "gemini") assert.doesNotMatch(requests[3].text, /skip_thought/);
    else assert.equal(requests[3].messages[1].reasoning, "Let me look.");
  });

  test(`${wire}: a request that does not extend the last is encoded afresh`, async () => {
    await using model = await scriptedModel(() => says("Yes"));
    const { ask } = caller(model.url, wire);
    const [one, two] = [user("One"), user("Two")];

    await ask([one, two]);
    await ask([one]);
    await ask([two]);
    await ask([two], { system: "Other" });
    await ask([two], { system: "Other", tools: [{ ...READ, name: "Open" }] });
    await ask([two], { system: "Other", tools: [] });

    assert.deepEqual(
      model.requests.map(({ system, tools, messages }) => [system, tools, messages.map((m) => m.text)]),
      [
        ["Be brief.", ["Read"], ["One", "Two"]],
        ["Be brief.", ["Read"], ["One"]],
        ["Be brief.", ["Read"], ["Two"]],
        ["Other", ["Read"], ["Two"]],
        ["Other", ["Open"], ["Two"]],
        ["Other", [], ["Two"]],
      ],
    );
  });

  test(`${wire}: forbidding calls keeps the prefix, and lasts one request`, async () => {
    await using model = await scriptedModel(() => says("Yes"));
    const { ask } = caller(model.url, wire);
    const messages = [user("Go")];

    for (const forbidTools of [false, true, false]) await ask(messages, { forbidTools });

    const [before, forbidden, after] = model.requests;
    assert.ok(extendsBytes(forbidden, before));
    assert.equal(/"none"/i.test(JSON.stringify(forbidden.body)), wire !== "ollama");
    assert.equal(after.text, before.text);
  });

  test(`${wire}: pictures reach a model that sees, and become a note for one that does not`, async () => {
    await using model = await scriptedModel([working, says("A cat"), says("No idea")]);
    const { ask } = caller(model.url, wire);
    const first = user("Look", IMAGE);
    const { message } = await ask([first]);
    const rest = [{ ...message, model: "another" }, ...resultsFor(message, IMAGE)];

    await ask([first, ...rest]);
    await caller(model.url, wire, { images: false }).ask([first, ...rest]);

    const [, sighted, blind] = model.requests;
    assert.deepEqual(sighted.messages.flatMap((seen) => seen.images ?? []), Array(3).fill(IMAGE.data));
    assert.equal(blind.text.includes(IMAGE.data), false);
    assert.equal(blind.text.match(/cannot see images/g).length, 3);
  });

  test(`${wire}: a picture in a result that is an error follows that result`, async () => {
    await using model = await scriptedModel([calls("Read"), says("I see")]);
    const { ask } = caller(model.url, wire);
    const { message } = await ask();

    await ask([user("Hello"), message, { ...resultsFor(message, "Broken", IMAGE)[0], isError: true }]);

    assert.deepEqual(model.requests[1].messages.slice(2).map(({ role, images }) => [role, images]), [
      ["tool", []],
      ["user", [IMAGE.data]],
    ]);
  });

  test(`${wire}: usage counts the whole prompt and all of the output`, async () => {
    const usage = {
      input_tokens: 1000,
      cached_input_tokens: wire === "ollama" ? 0 : 700,
      cache_write_input_tokens: ["gemini", "ollama"].includes(wire) ? 0 : 200,
      output_tokens: 50,
      ...(wire !== "ollama" && { reasoning_output_tokens: 30 }),
    };
    await using model = await scriptedModel([says("Hi", { usage })]);

    assert.deepEqual((await caller(model.url, wire).ask()).usage, usage);
  });

  test(`${wire}: blank text, bare reasoning, odd ids and lone surrogates are sent in a valid form`, async () => {
    await using model = await scriptedModel([says("Fine")]);
    const assistant = (...content) => ({ role: "assistant", id: "m", model: `${wire}-model`, content });
    const call = { ...read("\ud83d"), id: `functions.Read:0|${"x".repeat(80)}` };
    const called = assistant({ type: "reasoning", text: "Unsigned" }, text(" \n"), call);
    const failed = { ...resultsFor(called, "")[0], isError: true };
    const history = [user(""), assistant(), assistant({ type: "reasoning", text: "Only" }), user("a\udc00 \\ud83d 😀")];

    await caller(model.url, wire).ask([...history, called, failed, called, failed]);

    const seen = model.requests[0].messages;
    assert.deepEqual(seen.map((message) => message.text), [
      "(empty message)",
      "a\ufffd \\ud83d 😀",
      "",
      "(no output)",
      "",
      "(no output)",
    ]);
    assert.deepEqual(seen[2].calls[0].input, { path: "\ufffd" });
  });

  test(`${wire}: a call that the output limit cut off is malformed, and the calls before it are whole`, async () => {
    await using model = await scriptedModel([replies(working, { stop: "max_tokens" })]);
    const { ask, heard } = caller(model.url, wire);

    const reply = await ask();

    assert.equal(reply.stop, "max_tokens");
    assert.deepEqual(shown(reply).slice(2), [read("a"), {
      ...read("b"),
      input: {},
      malformed: "{\"path\":\"b\"}",
      cut: true,
    }]);
    assert.deepEqual(heard.blocks, reply.message.content);
  });

  test(`${wire}: a call id that was used before is replaced`, async () => {
    const same = calls("Read", {}, { id: "call_0" });
    await using model = await scriptedModel([replies(same, same), same]);
    const { ask } = caller(model.url, wire);

    const first = (await ask()).message;
    const second = (await ask([user("Hello"), first, ...resultsFor(first, "ok")])).message;

    assert.equal(new Set([...first.content, ...second.content].map(({ id }) => id)).size, 3);
  });

  test(`${wire}: a stream cut inside a call's arguments is retracted and tried once more (N2)`, async () => {
    const broken = (words) => cut(replies(says(words), calls("Read", { path: "half of this" })));
    await using model = await scriptedModel([broken("Writing"), says("Writing it"), broken("One"), broken("Two")]);
    const { ask, heard } = caller(model.url, wire);

    const reply = await ask();
    await assert.rejects(ask(), { kind: "cut", outage: "busy" });

    assert.deepEqual(shown(reply), [text("Writing it")]);
    assert.deepEqual(heard.blocks.filter(({ type }) => type === "tool_call"), []);
    const retracted = heard.partial.filter(({ type }) => type === "retracted");
    assert.equal(retracted.length, 3);
    assert.equal(retracted[0].message_id, heard.partial[0].message_id);
    assert.notEqual(reply.message.id, retracted[0].message_id);
  });

  test(`${wire}: silence and keep-alives both meet the idle limit (N1)`, async () => {
    await using model = await scriptedModel([stalls(says("So"), { keepAlive: true }), stalls()]);
    // On a busy machine, the limit must not fall before a request has arrived.
    const alive = () => Promise.resolve(model.requests.length < heard.renewals.length);
    const { ask, heard } = caller(model.url, wire, { idleTimeoutMs: 50, alive });

    await assert.rejects(ask(), { kind: "idle_timeout", message: /^Acme fell silent: nothing came for 0.05 s/ });

    assert.deepEqual(heard.status.flatMap((row) => row.reason ?? []), ["idle_timeout"]);
  });

  test(`${wire}: the signal ends a reply with the text that had come`, async () => {
    await using model = await scriptedModel([
      stalls(replies(thinks("Hm"), says("So far"), calls("Read", { path: "a" }))),
    ]);
    const interrupt = new AbortController();
    const onPartial = (row) => row.type === "text_delta" && interrupt.abort();

    const reply = await caller(model.url, wire).ask(undefined, { signal: interrupt.signal, onPartial });

    assert.deepEqual([reply.message.content, reply.stop], [[text("So far")], undefined]);
  });

  test(`${wire}: a 401 renews the credential once, then is recorded`, async () => {
    const refusal = fails(401, { message: "Bad key made-up-key-0123456789." });
    await using model = await scriptedModel([refusal, refusal]);
    const { ask, heard } = caller(model.url, wire);

    const message = "Acme refused the credential (HTTP 401): Bad key [hidden]. Sign in again";
    await assert.rejects(ask(), { message, kind: "auth", outage: "refused", status: 401 });

    assert.deepEqual([heard.renewals, heard.waits, heard.refusals], [[false, true], [0], [[401, "Bad key [hidden]"]]]);
  });

  test(`${wire}: a 429 waits as told, unless the quota resets in days (N3)`, async () => {
    const limited = (seconds) => fails(429, { message: "Slow down", headers: { "retry-after": String(seconds) } });
    await using model = await scriptedModel([limited(2), says("Hi"), limited(3 * 86_400)]);
    const { ask, heard } = caller(model.url, wire, { env: {} });

    await ask();
    assert.deepEqual(heard.status.map(({ resets_at: _, ...row }) => row), [
      { type: "rate_limit", status: "rejected" },
      { type: "wait", state: "retry", reason: "rate_limit", attempt: 1, of: 24, delay_ms: 2000, http_status: 429 },
      { type: "wait", state: "done" },
      { type: "rate_limit", status: "allowed" },
    ]);
    await assert.rejects(ask(), { kind: "rate_limit", message: /Slow down\. It resets in 3 days/ });

    assert.deepEqual(heard.waits, [2000]);
    assert.ok(Math.abs(heard.status.at(-1).resets_at - Date.now() / 1000 - 3 * 86_400) < 600);
  });

  test(`${wire}: an overflow is named at once`, async () => {
    await using model = await scriptedModel([fails(400, { message: "prompt is too long: 210000 tokens > 200000" })]);

    await assert.rejects(caller(model.url, wire).ask(), { kind: "context_overflow", outage: undefined });
  });

  test(`${wire}: a character that is split between network chunks arrives whole (N5)`, async () => {
    await using source = await scriptedModel([calls("Read", { path: "日本語" })]);
    await using model = await scriptedModel([async ({ path, text }) => {
      const bytes = await (await fetch(source.url + path, { method: "POST", body: text })).bytes();
      const inside = bytes.indexOf(new TextEncoder().encode("語")[0]) + 1;
      async function* halves() {
        yield bytes.slice(0, inside);
        await new Promise((resolve) => setTimeout(resolve, 20));
        yield bytes.slice(inside);
      }
      return new Response(ReadableStream.from(halves()));
    }]);

    assert.deepEqual(shown(await caller(model.url, wire).ask()), [read("日本語")]);
  });

  test(`${wire}: a conversation begun here goes on over every other wire, with no foreign reasoning (N4)`, async () => {
    await using model = await scriptedModel(() => working);
    const { message } = await caller(model.url, wire).ask([user("Go", IMAGE)]);
    const history = [user("Go", IMAGE), message, ...resultsFor(message, "Seen", IMAGE), user("Go on")];

    for (const next of WIRES) {
      await caller(model.url, next, { id: "next", wireId: "next" }).ask(history);
      const [, seen] = model.requests.at(-1).messages;
      assert.deepEqual(
        [seen.text, seen.reasoning, seen.calls.map(({ input }) => input.path)],
        ["Reading.", "", ["a", "b"]],
      );
    }
  });

  if (wire === "ollama") continue;

  test(`${wire}: a refusal is a stop, not an error`, async () => {
    await using model = await scriptedModel([says("No", { stop: "refusal" })]);

    assert.equal((await caller(model.url, wire).ask()).stop, "refusal");
  });
}
