import type { Prefix } from "../journal/records.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Model, ModelRequest, Reply, ReplyListener } from "../providers/model.ts";
import { ProviderError } from "../providers/provider-error.ts";
import { specOf } from "../tools/toolbox.ts";
import type { Agent } from "./agent.ts";
import { BRIEF, SMALL_BRIEF } from "./definition.ts";

/** Fixes the system prompt and tool list for a turn. They are recorded only when they differ from the last turn's. */
export function freezePrefix({ brief, features, toolbox, transcript, model }: Agent): void {
  const opening = model.facts.isSmall && brief.startsWith(BRIEF) ? SMALL_BRIEF + brief.slice(BRIEF.length) : brief;
  const system = [opening, ...features.map((feature) => feature.brief?.())].filter(Boolean).join("\n\n");
  const prefix: Prefix = {
    type: "prefix",
    system,
    tools: toolbox.listed.map((tool) => ({ ...specOf(tool), ...tool.shortForm })),
  };
  const last = transcript.history.context.prefix;
  if (last?.system !== system || JSON.stringify(last.tools) !== JSON.stringify(prefix.tools)) transcript.record(prefix);
}

/** The conversation as it stands, as a request. */
export function requestOf({ transcript, effort }: Agent, signal: AbortSignal): ModelRequest {
  const { prefix, messages } = transcript.history.context;
  return {
    system: prefix?.system ?? "",
    tools: prefix?.tools ?? [],
    messages,
    effort,
    sessionId: transcript.sessionId,
    signal,
  };
}

type TimedReply = Reply & { apiMs: number };

/** How long an outage is waited out while there is a backup to turn to. */
const PATIENCE_BEFORE_BACKUP_MS = 60_000;

/** A turn's model: the agent's own, and then each backup once. */
export class ModelChain {
  current: Model;
  readonly #tried: Set<string>;

  constructor(private readonly agent: Agent) {
    this.current = agent.model;
    this.#tried = new Set([agent.model.id]);
  }

  async reply(request: ModelRequest, listener: ReplyListener = {}): Promise<TimedReply> {
    const { transcript } = this.agent;
    const status: ReplyListener["status"] = (row) =>
      row.type === "wait" ? transcript.showUnsaved(row) : transcript.showUser(row);
    const start = performance.now();
    /** The first model that was left in the middle of an outage, to go back to if no backup serves. */
    let left: Model | undefined;
    while (true) {
      const patienceMs = this.#untried().length > 0 ? PATIENCE_BEFORE_BACKUP_MS : undefined;
      try {
        const reply = await this.current.reply({ ...request, patienceMs }, { status, ...listener });
        return { ...reply, apiMs: Math.round(performance.now() - start) };
      } catch (error) {
        if (!(error instanceof ProviderError && (error.outage || (left && error.kind === "billing")))) throw error;
        if (error.mayPass && patienceMs) left ??= this.current;
        if (await this.#fallBack(error)) continue;
        if (!left || (error.mayPass && !patienceMs)) throw error;
        if (left !== this.current) transcript.warn("backup", `Going back to ${left.id}: ${error.message}`);
        [this.current, left] = [left, undefined];
      }
    }
  }

  #untried(): string[] {
    const { launch, settings } = this.agent;
    const backups = new Set([launch.backupModel ?? [], settings.values.engine?.backups ?? []].flat());
    return [...backups].filter((id) => !this.#tried.has(id));
  }

  async #fallBack(error: ProviderError): Promise<boolean> {
    const warn = (text: string) => this.agent.transcript.warn("backup", text);
    for (const id of this.#untried()) {
      this.#tried.add(id);
      try {
        const backup = await this.agent.openModel(id);
        warn(`Using the backup ${backup.id} for this turn, because ${this.current.id} failed: ${error.message}`);
        this.current = backup;
        return true;
      } catch (unusable) {
        warn(`Skipping the backup ${id}: ${messageOf(unusable)}`);
      }
    }
    return false;
  }
}

/** A reply's words for the user: its final answer where the model marks one, else all its text. */
export function answerIn({ content }: Reply["message"]): string {
  const texts = content.filter((block) => block.type === "text");
  const final = texts.filter((block) => block.phase === "final_answer");
  return (final.length > 0 ? final : texts).map((block) => block.text).filter(Boolean).join("\n\n");
}
