import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
import { worldWith } from "../../support/mcp.ts";
import { runRows } from "../../support/run.ts";

/** An MCP server and its authorization server, at one loopback address. */
function guardedServer() {
  const state = { accepted: "access-1", grants: [], challenge: "", redirect: "", scope: "", refreshed: "" };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { origin, pathname, searchParams } = new URL(request.url);
    if (pathname === "/meta") {
      return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin], scopes_supported: ["read"] });
    }
    if (pathname === "/.well-known/oauth-authorization-server") {
      return Response.json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        client_id_metadata_document_supported: true,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        authorization_response_iss_parameter_supported: true,
      });
    }
    if (pathname === "/register") return Response.json({ ...await request.json(), client_id: "made" }, { status: 201 });
    if (pathname === "/authorize") {
      state.challenge = searchParams.get("code_challenge");
      state.scope = searchParams.get("scope");
      state.redirect = searchParams.get("redirect_uri");
      const answer = new URLSearchParams({ code: "code", state: searchParams.get("state"), iss: origin });
      return Response.redirect(`${state.redirect}?${answer}`);
    }
    if (pathname === "/token") {
      const form = new URLSearchParams(await request.text());
      const proof = createHash("sha256").update(form.get("code_verifier") ?? "").digest("base64url");
      if (form.has("code") && proof !== state.challenge) {
        return Response.json({ error: "invalid_grant" }, { status: 400 });
      }
      const client = form.get("client_id") ?? atob(request.headers.get("authorization").slice("Basic ".length));
      if (form.has("refresh_token")) state.refreshed = form.get("scope");
      state.grants.push(`${form.get("grant_type")} ${client}`);
      return Response.json({ access_token: state.accepted, token_type: "Bearer", refresh_token: "refresh" });
    }
    if (pathname !== "/mcp") return new Response(null, { status: 404 });
    if (request.headers.get("authorization") !== `Bearer ${state.accepted}`) {
      return new Response(null, {
        status: 401,
        headers: { "www-authenticate": `Bearer resource_metadata="${origin}/meta"` },
      });
    }
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const { id, method, params } = await request.json();
    if (id === undefined) return new Response(null, { status: 202 });
    if (method === "tools/call" && !state.scope.includes("write")) {
      const challenge = `Bearer error="insufficient_scope", scope="write", resource_metadata="${origin}/meta"`;
      return new Response(null, { status: 403, headers: { "www-authenticate": challenge } });
    }
    if (method === "tools/list") return Response.json({ jsonrpc: "2.0", id, result: { tools: [{ name: "save" }] } });
    if (method === "tools/call") return Response.json({ jsonrpc: "2.0", id, result: { content: "Saved" } });
    const result = {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "g", version: "1" },
    };
    return Response.json({ jsonrpc: "2.0", id, result });
  });
  return { state, url: `http://127.0.0.1:${server.addr.port}/mcp`, [Symbol.asyncDispose]: () => server.shutdown() };
}

async function signIn(world) {
  const { child, printed, exited } = world.start(["mcp", "authenticate", "g"]);
  await Promise.race([once(child.stdout, "data"), exited]);
  assert.match(printed.stdout, /^Sign in at /, printed.stderr);
  await (await fetch(/http\S+/.exec(printed.stdout)[0])).text();
  const { code, stderr } = await exited;
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
}

const listed = async (world) => (await world.mercury(["mcp", "list"])).stdout;

test("a sign-in registers, is stored with the credentials, is refreshed, and goes with its server", async () => {
  await using server = guardedServer();
  await using world = worldWith({ g: { url: server.url } });
  const credentials = () => world.read(join(world.configHome, ".credentials.json"));
  assert.match(await listed(world), /— needs authentication/);
  await signIn(world);
  server.state.accepted = "access-2";
  assert.equal(await listed(world), `g: ${server.url} — connected\n`);
  assert.deepEqual(server.state.grants, ["authorization_code made", "refresh_token made"]);
  assert.equal(server.state.refreshed, "read");
  assert.match(credentials(), /access-2/);
  await world.mercury(["mcp", "remove", "g"]);
  assert.deepEqual(JSON.parse(credentials()), {});
});

