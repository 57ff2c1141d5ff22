// `mercury models check`: a few small real calls that show whether a model can do what an agent needs of it.
import { PNG } from "pngjs";
import { MercuryError } from "../protocol/errors.ts";
import { type Message, type Part, textPart, type ToolSpec } from "../protocol/messages.ts";
import { plain } from "../protocol/plain.ts";
import { VERSION } from "../protocol/version.ts";
import type { Chosen } from "./catalogue/model-lists.ts";
import { chooseModel } from "./choose-model.ts";
import type { ProviderContext } from "./family.ts";
import type { Model, ModelRequest, Reply } from "./model.ts";
import { openChosen } from "./open-model.ts";
import { joined } from "./wires/codec.ts";

const CHECKS = ["answer", "tool call", "tool result", "reasoning sent back", "cache hit", "picture"] as const;

/** `unproven` is no fault: providers promise neither a cache hit, nor to reason about a small matter. */
type Verdict = { status: "ok" | "failed" | "unproven" | "skipped"; detail: string };
export type Finding = Verdict & { check: (typeof CHECKS)[number] };

interface Subject {
  model: string;
  provider: string;
  version: string;
}

const TIME_LIMIT_S = 180;
/** Hosted caches ignore a prompt of less than 4,096 tokens, and a line of padding is 10 tokens or more. */
const PADDING_LINES = 450;
const COLOURS = { red: [255, 0, 0], green: [0, 160, 0], blue: [0, 0, 255] };

const LOCKER: ToolSpec = {
  name: "OpenLocker",
  description: "Opens a locker, and returns the word inside it.",
  schema: { type: "object", properties: { number: { type: "integer" } }, required: ["number"] },
};

const user = (...content: Part[]): Message => ({ role: "user", content });
const anyOf = <Item>(items: Item[]) => items[Math.floor(Math.random() * items.length)]!;
const verdict = (status: Verdict["status"]) => (detail: string): Verdict => ({ status, detail });
const [ok, failed, unproven, skipped] = [verdict("ok"), verdict("failed"), verdict("unproven"), verdict("skipped")];
const wordsOf = ({ message }: Reply) => plain(joined(message.content, "text")).replace(/\s+/g, " ").trim();
const quoted = (reply: Reply) => JSON.stringify(wordsOf(reply).slice(0, 80));

function square(colour: number[]): Part {
  const picture = new PNG({ width: 96, height: 96 });
  picture.data.fill(Uint8Array.from([...colour, 255]));
  return { type: "image", media_type: "image/png", data: PNG.sync.write(picture).toString("base64") };
}

/** A reply and the reasons for which its request was sent again, or else why there is none. */
type Outcome = { reply: Reply; resent: string[]; failure?: undefined } | { failure: Verdict };
type Ask = (messages: Message[], request?: Partial<ModelRequest>) => Promise<Outcome>;

function asking(model: Model, onReply: (reply: Reply) => void): Ask {
  const usual = { system: "Be brief.", tools: [], sessionId: crypto.randomUUID(), patienceMs: 1000 };
  return async (messages, request) => {
    const resent: string[] = [];
    const signal = AbortSignal.timeout(TIME_LIMIT_S * 1000);
    try {
      const reply = await model.reply(
        { ...usual, ...request, messages, signal },
        { status: (row) => void (row.type === "wait" && row.reason && resent.push(row.reason)) },
      );
      onReply(reply);
      if (reply.stop === "refusal") return { failure: failed(`it refused: ${reply.refusal ?? quoted(reply)}`) };
      return reply.stop ? { reply, resent } : { failure: failed(`it had not finished after ${TIME_LIMIT_S} s`) };
    } catch (error) {
      if (!(error instanceof MercuryError)) throw error;
      return { failure: failed(error.message) };
    }
  };
}

async function answer(ask: Ask): Promise<Verdict> {
  const asked = await ask([user(textPart("What is the capital of France?"))]);
  if (asked.failure) return asked.failure;
  return wordsOf(asked.reply) ? ok(quoted(asked.reply)) : failed("its reply was empty; choose another model");
}

function reasoning({ message }: Reply, resent: string[], { account }: Chosen): Verdict {
  const refusal = resent.find((reason) => /signature|reasoning/.test(reason));
  if (refusal) return unproven("the server refused it, so conversations go on without it");
  const hasReasoned = message.content.some(({ type }) => type === "reasoning");
  const wasSent = message.content.some(({ opaque }) => opaque) || (hasReasoned && account.family.server === "ollama");
  if (wasSent) return ok("accepted");
  return unproven(hasReasoned ? "it came in no form that can be sent back" : "the model showed none");
}

