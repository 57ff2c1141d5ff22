// Plays a turn on the scripted model. Replies are rendered beforehand and no request is parsed, because the server's
// time is counted against the program.
import { Buffer } from "node:buffer";
import { EVENT_STREAM, namedEvent } from "../../lib/testing/dialects/dialect.ts";
import { messages } from "../../lib/testing/dialects/messages.ts";
import { responses } from "../../lib/testing/dialects/responses.ts";
import { respond } from "../../lib/testing/respond.ts";
import { type Answer, calls, says, type SeenRequest } from "../../lib/testing/scripted-model.ts";
import { type Call, type Figures, SIDE_ANSWER, type Turn } from "./job.ts";
import { median } from "./report.ts";

const DIALECTS = { messages, responses };

/** Steps are timed over this many, at each end of the turn. */
const WINDOW = 50;

/** Longer than any result, and far shorter than a long conversation. */
const RESULT_BYTES = 200_000;

/** The id of a step's call, counted from 0. No id is the start of another. */
export const callId = (step: number) => `call_${step}_of_bench`;

/** Codex's code cell is a tool that takes plain text, which no step of the scripted model calls. */
function freeFormCall(id: string, { name, input }: Call): Response {
  const item = { type: "custom_tool_call", call_id: id, name, input };
  const response = { id: crypto.randomUUID(), usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 } };
  return new Response([
    namedEvent("response.created", { response }),
    namedEvent("response.output_item.added", { output_index: 0, item }),
    namedEvent("response.output_item.done", { output_index: 0, item }),
    namedEvent("response.completed", { response }),
  ].join(""));
}

function render({ wire, steps, answer }: Turn): Promise<ArrayBuffer[]> {
  const toolCalls = steps.map((step, index) => {
    const id = callId(index);
    return typeof step.input === "string" ? freeFormCall(id, step) : calls(step.name, step.input, { id });
  });
  const unasked = { path: "", body: {} };
  return Promise.all(
    [...toolCalls, says(answer)].map((reply) => respond(reply, DIALECTS[wire], unasked).arrayBuffer()),
  );
}

/** A call's id appears in the call and then in its result, where sorted keys put it after the content. */
function resultIn(body: Buffer, id: string): string | undefined {
  const inResult = body.lastIndexOf(id);
  const inCall = inResult > 0 ? body.lastIndexOf(id, inResult - 1) : -1;
  if (inCall < 0) return undefined;
  const content = body.lastIndexOf("\"content\":", inResult);
  const start = content > inCall ? content : inResult;
  return body.toString("utf8", start, start + RESULT_BYTES);
}

/** Gives the script for a turn, and afterwards what went wrong with it and how it was paced. */
export async function replay(turn: Turn) {
  const replies = await render(turn);
  const arrivals: number[] = [];
  let firstRequestBytes = 0;
  let wrongResult: string | undefined;

  function isNext(body: Buffer): boolean {
    if (arrivals.length === 0) return turn.opening.every((text) => body.includes(text));
    const index = arrivals.length - 1;
    const step = turn.steps[index];
    const result = step && resultIn(body, callId(index));
    if (!step || result === undefined) return false;
    const missing = step.returns.find((text) => !result.includes(text));
    if (missing) wrongResult ??= `result ${index + 1} lacks "${missing}": ${result.slice(0, 300)}`;
    return true;
  }

  const stepMs = (from: number) => (arrivals[from + WINDOW]! - arrivals[from]!) / WINDOW;

  const gathered = Promise.withResolvers<Answer>();
  let awaited = turn.sideBySide ?? 0;
  function aside(): Promise<Answer> {
    if (--awaited <= 0) gathered.resolve(says(SIDE_ANSWER));
    return gathered.promise;
  }

  return {
    script({ bytes }: Pick<SeenRequest, "bytes">): Answer | Promise<Answer> {
      if (!isNext(Buffer.from(bytes))) return aside();
      firstRequestBytes ||= bytes.byteLength;
      arrivals.push(performance.now());
      return new Response(replies[arrivals.length - 1], { headers: { "content-type": EVENT_STREAM.contentType } });
    },

    failure(): string | undefined {
      if (arrivals.length === replies.length) return wrongResult;
      return wrongResult ?? `only ${arrivals.length} of ${replies.length} model calls were made`;
    },

    figures(): Figures {
      const { length } = turn.steps;
      if (length === 0) return { firstRequestBytes };
      const eachMs = median(arrivals.slice(1).map((arrival, index) => arrival - arrivals[index]!));
      if (length <= WINDOW) return { firstRequestBytes, eachMs };
      return { firstRequestBytes, eachMs, earlyStepMs: stepMs(0), lateStepMs: stepMs(length - WINDOW) };
    },
  };
}
