import { existsSync, readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import type { Effect } from "../../permissions/effects.ts";
import { lastFrames } from "../../tools/shell/clean-stream.ts";
import { sendTo } from "../../workspace/fetch-in.ts";
import { isLoopback, urlHost } from "../../workspace/loopback.ts";
import type { Env } from "../../workspace/place.ts";
import type { ServiceFolder, ServiceState } from "./service-folder.ts";
import type { Check } from "./service-input.ts";

const PROBE_MS = 2000;
const MAX_BODY_CHARS = 1024 * 1024;

/** What a check looks at. Knocking on this machine's own ports is what a service is started for. */
export function checkEffects(check: Check): Effect[] {
  if (check.kind === "file") {
    return [{ kind: "read", path: check.path, reach: check.contentRegex === undefined ? "names" : "file" }];
  }
  if (check.kind !== "http" && check.kind !== "tcp") return [];
  const url = check.kind === "http" ? check.url : `http://${urlHost(check.host || "localhost")}:${check.port}/`;
  return isLoopback(new URL(url).hostname) ? [] : [{ kind: "fetch", url }];
}

/** The checks that keep a running service from being ready. */
export async function unmetChecks(folder: ServiceFolder, state: ServiceState, env: Env): Promise<Check[]> {
  if (folder.wasReady(state.startedAt)) return [];
  const { readiness, readinessMode } = state.definition;
  const passed = await Promise.all(readiness.map((check) => passes(check, folder, state, env).catch(() => false)));
  const unmet = readinessMode === "any" && passed.includes(true) ? [] : readiness.filter((_, at) => !passed[at]);
  if (unmet.length === 0) folder.noteReady(state.startedAt);
  return unmet;
}

const matches = (regex: string, text: string) => new RegExp(regex, "m").test(text);

async function passes(check: Check, folder: ServiceFolder, state: ServiceState, env: Env): Promise<boolean> {
  switch (check.kind) {
    case "log":
      return matches(check.regex, lastFrames(folder.readLog(state.logStart).text));
    case "stable":
      return Date.now() - state.startedAt >= check.ms;
    case "file":
      if (check.contentRegex === undefined) return existsSync(check.path);
      return statSync(check.path).isFile() && matches(check.contentRegex, readFileSync(check.path, "utf8"));
    case "tcp":
      return await isAnswering(check, env);
    case "http":
      return await answers(check, env);
  }
}

/** Whether a port takes connections, or an address has a server that is not failing. "Not found" is an answer. */
export async function isAnswering(check: Check, env: Env): Promise<boolean> {
  if (check.kind === "http") return await answers(check, env, 500).catch(() => false);
  if (check.kind !== "tcp") return false;
  const hosts = check.host ? [check.host] : ["127.0.0.1", "::1"];
  return (await Promise.all(hosts.map((host) => accepts(host, check.port)))).includes(true);
}

function accepts(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port, timeout: PROBE_MS });
  return new Promise<boolean>((resolve) => {
    socket.on("connect", () => resolve(true)).on("error", () => resolve(false)).on("timeout", () => resolve(false));
  }).finally(() => socket.destroy());
}

/** A redirect is an answer, and is not followed to an address that nobody judged. */
async function answers(
  { url, status, bodyRegex }: Extract<Check, { kind: "http" }>,
  env: Env,
  firstBad = 400,
): Promise<boolean> {
  const signal = AbortSignal.timeout(PROBE_MS);
  const response = await sendTo(new URL(url), env, (route) => fetch(url, { ...route, redirect: "manual", signal }));
  const isExpected = status === undefined ? response.status < firstBad : response.status === status;
  if (!isExpected || bodyRegex === undefined) {
    await response.body?.cancel();
    return isExpected;
  }
  let body = "";
  for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    body += piece;
    if (matches(bodyRegex, body) || body.length > MAX_BODY_CHARS) break;
  }
  return matches(bodyRegex, body);
}
