// The credential chains read the process's own environment, so these run the executable, with each chain's metadata
// service switched off or served on loopback.
import { AwsV4Signer } from "aws4fetch";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { calls, replies, says, scriptedModel, thinks } from "../../lib/testing/scripted-model.ts";
import { tempWorld } from "../support/world.ts";
import { awsStream, converseCalls, converseSays } from "./aws.ts";
import { forward, jsonService } from "./services.ts";

const NO_METADATA = { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" };
const READ = ["Read", { file_path: "port.txt" }];
const TWO_STEPS = [replies(thinks("Hm"), calls(...READ)), says("Done")];
const CLAUDE = "global.anthropic.claude-opus-5-5";

async function asFrames(response) {
  const events = (await response.text()).match(/(?<=^data: ).*/gm);
  return awsStream(events.map((event) => ({ chunk: { bytes: Buffer.from(event).toString("base64") } })));
}

/** Stands in for all three clouds, in front of a strict scripted model. */
async function setUp(script = TWO_STEPS, routes = {}) {
  const world = tempWorld({ "port.txt": "8080" });
  const model = await scriptedModel(script);
  const service = jsonService({
    ...routes,
    "*": routes["*"] ?? (async (request) => {
      const isInvoke = request.path.endsWith("/invoke-with-response-stream");
      const path = isInvoke || request.path.endsWith(":streamRawPredict") ? "/v1/messages" : request.path;
      const response = await forward(request, model.url + path);
      return isInvoke ? asFrames(response) : response;
    }),
  });
  // An empty stand-in for the metadata services, and for anything else that a library might look for outside.
  const nowhere = jsonService();
  const addresses = {
    MERCURY_BEDROCK_API_BASE: service.url,
    MERCURY_VERTEX_API_BASE: `${service.url}/v1`,
    GCE_METADATA_HOST: new URL(nowhere.url).host,
    AWS_EC2_METADATA_SERVICE_ENDPOINT: nowhere.url,
    HTTPS_PROXY: nowhere.url,
    NO_PROXY: "127.0.0.1",
  };
  return {
    world,
    service,
    async run(id, env, build) {
      const words = ["run", "--format", "json", "--model", id, "Go"];
      const { stdout, stderr } = await world.mercury(words, { env: { ...NO_METADATA, ...addresses, ...env }, build });
      const { answer, error, cost_usd } = JSON.parse(stdout || "{}");
      return { said: answer || error?.message || stderr, cost_usd };
    },
    async [Symbol.asyncDispose]() {
      for (const part of [world, service, nowhere, model]) await part[Symbol.asyncDispose]();
    },
  };
}

/** Signs the request again, with another library than Mercury's. */
async function assertSigned({ path, headers, text }, url, { region, ...credentials }) {
  const names = /SignedHeaders=([^,]+)/.exec(headers.authorization)[1].split(";").filter((name) => name !== "host");
  const signer = new AwsV4Signer({
    ...credentials,
    region,
    service: "bedrock",
    url: url + path,
    method: "POST",
    body: text,
    datetime: headers["x-amz-date"],
    headers: Object.fromEntries(names.map((name) => [name, headers[name]])),
    allHeaders: true,
  });
  assert.equal(headers.authorization, await signer.authHeader());
}

test("bedrock: Claude answers on its own wire, with an API key, at its price there", async () => {
  await using bench = await setUp();

  const outcome = await bench.run(`bedrock/${CLAUDE}`, { AWS_BEARER_TOKEN_BEDROCK: "made-up-key" });

  assert.deepEqual(outcome, { said: "Done", cost_usd: 0.0012 });
  const { path, headers, body } = bench.service.requests[1];
  assert.deepEqual(
    [path, headers.authorization, body.anthropic_version, body.model, body.stream, body.cache_control],
    [
      `/model/${CLAUDE}/invoke-with-response-stream`,
      "Bearer made-up-key",
      "bedrock-2023-05-31",
      ...Array(3).fill(undefined),
    ],
  );
});

for (const build of ["executable", "node"]) {
  test(`bedrock, ${build}: a profile's keys and region sign a request for another maker's model`, async () => {
    const answers = [converseCalls(...READ), converseSays("Done")];
    await using bench = await setUp([], { "*": () => answers.shift() });
    const { world, service } = bench;
    world.write(join(world.home, ".aws/config"), "[profile work]\nregion = eu-west-3\n");
    world.write(
      join(world.home, ".aws/credentials"),
      "[work]\naws_access_key_id = ID\naws_secret_access_key = made-up\n",
    );

    assert.equal((await bench.run("bedrock/us.amazon.nova-pro-v1:0", { AWS_PROFILE: "work" }, build)).said, "Done");

    const request = service.requests[1];
    assert.equal(request.path, "/model/us.amazon.nova-pro-v1%3A0/converse-stream");
    assert.match(request.body.messages.at(-1).content[0].toolResult.content[0].text, /8080/);
    await assertSigned(request, service.url, { accessKeyId: "ID", secretAccessKey: "made-up", region: "eu-west-3" });
  });
}

test("bedrock: a container's credentials sign a request, and a throttled stream is tried again", async () => {
  const answers = [awsStream([{ throttlingException: { message: "Slow down" } }]), converseSays("Done")];
  const given = {
    AccessKeyId: "ID",
    SecretAccessKey: "made-up",
    Token: "made-up-token",
    Expiration: "2099-01-01T00:00:00Z",
  };
  await using bench = await setUp([], { "/credentials": given, "*": () => answers.shift() });
  const { url, requests } = bench.service;
  const env = {
    AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/credentials`,
    AWS_REGION: "us-west-2",
    MERCURY_TEST_CLOCK: "1000",
  };

  assert.equal((await bench.run("bedrock/moonshotai.kimi-k2.5", env)).said, "Done");

  const credentials = { accessKeyId: "ID", secretAccessKey: "made-up", sessionToken: "made-up-token" };
  await assertSigned(requests.at(-1), url, { ...credentials, region: "us-west-2" });
});

const ROLE = { accessKeyId: "ROLE", secretAccessKey: "made-up-2", sessionToken: "made-up-token-2" };
const ASSUMED = `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>${ROLE.accessKeyId}</AccessKeyId>
<SecretAccessKey>${ROLE.secretAccessKey}</SecretAccessKey><SessionToken>${ROLE.sessionToken}</SessionToken>
<Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`;

function signInWithSso({ home, write }) {
  write(
    join(home, ".aws/config"),
    `[profile sso]
sso_start_url = https://acme.invalid/start
sso_region = eu-north-1
sso_account_id = 111111111111
sso_role_name = Dev
[profile role]
source_profile = sso
role_arn = arn:aws:iam::111111111111:role/Models
`,
  );
  const name = createHash("sha1").update("https://acme.invalid/start").digest("hex");
  write(join(home, `.aws/sso/cache/${name}.json`), { accessToken: "made-up-sso", expiresAt: "2099-01-01T00:00:00Z" });
}

for (const build of ["executable", "node"]) {
  test(`bedrock, ${build}: SSO and a role are looked up through the proxy`, async () => {
    const roleCredentials = { ...ROLE, accessKeyId: "SSO", expiration: Date.parse("2099-01-01") };
    await using proxy = jsonService({
      "/federation/credentials": { roleCredentials },
      "/": () => new Response(ASSUMED),
    });
    await using bench = await setUp([], { "*": () => converseSays("Done") });
    signInWithSso(bench.world);
    const env = { AWS_PROFILE: "role", AWS_ENDPOINT_URL: "http://aws.invalid", HTTP_PROXY: proxy.url };

    assert.equal((await bench.run("bedrock/us.amazon.nova-pro-v1:0", env, build)).said, "Done");

    assert.deepEqual(proxy.requests.map(({ query, body }) => query.role_name ?? body.Action), ["Dev", "AssumeRole"]);
    await assertSigned(bench.service.requests[0], bench.service.url, { ...ROLE, region: "us-east-1" });
  });
}

test("bedrock: SSO is asked in its own region, and not the model's", async () => {
  const hosts = [];
  const proxy = createServer().on("connect", ({ url }, socket) => {
    hosts.push(url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  await using bench = await setUp([]);
  signInWithSso(bench.world);
  const env = { AWS_PROFILE: "sso", AWS_REGION: "us-west-2", HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` };

  const { said } = await bench.run(`bedrock/${CLAUDE}`, env).finally(() => proxy.close());

  assert.match(said, /Cannot sign in to Amazon Bedrock: for the profile "sso"/);
  assert.deepEqual([...new Set(hosts)], ["portal.sso.eu-north-1.amazonaws.com:443"]);
});

const VERTEX = {
  "claude-opus-5-5": "anthropic/models/claude-opus-5-5:streamRawPredict",
  "gemini-4-neon": "google/models/gemini-4-neon:streamGenerateContent",
};

for (const [id, ending] of Object.entries(VERTEX)) {
  test(`vertex: ${id} answers with application default credentials`, async () => {
    await using bench = await setUp(TWO_STEPS, { "/token": { access_token: "made-up-token", expires_in: 3600 } });
    const { world, service } = bench;
    world.write("subject.txt", "made-up-subject");
    world.write(join(world.home, ".config/gcloud/application_default_credentials.json"), {
      type: "external_account",
      audience: "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p/providers/p",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${service.url}/token`,
      credential_source: { file: world.path("subject.txt") },
      quota_project_id: "acme",
    });

    const build = id.startsWith("claude") ? "executable" : "node";
    assert.equal((await bench.run(`vertex/${id}`, { GOOGLE_CLOUD_LOCATION: "us-east5" }, build)).said, "Done");

    const { path, headers, body } = service.requests.at(-1);
    assert.deepEqual(
      [path, headers.authorization, headers["x-goog-user-project"], body.model],
      [`/v1/projects/acme/locations/us-east5/publishers/${ending}`, "Bearer made-up-token", "acme", undefined],
    );
  });
}

test("azure: a deployment takes a key, an Entra token or the CLI's sign-in, and Claude has its own address", async () => {
  await using bench = await setUp(() => says("Done"));
  const { world, service } = bench;
  world.write("bin/az", "#!/bin/sh\necho eyJ-from-az\n");
  chmodSync(world.path("bin/az"), 0o755);
  const cases = [
    ["prod", { AZURE_OPENAI_API_KEY: "key" }, "/openai/v1/responses", "api-key", "key"],
    ["prod", { AZURE_OPENAI_AD_TOKEN: "token" }, "/openai/v1/responses", "authorization", "Bearer token"],
    ["prod", { PATH: world.path("bin") }, "/openai/v1/responses", "authorization", "Bearer eyJ-from-az"],
    ["claude-opus-5-5", { AZURE_OPENAI_API_KEY: "key" }, "/anthropic/v1/messages", "x-api-key", "key"],
  ];
  for (const [name, env, ...expected] of cases) {
    assert.equal((await bench.run(`azure/${name}`, { AZURE_OPENAI_ENDPOINT: `${service.url}/`, ...env })).said, "Done");
    const { path, headers, body } = service.requests.at(-1);
    assert.deepEqual([body.model, path, expected[1], headers[expected[1]]], [name, ...expected]);
  }
});

test("a cloud that is not set up names the remedy, and a project cannot set it up", async () => {
  await using bench = await setUp([]);
  bench.world.trust();
  bench.world.write(".mercury/settings.json", {
    environment: { values: { AZURE_OPENAI_ENDPOINT: bench.service.url } },
  });
  const cases = [
    [`bedrock/${CLAUDE}`, {}, /Cannot sign in to Amazon Bedrock: .*aws sso login/],
    ["vertex/gemini-4-neon", {}, /Cannot sign in to Vertex AI: .*gcloud auth application-default login/],
    ["vertex/gemini-4-neon", { MERCURY_VERTEX_ACCESS_TOKEN: "token" }, /set GOOGLE_CLOUD_PROJECT/],
    ["azure/prod", { AZURE_OPENAI_API_KEY: "key" }, /set AZURE_OPENAI_ENDPOINT/],
    [`bedrock/${CLAUDE}`, { AWS_REGION: "elsewhere.invalid/" }, /Cannot use AWS_REGION=/],
  ];
  for (const [id, env, message] of cases) assert.match((await bench.run(id, env)).said, message);
  assert.deepEqual(bench.service.requests, []);
});

test("the routes are listed apart from the 22 families", async () => {
  await using world = tempWorld();
  const env = { ...NO_METADATA, AWS_PROFILE: "work", KIMI_API_KEY: "made-up-key-0001" };
  const { families, routes } = JSON.parse((await world.mercury(["auth", "list", "--json"], { env })).stdout);
  assert.equal(families.length, 22);
  assert.deepEqual(routes.map(({ id, source }) => [id, source]), [
    ["bedrock", "AWS credentials"],
    ["vertex", null],
    ["azure", null],
    ["kimi-coding", "KIMI_API_KEY …0001"],
  ]);
});