/** One conversation of two requests gives four of the findings. */
async function* conversation(ask: Ask, model: Model, chosen: Chosen): AsyncGenerator<Verdict> {
  // A server of one's own caches a prompt of any length, and reads a long one slowly.
  const length = chosen.account.family.server || model.facts.contextWindow < 16_000 ? 0 : PADDING_LINES;
  const padding = Array.from({ length }, (_, index) => `\nLocker ${index + 1} is closed, like all the others.`);
  const request = { system: `You look after lockers, and open them with a tool.${padding.join("")}`, tools: [LOCKER] };
  const question = user(textPart("Open the locker whose number is 17 times 23, and tell me the word inside."));
  const first = await ask([question], request);
  if (first.failure) return yield first.failure;

  const calls = first.reply.message.content.filter((block) => block.type === "tool_call");
  const isCalled = calls.some(({ name, malformed }) => name === LOCKER.name && !malformed);
  yield isCalled
    ? ok(`${LOCKER.name} ${plain(JSON.stringify(calls[0]!.input)).slice(0, 80)}`)
    : failed(`it made no usable call, and said ${quoted(first.reply)}; choose a model that was trained to use tools`);

  const word = anyOf(["walnut", "lantern", "compass", "harbour"]);
  const results = calls.map(({ id, name }): Message => (
    { role: "tool", callId: id, tool: name, content: [textPart(`The word inside is "${word}".`)], isError: false }
  ));
  const rest = results.length > 0 ? results : [user(textPart("Thank you."))];
  const second = await ask([question, first.reply.message, ...rest], request);
  if (second.failure) return yield second.failure;
  if (!isCalled) yield skipped("there was no call to answer");
  else if (wordsOf(second.reply).toLowerCase().includes(word)) yield ok(quoted(second.reply));
  else yield failed(`it was given "${word}", and said ${quoted(second.reply)}; choose a stronger model`);

  yield reasoning(first.reply, second.resent, chosen);
  const { cached_input_tokens: cached, input_tokens: all } = second.reply.usage;
  yield cached > 0 ? ok(`${cached} of ${all} tokens`) : unproven(`none of ${all} tokens was reported as cached`);
}

async function picture(ask: Ask, { id, facts }: Model): Promise<Verdict> {
  if (!facts.images) return skipped(`it is not known to see; if it does, set models.${id}.images`);
  const [name, colour] = anyOf(Object.entries(COLOURS));
  const asked = await ask([user(square(colour), textPart("What colour is this square? Answer in one word."))]);
  const remedy = `If it cannot see, set models.${id}.images to false`;
  if (asked.failure) return failed(`${asked.failure.detail}. ${remedy}`);
  if (wordsOf(asked.reply).toLowerCase().includes(name)) return ok(quoted(asked.reply));
  return failed(`it was shown ${name}, and said ${quoted(asked.reply)}. ${remedy}`);
}

/** Checks a model, or the default one. Nothing in the report holds a key. */
export async function checkModel(
  id: string | undefined,
  context: ProviderContext,
  { onOpen, onFinding }: { onOpen?(subject: Subject): void; onFinding?(finding: Finding): void },
) {
  const chosen = await chooseModel(id, context);
  const model = await openChosen(chosen, context);
  const subject = { model: model.id, provider: chosen.account.family.label, version: VERSION };
  onOpen?.(subject);

  let costUsd: number | undefined;
  const ask = asking(model, (reply) => {
    if (reply.costUsd !== undefined) costUsd = (costUsd ?? 0) + reply.costUsd;
  });
  const checks: Finding[] = [];
  function note(found: Verdict): void {
    const finding = { check: CHECKS[checks.length]!, ...found };
    checks.push(finding);
    onFinding?.(finding);
  }

  note(await answer(ask));
  const answers = checks[0]!.status === "ok";
  if (answers) {
    for await (const found of conversation(ask, model, chosen)) note(found);
  }
  const blocked = skipped("an earlier request failed");
  while (CHECKS[checks.length] !== "picture") note(blocked);
  note(answers ? await picture(ask, model) : blocked);
  return { ...subject, passed: checks.every(({ status }) => status !== "failed"), checks, costUsd };
}

export const headingOf = ({ model, provider, version }: Subject) => `${model} on ${provider}, from Mercury ${version}`;

export const lineOf = ({ check, status, detail }: Finding) => `${status.padEnd(9)} ${check.padEnd(20)} ${detail}`;
