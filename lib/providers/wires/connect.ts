// A model call from end to end: encode, send, read, and try again.
import { UsageError } from "../../protocol/errors.ts";
import { type Message, textPart } from "../../protocol/messages.ts";
import { untilAborted } from "../../protocol/waiting.ts";
import type { Env } from "../../workspace/place.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Model, ModelRequest, Reply, ReplyListener } from "../model.ts";
import { ProviderError } from "../provider-error.ts";
import { attempt } from "./attempt.ts";
import type { Draft } from "./draft.ts";
import { Fault } from "./fault.ts";
import { conceded, type Line, lineTo } from "./line.ts";
import { RequestBody } from "./request-body.ts";
import type { Retries } from "./retries.ts";

const PATIENCE_S = 600;

/** How long an outage is waited out. */
function patienceIn({ MERCURY_RETRY_SECONDS: given }: Env): number {
  const seconds = given?.trim() || String(PATIENCE_S);
  if (/^\d{1,6}$/.test(seconds)) return Number(seconds) * 1000;
  throw new UsageError(`Cannot use MERCURY_RETRY_SECONDS="${given}": give a whole number, of six digits at most`);
}

/** Nearly every reply shows at a glance that it needs no mending, and then none of that is loaded. */
async function mended(draft: Draft, request: ModelRequest): Promise<Reply> {
  const reply = draft.finish();
  const isSuspect = reply.message.content.some((block) =>
    block.type === "text"
      ? /<\/?[|｜\w:]*(tool|func|invoke|think|python_tag|channel)|\[TOOL_|^\s*[{[]/i.test(block.text)
      : block.type === "tool_call" && ("malformed" in block || /(parallel|batch|_files)$/.test(block.name))
  );
  const result = isSuspect ? (await import("../mending/mend-reply.ts")).mendReply(reply, request) : reply;
  if (result !== reply) draft.retract({ mended: true });
  return result;
}

async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  let timer;
  await untilAborted(new Promise((resolve) => (timer = setTimeout(resolve, milliseconds))), signal);
  clearTimeout(timer);
}

/** The request for the rest of a reply whose stream was cut after `soFar`. */
function goingOn(request: ModelRequest, soFar: string): ModelRequest {
  const said: Message = { role: "assistant", id: "cut", model: "", content: [textPart(soFar)] };
  const note =
    "<mercury>\nThe connection dropped. Go on from exactly where you stopped, and repeat nothing.\n</mercury>";
  return { ...request, messages: [...request.messages, said, { role: "user", content: [textPart(note)] }] };
}

/** Tests of outages run on a clock that is `MERCURY_TEST_CLOCK` times as fast. */
const pauseIn = (env: Env): typeof pause => (milliseconds, signal) =>
  pause(milliseconds / (Number(env.MERCURY_TEST_CLOCK) || 1), signal);

/** The way to call one model. Keep one for each conversation: it remembers what it has encoded. */
export function connect(first: Endpoint, env: Env, wait = pauseIn(env)): Model["reply"] {
  const patienceMs = patienceIn(env);
  const unsigned = new WeakSet<Message>();
  let usual: Promise<Line> | undefined;
  let hasAnswered = false;
  let hasWarnedOfEffort = false;

  /** A token that cannot be renewed for want of a network is part of the same outage. */
  function asOutage(error: unknown): never {
    if (!(error instanceof ProviderError && error.outage === "unreachable" && hasAnswered)) throw error;
    throw new Fault("unreachable", error.message);
  }

  function warnOfEffort({ id, reasoning, efforts }: Endpoint, { effort }: ModelRequest, listener: ReplyListener): void {
    const isTaken = reasoning === "budget" || (reasoning === "adaptive" && efforts.length > 0);
    if (!effort || isTaken || hasWarnedOfEffort || !listener.status) return;
    hasWarnedOfEffort = true;
    const text =
      `The effort "${effort}" was not sent: ${id} is not known to take one. If it does, set models.${id}.efforts`;
    listener.status({ type: "notice", level: "warning", code: "effort", text });
  }

  return async (request, listener) => {
    const { signal, sessionId } = request;
    let retries: Retries | undefined;
    let line = await (usual ??= lineTo(first));
    let body = line.idleBodies.pop();
    let fault: Fault | undefined;
    let soFar: string | undefined;
    try {
      while (true) {
        const { endpoint, codec, DraftKind } = line;
        const encoder = body ??= new RequestBody(codec, endpoint, unsigned);
        const draft = new DraftKind(endpoint.id, listener, (id) => encoder.hasCall(id));
        if (soFar) draft.resume(soFar);
        let headers: Record<string, string> = {};
        try {
          const signIn = () => endpoint.headers(sessionId, fault?.reason === "auth").catch(asOutage);
          headers = (!signal.aborted && await untilAborted(signIn(), signal)) || {};
          const bytes = encoder.encode(soFar ? goingOn(request, soFar) : request);
          await attempt({ endpoint, env, codec, headers, body: bytes, draft, listener, signal });
          if (fault?.reason === "rate_limit") listener.status?.({ type: "rate_limit", status: "allowed" });
          // What was left out stays out, now that leaving it out has helped.
          usual = Promise.resolve(line);
          hasAnswered = true;
          warnOfEffort(endpoint, request, listener);
          return await mended(draft, request);
        } catch (error) {
          if (signal.aborted) return draft.interrupted();
          draft.retract();
          if (!(error instanceof Fault)) throw error;
          fault = error;
        }

        const simpler = await conceded(line, request, fault);
        if (simpler) {
          const reason = simpler.endpoint.without?.at(-1) ?? "unwelcome_extra";
          listener.status?.({ type: "wait", state: "retry", reason, delay_ms: 0, http_status: fault.details.status });
          [line, body] = [simpler, undefined];
        } else {
          if (fault.reason === "cut") soFar = draft.resumable;
          if (fault.reason === "stale_signature") encoder.dropSignatures();
          if (fault.reason === "rate_limit" || fault.reason === "spent") listener.status?.(limitRow(fault));
          const { giveUp, Retries } = await import("./retries.ts");
          retries ??= new Retries(Math.min(patienceMs, request.patienceMs ?? Infinity));
          const retry = retries.next(fault);
          if (!retry) throw await giveUp(blamingPictures(fault, request), endpoint, headers, retries.ranOut);
          listener.status?.(retry);
          await wait(retry.delay_ms, signal);
          retries.resume();
        }
        listener.status?.({ type: "wait", state: "done" });
      }
    } finally {
      if (body) line.idleBodies.push(body);
    }
  };
}

function limitRow({ details: { waitMs } }: Fault) {
  const reset = waitMs !== undefined && { resets_at: Math.ceil((Date.now() + waitMs) / 1000) };
  return { type: "rate_limit", status: "rejected", ...reset } as const;
}

/** A picture is many bytes and few tokens, so compaction would keep what makes a request too large. */
function blamingPictures(fault: Fault, { messages }: ModelRequest): Fault {
  const hasPictures = () => messages.some(({ content }) => content.some(({ type }) => type === "image"));
  return fault.reason === "too_large" && hasPictures() ? new Fault("image", fault.message, fault.details) : fault;
}
