import { runtime } from "#runtime";
import { MercuryError } from "../../protocol/errors.ts";
import { CertificateError, rootCause, sendTo, USER_AGENT } from "../../workspace/fetch-in.ts";
import type { Env } from "../../workspace/place.ts";
import type { Endpoint } from "../endpoint.ts";
import type { ReplyListener } from "../model.ts";
import type { Codec } from "./codec.ts";
import type { Draft } from "./draft.ts";
import { Fault, faultOf } from "./fault.ts";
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

/** The addresses that have answered this process. */
const answered = new Set<string>();

/** Whether a failed connection shows that something is there, or may be. */
const SIGN_OF_LIFE = /reset|closed|hang up|timed? ?out|EPIPE|broken pipe/i;

async function post({ endpoint, env, codec, headers: given, body }: Attempt, signal: AbortSignal): Promise<Response> {
  const url = new URL(endpoint.baseUrl + codec.path);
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
    const cause = rootCause(error);
    // Where nothing has ever answered, the address is more likely wrong than down.
    const isBrief = !answered.has(url.origin) && !SIGN_OF_LIFE.test(cause);
    throw new Fault("unreachable", `${endpoint.baseUrl.replace(/[^/]*@/, "")}: ${cause}`, { isBrief });
  }
  answered.add(url.origin);
  if (response.ok) return response;
  const text = await response.text().catch(() => "");
  const location = response.headers.get("location");
  throw faultOf(location ? `it redirects to ${location}; if you trust that address, use it instead` : text, response);
}

async function receive(response: Response, { codec, draft }: Attempt, watch: IdleWatch): Promise<void> {
  const contentType = response.headers.get("content-type") ?? "";
  const read = streamReader(codec, draft, contentType);
  const chunks = response.body?.getReader();
  let ending = "the stream ended early";
  while (true) {
    const chunk = await chunks?.read().catch((error) => void (ending = rootCause(error)));
    const { progress, stop } = draft;
    read(chunk?.value);
    if (!chunk?.value) break;
    if (draft.progress === progress && draft.stop === stop) continue;
    if (draft.stop) watch.linger();
    else watch.feed();
  }
  if (draft.stop) return;
  if (draft.last || !contentType.startsWith("text/html")) throw new Fault("cut", ending);
  throw new Fault("unreachable", `${response.url} answers with a web page`, { shouldRetry: false });
}

/** Sends one request and reads its reply into the draft, which then has a stop. Otherwise it throws a `Fault`. */
export async function attempt(call: Attempt): Promise<void> {
  const { endpoint, listener, signal } = call;
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  const watch = new IdleWatch(endpoint, listener, hangUp);
  signal.addEventListener("abort", hangUp);
  try {
    signal.throwIfAborted();
    await receive(await post(call, connection.signal), call, watch);
  } catch (error) {
    if (connection.signal.aborted) {
      const reason = watch.limitMs === endpoint.idleTimeoutMs ? "idle_timeout" : "late";
      throw new Fault(reason, `nothing came for ${watch.limitMs / 1000} s`);
    }
    hangUp();
    // A server of one's own answers 500 to what it cannot do, and will again.
    if (
      endpoint.alive && error instanceof Fault && error.reason === "server" && (error.details.status ?? 500) === 500
    ) {
      throw new Fault("server", error.message, { ...error.details, isBrief: true });
    }
    throw error;
  } finally {
    watch.stop();
    signal.removeEventListener("abort", hangUp);
  }
}
