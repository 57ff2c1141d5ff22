import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { test } from "node:test";
import { openModel } from "../../lib/providers/open-model.ts";
import { credentialsPath } from "../../lib/settings/credentials.ts";
import { BUILDS, onLinux, tempWorld } from "../support/world.ts";
import { ask, chatReply, contextOf, jsonService, listOf, refusing } from "./services.ts";

const KEY = "made-up-key-0001";

function setUp(routes = { "*": listOf() }) {
  const world = tempWorld();
  const service = jsonService(routes);
  Object.assign(world.env, service.env);
  const file = credentialsPath(world.place());
  return {
    ...world,
    service,
    file,
    auth: (words, options) => world.mercury(["auth", ...words.split(" ")], options),
    stored: () => JSON.parse(world.read(file)),
    [Symbol.asyncDispose]: () => Promise.all([world[Symbol.asyncDispose](), service[Symbol.asyncDispose]()]),
  };
}

/** Starts a sign-in, and returns the page that it asks the user to open. */
async function begin(world, words) {
  const { child, printed, exited } = world.start(["auth", ...words.split(" ")]);
  child.stdin.end();
  while (!/Open \S+\n/.test(printed.stderr)) await once(child.stderr, "data");
  const page = new URL(/Open (\S+)/.exec(printed.stderr)[1]);
  return { page, fields: Object.fromEntries(page.searchParams), exited };
}

const comeBack = (address) =>
  fetch(address.replace("localhost", "127.0.0.1")).then(async (page) => (await page.text(), page.status));
const challengeOf = (verifier) => createHash("sha256").update(verifier).digest("base64url");
const clientAt = (url) => ({
  clientId: "our-id",
  authorizeUrl: `${url}/authorize`,
  deviceUrl: `${url}/device`,
  tokenUrl: `${url}/token`,
  scopes: ["a", "b"],
});

test("a key is checked, stored privately, shown only by its tail, and forgotten", async () => {
  await using world = setUp();
  assert.equal((await world.auth("status")).code, 1);
  const login = await world.auth("login kimi", { stdin: `\uFEFF${KEY}\r\nnot this\n` });
  assert.deepEqual([login.code, login.stdout, login.stderr], [0, "Signed in to Moonshot.\n", ""]);
  assert.deepEqual(world.service.requests.map(({ path, headers }) => [path, headers.authorization]), [[
    "/moonshot/models",
    `Bearer ${KEY}`,
  ]]);
  assert.deepEqual([statSync(world.file).mode & 0o777, statSync(world.configHome).mode & 0o777], [0o600, 0o700]);

  const lines = (await world.auth("list")).stdout.trimEnd().split("\n");
  assert.deepEqual(
    [lines.length, lines[0], lines[4]],
    [22, "anthropic: not signed in", "moonshot: signed in — stored key …0001"],
  );
  const status = await world.auth("status --json", { env: { MOONSHOT_API_KEY: "another-made-up-0002" } });
  assert.deepEqual(
    [status.code, JSON.parse(status.stdout).slots.map(({ identity, active }) => [identity, active])],
    [0, [
      ["MOONSHOT_API_KEY …0002", true],
      ["stored key …0001", false],
    ]],
  );
  assert.equal((await world.auth("status openai")).code, 1);

  assert.equal((await world.auth("logout")).stdout, "Signed out of Moonshot.\n");
  assert.deepEqual(world.stored(), {});
});

test("a refused, empty or misdirected key is not stored, and one that cannot be checked is", async () => {
  await using world = setUp({ "/openai/models": refusing(`Bad key ${KEY}`), "/groq/models": refusing("down", 503) });
  const outcomes = await Promise.all([
    world.auth(`login openai --key ${KEY}`),
    world.auth("login openai"),
    world.auth(`login nobody --key ${KEY}`),
    world.auth(`login openai --coding --key ${KEY}`),
    world.auth("login xai --device"),
    world.auth("mint"),
  ]);
  assert.deepEqual(outcomes.map(({ code }) => code), [1, 1, 1, 2, 1, 1]);
  assert.equal(
    outcomes[0].stderr,
    "Cannot sign in to OpenAI: it refused the key (HTTP 401: Bad key …0001); nothing was stored\n",
  );
  assert.match(outcomes[5].stderr, /credentials\.oauth\.anthropic/);
  assert.equal(existsSync(world.file), false);
  assert.match(
    (await world.auth(`login groq --key ${KEY}`)).stdout,
    /stored, but could not be checked \(HTTP 503: down\)/,
  );
});