test("a client of the user's own signs in with its secret and port", async () => {
  await using server = guardedServer();
  await using world = worldWith({});
  const words = ["mcp", "add", "g", server.url, "-s", "user", "--client-id", "mine", "--client-secret"];
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = probe.addr;
  probe.close();
  await world.mercury([...words, "--callback-port", `${port}`], { env: { MCP_CLIENT_SECRET: "hush" } });
  await signIn(world);
  assert.deepEqual(server.state.grants, ["authorization_code mine:hush"]);
  assert.equal(server.state.redirect, `http://127.0.0.1:${port}/callback`);
  assert.doesNotMatch(world.read(join(world.configHome, "mcp.json")), /hush/);
});

test("a client that a document describes signs in without registering", async () => {
  await using server = guardedServer();
  await using world = worldWith({});
  const document = "https://example.com/mercury.json";
  await world.mercury(["mcp", "add", "g", server.url, "--client-metadata-url", document]);
  await signIn(world);
  server.state.accepted = "access-2";
  assert.match(await listed(world), /— connected/);
  assert.deepEqual(server.state.grants, [`authorization_code ${document}`, `refresh_token ${document}`]);
});

test("a call that lacks a scope has the next sign-in ask for it, beside those already granted", async () => {
  await using server = guardedServer();
  await using world = worldWith({ g: { url: server.url } });
  await using model = await scriptedModel([calls("mcp__g__save"), says("No"), calls("mcp__g__save"), says("Yes")]);
  const save = () => runRows(world, model, ["Save", "--allowed-tools", "mcp__g"]).then(() => model.lastToolResult());
  await signIn(world);
  assert.match(await save(), /a new sign-in, for the scope "write"; run mercury mcp authenticate g/);
  await signIn(world);
  assert.deepEqual([server.state.scope, await save()], ["read write", "Saved"]);
});

test("where someone is watching, that sign-in starts by itself", async () => {
  await using server = guardedServer();
  await using world = worldWith({ g: { url: server.url } });
  await using model = await scriptedModel([calls("mcp__g__save"), says("No")]);
  await signIn(world);
  const host = await openHost(world, model, { flags: ["--allowed-tools", "mcp__g"], hello: { attended: true } });
  await host.prompt("Save");
  const { text } = await host.until(() => host.rows("command_output")[0]);
  await (await fetch(/http\S+/.exec(text)[0])).text();
  assert.equal((await host.until(() => host.rows("command_output")[1])).text, `g: ${server.url} — connected`);
  assert.equal(server.state.scope, "read write");
  await host.outcome();
  await host.close();
});

test("a helper supplies headers, and a wrong header is a failure and no call to sign in", async () => {
  await using server = guardedServer();
  await using world = worldWith({
    helped: { url: server.url, headersHelper: `echo '{"Authorization":"Bearer access-1"}'` },
    wrong: { url: server.url, headers: { Authorization: "Bearer wrong" } },
  });
  assert.match(await listed(world), /^helped: \S+ — connected\nwrong: \S+ — failed to connect/);
});

test("a host starts a sign-in, cancels it, starts another, and hears how it ended", async () => {
  await using server = guardedServer();
  await using world = worldWith({ g: { url: server.url } });
  await using model = await scriptedModel([]);
  const host = await openHost(world, model);
  const act = (action) => host.ask("mcp/action", { name: "g", action });
  await act("authenticate");
  assert.equal((await act("cancel-auth")).outcome, "applied");
  await (await fetch(/http\S+/.exec((await act("authenticate")).detail)[0])).text();
  assert.equal((await host.until(() => host.rows("command_output")[0])).text, `g: ${server.url} — connected`);
  await host.close();
});
