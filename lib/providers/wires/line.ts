// An endpoint made ready for calls, and the simpler one to turn to when its server rejects part of a request.
import type { Endpoint, Wire } from "../endpoint.ts";
import type { ModelRequest } from "../model.ts";
import type { AdaptedEndpoint, Codec } from "./codec.ts";
import { Draft } from "./draft.ts";
import type { Fault } from "./fault.ts";
import { RequestBody } from "./request-body.ts";

const CODECS: Record<Wire, () => Promise<(endpoint: Endpoint) => Codec>> = {
  messages: async () => (await import("./messages.ts")).messages,
  responses: async () => (await import("./responses.ts")).responses,
  gemini: async () => (await import("./gemini.ts")).gemini,
  chat: async () => (await import("./chat.ts")).chat,
  ollama: async () => (await import("./ollama.ts")).ollama,
  converse: async () => (await import("./converse.ts")).converse,
};

async function load(endpoint: AdaptedEndpoint) {
  const plain = (await CODECS[endpoint.wire]())(endpoint);
  const native = endpoint.adapt?.(plain) ?? plain;
  const { constrain, promptedTools } = endpoint.quirks;
  if (constrain && endpoint.isSmall) {
    const { ConstrainedDraft, withConstrainedReplies } = await import("./constrained-replies.ts");
    return { codec: withConstrainedReplies(native, constrain), DraftKind: ConstrainedDraft };
  }
  const codec = promptedTools ? (await import("./prompted-tools.ts")).withPromptedTools(native) : native;
  return { codec, DraftKind: Draft };
}

type Loaded = Awaited<ReturnType<typeof load>>;

/** An endpoint as its server takes it, and what has been encoded for it. */
export interface Line extends Loaded {
  endpoint: Endpoint;
  /** A body's bytes are sent without a copy, so calls that run side by side cannot share one. */
  idleBodies: RequestBody[];
}

export const lineTo = async (endpoint: Endpoint): Promise<Line> => ({
  ...await load(endpoint),
  endpoint,
  idleBodies: [],
});

/** The line that does without something that a rejection names, if the request has any such thing. */
export async function conceded(
  { endpoint, codec }: Line,
  request: ModelRequest,
  fault: Fault,
): Promise<Line | undefined> {
  if (!["invalid_request", "billing"].includes(fault.reason)) return undefined;
  const { concessions } = await import("./concessions.ts");
  const sent = new RequestBody(codec, endpoint).encode(request);
  for (const simpler of concessions(endpoint, fault.message)) {
    const line = await lineTo(simpler);
    const bytes = new RequestBody(line.codec, simpler).encode(request);
    if (bytes.length !== sent.length || bytes.some((byte, index) => byte !== sent[index])) return line;
  }
}
