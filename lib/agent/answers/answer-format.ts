import type { Transcript } from "../../journal/transcript.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { fail, type Tool } from "../../tools/tool.ts";
import type { StructuredAnswer } from "./structured.ts";

const TOPIC = "answer-format";
const IN_WORDS = "Answer this turn in words, without StructuredOutput.";

/** A fresh demand for an answer that fits `schema`. Rejects with a `UsageError` when that is not a JSON Schema. */
export async function structuredAnswer(schema: JsonObject): Promise<StructuredAnswer> {
  const { StructuredAnswer } = await import("./structured.ts");
  return new StructuredAnswer(schema);
}

/** Offers `StructuredOutput`. The tool list never changes, so it lists the first turn's schema and tells later ones. */
export class AnswerFormat {
  #listed: Tool | undefined;
  #current: StructuredAnswer | undefined;
  #isFrozen = false;

  constructor(private readonly transcript: Transcript) {}

  /** Sets what the coming turn must answer with. */
  demand(answer: StructuredAnswer | undefined): void {
    if (!this.#isFrozen) this.#listed = answer?.tool;
    this.#current = answer;
  }

  tools(): Tool[] {
    const current = this.#current?.tool;
    if (this.#listed) return [{ ...this.#listed, run: current?.run ?? (() => fail(IN_WORDS)) }];
    return current ? [{ ...current, deferred: true }] : [];
  }

  beforeStep(): void {
    this.#isFrozen = true;
    const schema = JSON.stringify(this.#current?.tool.schema);
    if (schema) {
      const input = schema === JSON.stringify(this.#listed?.schema) ? "" : `, whose input now fits ${schema}`;
      this.transcript.tellModel(`Give your final answer by calling StructuredOutput${input}.`, TOPIC);
    } else if (this.transcript.history.context.topics.has(TOPIC)) {
      this.transcript.tellModel(IN_WORDS, TOPIC);
    }
  }
}
