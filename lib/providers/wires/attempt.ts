import { runtime } from "#runtime";
import { MercuryError } from "../../protocol/errors.ts";
import { CertificateError, rootCause, sendTo, USER_AGENT } from "../../workspace/fetch-in.ts";
import { isLoopback } from "../../workspace/loopback.ts";
import type { Env } from "../../workspace/place.ts";
import { perSession } from "../../workspace/tenant.ts";
import type { Endpoint } from "../endpoint.ts";
import type { ReplyListener } from "../model.ts";
import { shownAddress, urlAt } from "../url-at.ts";
import type { Codec } from "./codec.ts";
import type { Draft } from "./draft.ts";
import { ErrorInStream, Fault } from "./fault.ts";
import { IdleWatch } from "./idle-watch.ts";
import { streamReader } from "./stream-reader.ts";

export interface Attempt {
  endpoint: Endpoint;
  env: Env;
  codec: Codec;
  headers: Record<string, string>;
  body: Uint8Array<ArrayBuffer>;
  draft: Draft;
  listener: ReplyListener;
  signal: AbortSignal;
}

/** The addresses that have answered this session. */
const answered = perSession(() => new Set<string>());

/** Those of them at which a model has replied. */
const replied = perSession(() => new Set<string>());

/** Whether a failed connection shows that something is there, or may be. */
const SIGN_OF_LIFE = /reset|closed|hang up|timed? ?out|EPIPE|broken pipe/i;

async function post({ endpoint, env, codec, headers: given, body }: Attempt, signal: AbortSignal): Promise<Response> {
  const url = new URL(urlAt(endpoint.baseUrl, codec.path));
  const usual = { "content-type": "application/json", ...codec.headers, ...given };
  const headers = { ...USER_AGENT, ...await endpoint.sign?.(url, usual, body) ?? usual };
  let response: Response;
  try {
    response = await sendTo(url, env, (route) => {
      // Plain fetch, following no redirect: a client that could send the body again would copy it at every step.
      const sending = fetch(url, { ...route, method: "POST", headers, body, signal, redirect: "manual" });
      runtime.tidy?.(body.length);
      return sending;
    });
  } catch (error) {
    if (error instanceof CertificateError) throw new Fault("certificate", error.message);
    if (error instanceof MercuryError) throw new Fault("unreachable", error.message, { shouldRetry: false });
    // Bun quotes the whole address, and adds advice for programmers.
    const cause = rootCause(error).replace(/ fetching ".*|\. Is the computer able.*/s, "");
    // Where nothing has ever answered, the address is more likely wrong than down. Loopback has no network to wait for.
    const isSuspect = !answered().has(url.origin) && !SIGN_OF_LIFE.test(cause);
    const details = isSuspect && isLoopback(url.hostname) ? { shouldRetry: false } : { isBrief: isSuspect };
    throw new Fault("unreachable", `${shownAddress(endpoint.baseUrl)}: ${cause}`, details);
  }
  answered().add(url.origin);
  if (response.ok) return response;
  const text = await response.text().catch(() => "");
  const { faultOf } = await import("./fault-of.ts");
  const location = response.headers.get("location");
  if (location) {
    throw faultOf(`it redirects to ${shownAddress(location)}; if you trust that address, use it instead`, response);
  }
  const fault = faultOf(text, response);
  if (fault.reason !== "model" || response.status !== 404 || /model|deployment/i.test(text)) throw fault;
  throw new Fault("no_such_path", `${shownAddress(url.href)}: ${fault.message}`, fault.details);
}

async function receive(response: Response, { endpoint, codec, draft }: Attempt, watch: IdleWatch): Promise<void> {
  const contentType = response.headers.get("content-type") ?? "";
  const read = streamReader(codec, draft, contentType);
  const chunks = response.body?.getReader();
  let breakage: string | undefined;
  while (true) {
    const chunk = await chunks?.read().catch((error) => void (breakage = rootCause(error)));
    const { progress, stop } = draft;
    read(chunk?.value);
    if (!chunk?.value) break;
    if (draft.progress === progress && draft.stop === stop) continue;
    if (draft.stop) watch.linger();
    else watch.feed();
  }
  if (draft.stop) return void replied().add(endpoint.baseUrl);
  const [, kind] = /^(?:text|application)\/(html|json|plain)\b/.exec(contentType) ?? [];
  if (draft.last || breakage || !kind) throw new Fault("cut", breakage ?? "the stream ended early");
  const what = kind === "html" ? "a web page" : "something that is not a model's reply";
  // After a model has replied here, this is a portal or a gateway that stands in its way for a while.
  throw new Fault("unreachable", `${shownAddress(response.url)} answers with ${what}`, {
    shouldRetry: replied().has(endpoint.baseUrl),
  });
}

/** Whether a server's error is its answer to such a request, and no outage. */
function willRecur({ reason, details: { status } }: Fault, { alive, baseUrl }: Endpoint, response?: Response): boolean {
  if (reason !== "server") return false;
  // A server of one's own answers 500 to what it cannot do.
  if (alive) return (status ?? 500) === 500;
  // Some answer a path that they do not know with a 200 that holds an error.
  return !status && !replied().has(baseUrl) && /^application\/json/.test(response?.headers.get("content-type") ?? "");
}

/** Sends one request and reads its reply into the draft, which then has a stop. Otherwise it throws a `Fault`. */
export async function attempt(call: Attempt): Promise<void> {
  const { endpoint, listener, signal } = call;
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  const watch = new IdleWatch(endpoint, listener, hangUp);
  signal.addEventListener("abort", hangUp);
  let response: Response | undefined;
  try {
    signal.throwIfAborted();
    response = await post(call, connection.signal);
    await receive(response, call, watch);
  } catch (thrown) {
    if (connection.signal.aborted) {
      const reason = watch.limitMs === endpoint.idleTimeoutMs ? "idle_timeout" : "late";
      throw new Fault(reason, `nothing came for ${watch.limitMs / 1000} s`);
    }
    hangUp();
    const error = thrown instanceof ErrorInStream ? (await import("./fault-of.ts")).faultOf(thrown.message) : thrown;
    if (error instanceof Fault && willRecur(error, endpoint, response)) {
      throw new Fault("server", error.message, { ...error.details, isBrief: true });
    }
    throw error;
  } finally {
    watch.stop();
    signal.removeEventListener("abort", hangUp);
  }
}
