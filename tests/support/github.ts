// A stand-in for GitHub on loopback: a real git server, the comments API, a release, and the runner's side of an action.
import { Hono } from "hono";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { parse } from "yaml";
import { pack } from "../../scripts/release/pack.ts";
import { runIn, scriptPayload, serveApp } from "./releases.ts";
import { BUILDS, ROOT } from "./world.ts";

export const TOKEN = "made-up-workflow-token";

const ACTION = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));

/** Deno stands in for the runner's Node 24, which the live suite uses. */
const NODE = process.env.ACTION_TEST_NODE
  ? [process.env.ACTION_TEST_NODE]
  : [Deno.execPath(), "run", "-A", "--no-check"];

async function gitReply(world, { req }) {
  if (req.header("authorization") !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) {
    return new Response("", { status: 401 });
  }
  const env = {
    ...world.env,
    GIT_PROJECT_ROOT: world.project,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: req.header("git-protocol"),
    PATH_INFO: req.path.replace("/team/shop", "/.git"),
    QUERY_STRING: new URL(req.url).search.slice(1),
    REQUEST_METHOD: req.method,
    CONTENT_TYPE: req.header("content-type") ?? "",
    HTTP_CONTENT_ENCODING: req.header("content-encoding") ?? "",
  };
  const input = new Uint8Array(await req.arrayBuffer());
  const said = execFileSync("git", ["-c", "uploadpack.allowFilter=true", "http-backend"], { env, input });
  const end = said.indexOf("\r\n\r\n");
  const headers = said.subarray(0, end).toString().split("\r\n").map((line) => line.split(": "));
  return new Response(said.subarray(end + 4), { headers });
}

/** Serves the world's project as the private repository team/shop. The release starts the real executable. */
export async function github(world) {
  const payload = scriptPayload(
    join(world.root, "payload"),
    `env >"${world.root}/mercury-env"\nexec "${BUILDS.executable[0]}" "$@"`,
  );
  await pack(payload, "mercury", `${payload}.tar.gz`);
  const archive = readFileSync(`${payload}.tar.gz`);
  const site = { comments: [], mayWrite: true };
  const app = new Hono()
    .get("/mercury.tar.gz", (context) => context.body(archive))
    .all("/team/shop/*", (context) => gitReply(world, context))
    .basePath("/api/repos/team/shop/issues")
    .use(async ({ req, json }, next) => {
      if (req.header("authorization") !== `Bearer ${TOKEN}`) return json({ message: "Bad credentials" }, 401);
      if (req.method === "GET") return await next();
      if (!site.mayWrite) return json({ message: "Resource not accessible by integration" }, 403);
      return (await req.json()).body.length > 65_536 ? json({ message: "Body is too long" }, 422) : await next();
    })
    .get("/7/comments", ({ req, json }) => {
      const [size, page] = [Number(req.query("per_page")), Number(req.query("page"))];
      return json(site.comments.slice((page - 1) * size, page * size));
    })
    .post("/7/comments", async ({ req, json }) => {
      const comment = { id: site.comments.length + 1, user: { login: "github-actions[bot]" }, ...await req.json() };
      return site.comments.push(comment), json(comment, 201);
    })
    .patch(
      "/comments/:id",
      async ({ req, json }) => json(Object.assign(site.comments[req.param("id") - 1], await req.json())),
    );
  const server = await serveApp(app);

  /** Runs what action.yml names, with its defaults and these inputs, as the runner does. */
  async function runAction(event, inputs) {
    const [temp, eventFile, summary] = ["runner", "event.json", "summary.md"].map((name) => join(world.root, name));
    mkdirSync(temp, { recursive: true });
    world.write(eventFile, event);
    world.write(summary, "");
    const given = {
      "archive-url": `${server.url}/mercury.tar.gz`,
      "archive-sha256": createHash("sha256").update(archive).digest("hex"),
      ...inputs,
    };
    const values = Object.entries(ACTION.inputs).map(([name, { default: fallback = "" }]) => [
      `INPUT_${name.toUpperCase()}`,
      given[name] ?? fallback.replace("${{ github.token }}", TOKEN),
    ]);
    const env = {
      ...Object.fromEntries(values),
      RUNNER_TEMP: temp,
      GITHUB_EVENT_NAME: event.pull_request ? "pull_request_target" : "push",
      GITHUB_EVENT_PATH: eventFile,
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_SERVER_URL: server.url,
      GITHUB_API_URL: `${server.url}/api`,
      GITHUB_REPOSITORY: "team/shop",
      ACTIONS_RUNTIME_TOKEN: "made-up-runtime-token",
    };
    const ended = await runIn(world, [...NODE, join(ROOT, ACTION.runs.main)], { env, cwd: temp });
    return { ...ended, summary: world.read(summary), temp };
  }
  return Object.assign(site, server, { runAction });
}
