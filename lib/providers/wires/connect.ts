// A model call from end to end: encode, send, read, and try again.
import { type Message, textPart } from "../../protocol/messages.ts";
import { untilAborted } from "../../protocol/waiting.ts";
import type { Env } from "../../workspace/place.ts";
import type { Endpoint, Wire } from "../endpoint.ts";
import type { Model, ModelRequest, Reply, ReplyListener } from "../model.ts";
import { attempt } from "./attempt.ts";
import type { Codec } from "./codec.ts";
import { Draft } from "./draft.ts";
import { Fault } from "./fault.ts";
import { RequestBody } from "./request-body.ts";
import { giveUp, Retries } from "./retries.ts";

const CODECS: Record<Wire, () => Promise<(endpoint: Endpoint) => Codec>> = {
  messages: async () => (await import("./messages.ts")).messages,
  responses: async () => (await import("./responses.ts")).responses,
  gemini: async () => (await import("./gemini.ts")).gemini,
  chat: async () => (await import("./chat.ts")).chat,
  ollama: async () => (await import("./ollama.ts")).ollama,
};

async function load(endpoint: Endpoint) {
  const native = (await CODECS[endpoint.wire]())(endpoint);
  const { constrain, promptedTools } = endpoint.quirks;
  if (constrain && endpoint.isSmall) {
    const { ConstrainedDraft, withConstrainedReplies } = await import("./constrained-replies.ts");
    return { codec: withConstrainedReplies(native, constrain), DraftKind: ConstrainedDraft };
  }
  const codec = promptedTools ? (await import("./prompted-tools.ts")).withPromptedTools(native) : native;
  return { codec, DraftKind: Draft };
}

/** Nearly every reply shows at a glance that it needs no mending, and then none of that is loaded. */
async function mended(draft: Draft, request: ModelRequest): Promise<Reply> {
  const reply = draft.finish();
  const isSuspect = reply.message.content.some((block) =>
    block.type === "text"
      ? /<\/?[|｜\w:]*(tool|func|invoke|think|python_tag|channel)|\[TOOL_|^\s*[{[]/i.test(block.text)
      : "malformed" in block
  );
  const result = isSuspect ? (await import("../mending/mend-reply.ts")).mendReply(reply, request) : reply;
  if (result !== reply) draft.retract();
  return result;
}

type Loaded = Awaited<ReturnType<typeof load>>;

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

/** The way to call one model. Keep one for each conversation: it remembers what it has encoded. */
export function connect(endpoint: Endpoint, env: Env, wait = pause): Model["reply"] {
  let loading: ReturnType<typeof load> | undefined;
  /** A body's bytes are sent without a copy, so calls that run side by side cannot share one. */
  const idleBodies: RequestBody[] = [];

  return async (request, listener) => {
    const wire = await (loading ??= load(endpoint));
    const body = idleBodies.pop() ?? new RequestBody(wire.codec, endpoint);
    return await call(wire, body, request, listener).finally(() => idleBodies.push(body));
  };

  async function call(
    { codec, DraftKind }: Loaded,
    body: RequestBody,
    request: ModelRequest,
    listener: ReplyListener,
  ): Promise<Reply> {
    const { signal, sessionId } = request;
    const retries = new Retries();
    let fault: Fault | undefined;
    let soFar: string | undefined;
    while (true) {
      const draft = new DraftKind(endpoint.id, listener, (id) => body.hasCall(id));
      if (soFar) draft.resume(soFar);
      const headers = !signal.aborted
        && await untilAborted(endpoint.headers(sessionId, fault?.reason === "auth"), signal);
      if (!headers) return draft.interrupted();
      try {
        const bytes = body.encode(soFar ? goingOn(request, soFar) : request);
        await attempt({ endpoint, env, codec, headers, body: bytes, draft, listener, signal });
        if (fault?.reason === "rate_limit") listener.status?.({ type: "rate_limit", status: "allowed" });
        return await mended(draft, request);
      } catch (error) {
        if (signal.aborted) return draft.interrupted();
        draft.retract();
        if (!(error instanceof Fault)) throw error;
        fault = error;
      }

      if (fault.reason === "cut") soFar = draft.resumable;
      if (fault.reason === "unwelcome_extra") body.dropExtras();
      if (fault.reason === "stale_signature") body.dropSignatures();
      if (fault.reason === "rate_limit") {
        const { waitMs } = fault.details;
        const reset = waitMs !== undefined && { resets_at: Math.ceil((Date.now() + waitMs) / 1000) };
        listener.status?.({ type: "rate_limit", status: "rejected", ...reset });
      }
      const retry = retries.next(fault);
      if (!retry) throw await giveUp(fault, endpoint, headers);
      listener.status?.(retry);
      await wait(retry.delay_ms, signal);
      listener.status?.({ type: "wait", state: "done" });
    }
  }
}