test("sign-ins at the same moment are all kept, and the latest picks the default", async () => {
  await using world = setUp();
  const families = ["anthropic", "cerebras", "cohere", "groq", "mistral", "openai"];
  await Promise.all(families.map((family) => world.auth(`login ${family} --key key-of-${family}`)));
  assert.deepEqual(
    world.stored(),
    Object.fromEntries(families.map((family) => [family, { kind: "key", key: `key-of-${family}` }])),
  );
  await world.auth(`login grok --key ${KEY}`);
  assert.equal((await openModel(undefined, contextOf(world, { ANTHROPIC_API_KEY: KEY }))).family, "xai");
});

test("a damaged credentials file is named, never quoted and never replaced", async () => {
  await using world = setUp();
  world.write(world.file, `{"openai": {"key": "${KEY}"`);
  const { code, stderr } = await world.auth("login groq --key other");
  assert.deepEqual(
    [code, stderr],
    [1, `Cannot read "${world.file}": it is not a JSON object; repair it or delete it\n`],
  );
  assert.equal(world.read(world.file), `{"openai": {"key": "${KEY}"`);
});

test("every view prints a refusal alike, until the key works again", async () => {
  await using world = setUp({
    "/deepseek/models": listOf(),
    "/deepseek/chat/completions": refusing(`Revoked: ${KEY}`),
  });
  await world.auth(`login deepseek --key ${KEY}`);
  const model = await openModel(undefined, contextOf(world));
  await assert.rejects(ask(model), /Reconnect with mercury auth login deepseek$/);

  const views = await Promise.all(["list", "status", "status deepseek"].map((words) => world.auth(words)));
  const [line, ...others] = views.map(({ stdout }) => stdout.split("\n").find((line) => line.includes("refused")));
  assert.match(
    line,
    /^ {2}refused \(HTTP 401\) at 20\S+Z: Revoked: \[hidden\] — Reconnect with mercury auth login deepseek$/,
  );
  assert.deepEqual(others, [line, line]);
  assert.doesNotMatch((await world.auth("list", { env: { DEEPSEEK_API_KEY: "another" } })).stdout, /refused/);

  world.service.routes["/deepseek/chat/completions"] = () => chatReply();
  await ask(model);
  assert.doesNotMatch((await world.auth("list")).stdout, /refused/);
});

test("OpenRouter trades a PKCE code for a key, and a stray visit to the callback is ignored", async () => {
  await using world = setUp({ "/openrouter/auth/keys": { key: KEY } });
  const { page, fields, exited } = await begin(world, "login openrouter");
  assert.equal(await comeBack(new URL("/callback/guess?code=stray", fields.callback_url).href), 400);
  assert.equal(await comeBack(`${fields.callback_url}?code=granted`), 200);
  assert.equal((await exited).code, 0);
  const [{ body }] = world.service.requests;
  assert.deepEqual(
    [page.pathname, body.code, challengeOf(body.code_verifier)],
    ["/auth", "granted", fields.code_challenge],
  );
  assert.deepEqual(world.stored(), { openrouter: { kind: "key", key: KEY } });
});

test("a browser sign-in uses the configured client, and its token is renewed once for all who wait", async () => {
  const grants = [
    { access_token: "first", refresh_token: "again", expires_in: 1 },
    { access_token: "second", expires_in: 3600 },
  ];
  await using world = setUp({ "/token": () => grants.shift(), "/xai/models": listOf("grok-9") });
  world.settings({ credentials: { oauth: { xai: clientAt(world.service.url) } } });
  const { fields, exited } = await begin(world, "login xai --email me@example.invalid");
  await comeBack(`${fields.redirect_uri}?code=granted&state=${fields.state}`);
  assert.equal((await exited).stdout, "Signed in to xAI.\n");
  assert.deepEqual([fields.client_id, fields.scope, fields.login_hint], ["our-id", "a b", "me@example.invalid"]);

  await Promise.all([1, 2, 3].map(() => world.mercury(["models"])));
  const [exchange, renewal, ...lists] = world.service.requests;
  assert.equal(challengeOf(exchange.body.code_verifier), fields.code_challenge);
  assert.deepEqual(renewal.body, { grant_type: "refresh_token", refresh_token: "again", client_id: "our-id" });
  assert.deepEqual(lists.map(({ headers }) => headers.authorization), Array(3).fill("Bearer second"));
  assert.equal(world.stored().xai.refreshToken, "again");
});

