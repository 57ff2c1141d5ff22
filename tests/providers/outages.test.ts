import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { ProviderError } from "../../lib/providers/provider-error.ts";
import { calls, cut, fails, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { runRows } from "../support/run.ts";
import { caller } from "../support/wires.ts";
import { BUILDS, tempWorld } from "../support/world.ts";
import { chatReply, jsonService } from "./services.ts";

const FAST = { MERCURY_TEST_CLOCK: "2000" };
const MINUTE = 60_000;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const waitsIn = (rows) => rows.filter(({ state }) => state === "retry").map(({ delay_ms }) => delay_ms);

test("a run survives three minutes of every kind of outage in the middle of its work", async () => {
  await using world = tempWorld({ "port.txt": "8080" });
  const faults = [
    fails(502),
    fails(429),
    cut(),
    fails(500),
    fails(529),
    fails(504),
    cut(),
    fails(429),
    fails(503),
    fails(502),
  ];
  await using model = await scriptedModel([calls("Read", { file_path: "port.txt" }), ...faults, says("8080")]);

  const { rows, outcome } = await runRows(world, model, ["Which port?"], { env: FAST });

  assert.deepEqual([outcome.status, outcome.answer], ["completed", "8080"]);
  assert.ok(sum(waitsIn(rows)) >= 3 * MINUTE);
});

test("waits grow, differ, and end after about ten minutes", async () => {
  await using model = await scriptedModel(() => fails(502));
  const { ask, heard } = caller(model.url, "messages", { env: {} });

  await assert.rejects(ask(), { kind: "server", outage: "busy", mayPass: true });

  const least = heard.waits.map((_, index) => Math.min(2 ** index, 30) * 1000);
  assert.ok(heard.waits.every((wait, index) => wait >= least[index] && wait <= least[index] * 1.25));
  assert.notDeepEqual(heard.waits, least);
  assert.ok(Math.abs(sum(heard.waits) - 10 * MINUTE) < MINUTE);
});

test("a provider that keeps asking for short waits does not use up the retries early", async () => {
  await using model = await scriptedModel(() => fails(429, { headers: { "retry-after": "1" } }));
  const { ask, heard } = caller(model.url, "chat", { env: {} });
  await assert.rejects(ask(), { kind: "rate_limit" });
  assert.ok(sum(heard.waits) > 9 * MINUTE);
});

test("an address that has answered is waited for, and one on this machine that never has fails at once", async () => {
  const gone = await scriptedModel([says("Hi")]);
  const known = caller(gone.url, "messages", { env: {} });
  await known.ask();
  await gone[Symbol.asyncDispose]();
  // The same closed port, under a name that has never answered.
  const wrong = caller(gone.url.replace("127.0.0.1", "127.0.0.2"), "messages", { env: {} });

  for (const { ask } of [known, wrong]) await assert.rejects(ask(), { outage: "unreachable" });

  assert.ok(sum(known.heard.waits) > 9 * MINUTE);
  assert.deepEqual(wrong.heard.waits, []);
});

test("an address elsewhere that has never answered gets a few seconds, in case the network is down", async () => {
  const proxy = await scriptedModel([]);
  await proxy[Symbol.asyncDispose]();
  const { ask, heard } = caller("http://models.invalid", "chat", { env: { HTTP_PROXY: proxy.url } });
  await assert.rejects(ask(), { outage: "unreachable" });
  assert.equal(sum(heard.waits), 4000);
});

test("a server that is no model is not waited for as if it were down", async () => {
  const cases = [
    [() => Response.json({ status: "ok" }), /completions answers with something that is not a model's reply/, 0],
    [() => new Response("It works"), /completions answers with something that is not a model's reply/, 0],
    [
      () => new Response("<html>Not Found</html>", { status: 404 }),
      /nothing at this address \(HTTP 404\): http:.*completions/,
      0,
    ],
    [() => Response.json({ error: "Unexpected endpoint or method" }), /Unexpected endpoint/, 4000],
  ];
  for (const [answer, message, waited] of cases) {
    await using service = jsonService({ "*": answer });
    const { ask, heard } = caller(service.url, "chat", { env: {} });
    await assert.rejects(ask(), { message });
    assert.equal(sum(heard.waits), waited);
  }
});

test("a web page in the place of a model that has replied is waited out", async () => {
  const portal = new Response("<p>Sign in to the wifi</p>", { headers: { "content-type": "text/html" } });
  await using model = await scriptedModel([says("One"), portal, says("Two")]);
  const { ask } = caller(model.url, "chat", { env: {} });
  await ask();
  assert.equal((await ask()).stop, "end_turn");
});

test("an address's query goes after the path, and a key in it is in no error", async () => {
  await using world = tempWorld();
  const service = jsonService({ "*": ({ query }) => new Response(`No route for ${query.key}`, { status: 404 }) });
  const env = { MERCURY_COMPAT_BASE_URL: `${service.url}/v1?key=made-up-key`, MERCURY_COMPAT_MODELS: "m" };
  const both = async () =>
    JSON.stringify(await Promise.all([["run", "Hi"], ["models"]].map((words) => world.mercury(words, { env }))));

  const answered = await both();
  await service[Symbol.asyncDispose]();

  assert.ok(service.paths().includes("/v1/chat/completions"));
  assert.match(answered, /No route for \[hidden\]/);
  assert.doesNotMatch(answered + await both(), /made-up-key/);
});

test("Ollama's reply is not whole when it ends for an unknown reason", async () => {
  const ending = (done_reason) => Response.json({ message: { content: "Half" }, done: true, done_reason });
  await using service = jsonService({ "*": () => ending("unload") });
  const { ask } = caller(service.url, "ollama", { env: {} });
  await assert.rejects(ask(), { message: /the reply ended with "unload"/ });
  for (const [reason, stop] of [["stop", "end_turn"], [undefined, "end_turn"], ["length", "max_tokens"]]) {
    service.routes["*"] = () => ending(reason);
    assert.equal((await ask()).stop, stop);
  }
});

test("a token that cannot be renewed during an outage is waited for too", async () => {
  await using model = await scriptedModel([says("One"), says("Two")]);
  const offline = () => Promise.reject(new ProviderError("Cannot renew the sign-in", "auth", "unreachable"));
  const answers = [() => Promise.resolve({}), offline, offline, () => Promise.resolve({})];
  const { ask, heard } = caller(model.url, "messages", { env: {}, headers: () => answers.shift()() });

  await ask();

  assert.deepEqual([(await ask()).stop, heard.waits.length], ["end_turn", 2]);
});

test("no credit, no quota and a limit that resets much later fail at once", async () => {
  const cases = [
    [fails(402), /Add credit/],
    [fails(429, { message: "Quota exceeded for metric: free_tier_requests, limit: 0" }), /Waiting will not help/],
    [fails(429, { message: "Limit reached. Please try again in 3h12m" }), /It resets in 3 hours/],
  ];
  for (const [answer, message] of cases) {
    await using model = await scriptedModel([answer]);
    await assert.rejects(caller(model.url, "gemini", { env: {} }).ask(), { message });
  }
});

test("--max-time ends the waiting", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(() => fails(503, { headers: { "retry-after": "300" } }));
  assert.equal((await runRows(world, model, ["--max-time", "1", "Hello"])).outcome.status, "time_limit");
});

test("a backup takes over after the first minute", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(({ body }) => (body.model === "claude-haiku-5-5" ? says("Hi") : fails(502)));

  const { rows, outcome } = await runRows(world, model, ["--backup-model", "claude-haiku-5-5", "Hello"], { env: FAST });

  assert.equal(outcome.answer, "Hi");
  assert.ok(sum(waitsIn(rows)) > MINUTE / 2 && sum(waitsIn(rows)) < 1.5 * MINUTE);
});

test("a backup that is of no use does not cut the waiting short", async () => {
  for (const backup of ["claude-haiku-5-5", "gpt-5.5"]) {
    await using world = tempWorld();
    let faults = 12;
    await using model = await scriptedModel(({ body }) => {
      if (body.model === "claude-haiku-5-5") return fails(404);
      return faults-- > 0 ? fails(502) : says("Back");
    });
    const { outcome } = await runRows(world, model, ["--backup-model", backup, "Hello"], { env: FAST });
    assert.equal(outcome.answer, "Back");
  }
});

for (const build of Object.keys(BUILDS)) {
  test(`${build}: the system's certificates are trusted, and one that fails names the remedy`, async () => {
    await using world = tempWorld();
    const openssl = (words) => execFileSync("openssl", words.split(" "), { cwd: world.project, stdio: "pipe" });
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    openssl(`${request} -keyout root.key -out root.pem -subj /CN=Root`);
    openssl(
      `${request} -keyout own.key -out own.pem -subj /CN=Server -CA root.pem -CAkey root.key`
        + " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    const tls = { cert: world.read("own.pem"), key: world.read("own.key") };
    await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {}, ...tls }, () => chatReply());
    const env = { MERCURY_COMPAT_BASE_URL: `https://127.0.0.1:${server.addr.port}`, MERCURY_COMPAT_MODELS: "m" };

    const [strange, trusted] = await Promise.all([
      world.mercury(["run", "Hello"], { env, build }),
      world.mercury(["run", "Hello"], { env: { ...env, SSL_CERT_FILE: world.path("root.pem") }, build }),
    ]);

    assert.match(strange.stderr, /^[^\n]*Cannot trust the certificate of 127.0.0.1[^\n]*NODE_EXTRA_CA_CERTS[^\n]*\n$/);
    assert.deepEqual([strange.code, trusted.stdout], [1, "Hi\n"]);
  });
}