test("a device sign-in polls until the code is entered, and reports a denial", async () => {
  const failing = (error) => Response.json({ error }, { status: 400 });
  const answers = [failing("authorization_pending"), { access_token: "granted" }, failing("access_denied")];
  const device = {
    device_code: "d",
    user_code: "ABCD",
    verification_uri: "https://example.invalid/go",
    expires_in: 60,
    interval: 0,
  };
  await using world = setUp({ "/device": device, "/token": () => answers.shift() });
  world.settings({ credentials: { oauth: { nous: clientAt(world.service.url) } } });
  assert.equal(
    (await world.auth("login nous --device")).stderr,
    "Open https://example.invalid/go\nand enter the code ABCD\n",
  );
  assert.match((await world.auth("login nous --device")).stderr, /Cannot sign in to Nous: HTTP 400: access_denied/);
  assert.deepEqual(world.stored(), { nous: { kind: "oauth", accessToken: "granted" } });
});

test("mint prints the token alone and stores nothing", async () => {
  await using world = setUp({ "/token": { access_token: "minted" } });
  world.settings({ credentials: { oauth: { anthropic: clientAt(world.service.url) } } });
  const { fields, exited } = await begin(world, "mint");
  await comeBack(`${fields.redirect_uri}?code=granted&state=${fields.state}`);
  assert.deepEqual([(await exited).stdout, world.service.requests[0].body.expires_in], ["minted\n", "31536000"]);
  assert.equal(existsSync(world.file), false);
});

/** Runs `auth login` on a real terminal, answers each prompt with what its function makes of the screen, and returns that screen. */
async function onTerminal(world, family, prompt, ...answers) {
  const command = `trap : INT; "$MERCURY" auth login ${family}; echo "exit $?"; stty -a`;
  const env = { ...world.env, MERCURY: BUILDS.executable[0] };
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: world.project, env });
  const closed = once(child, "close");
  let screen = "";
  child.stdout.on("data", (text) => (screen += text));
  for (const [index, answer] of answers.entries()) {
    while (screen.split(prompt).length < index + 2) await once(child.stdout, "data");
    child.stdin.write(await answer(screen));
  }
  await closed;
  return screen;
}

test("a typed key is never echoed, and Ctrl+C leaves the terminal as it was", onLinux, async () => {
  await using world = setUp();
  const typing = (keys) => onTerminal(world, "groq", "API key: ", () => keys);
  assert.match(await typing("abc\x03"), /exit 130[^]* icanon .* echo /);
  assert.match(await typing(`${KEY}x\x7f\r`), /^Groq API key: \r\nSigned in to Groq\.\r\nexit 0[^]* echo /);
  assert.equal(world.stored().groq.key, KEY);
});

test(
  "on a terminal, the browser's last address can be pasted, or the browser can come back itself",
  onLinux,
  async () => {
    await using world = setUp({ "/openrouter/auth/keys": { key: KEY } });
    const answering = (...answers) => onTerminal(world, "openrouter", "ends on: ", ...answers);
    const redirectOn = (screen) => `${new URL(/Open (\S+)/.exec(screen)[1]).searchParams.get("callback_url")}?code=c`;
    const signedIn = /\nSigned in to OpenRouter\.\r\nexit 0/;
    assert.match(await answering(() => "oops\r", (screen) => `${redirectOn(screen)}\r`), signedIn);
    assert.match(await answering(() => "\x04", (screen) => comeBack(redirectOn(screen)).then(() => "")), signedIn);
  },
);
