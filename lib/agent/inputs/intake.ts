import { textOf } from "../../protocol/messages.ts";
import type { Agent, Ending } from "../agent.ts";
import { announce } from "../drive-turn.ts";
import { ending, stoppedByHook } from "../endings.ts";
import type { Turn } from "../turn.ts";
import { invocationIn, runCommand } from "./commands.ts";
import { recordInput, typedPart } from "./inputs.ts";
import type { Queued } from "./queue.ts";

/** How one turn takes its inputs into the conversation: the one that starts it, and those that join it on the way. */
export class Intake {
  constructor(private readonly agent: Agent, private readonly turnId: string, private readonly signal: AbortSignal) {}

  /** Takes the input that starts the turn. The model is called only if that leaves it something to read. */
  async answer(input: Queued, turn: Turn): Promise<Ending> {
    const { agent, signal } = this;
    const { id, kind, content } = input;
    if (kind === "shell") {
      return await (await import("./shell-input.ts")).runShellInput(agent, input, turn.denials, signal);
    }
    const invocation = kind === "prompt" ? invocationIn(content, agent) : undefined;
    const { output, prompt } = invocation ? await runCommand(invocation, agent, signal) : { prompt: content };
    if (prompt) {
      await agent.tellNews();
      const refused = await this.#refusalOf(input).catch((error) => {
        // The words are kept, but a hook that was cut short has not let them through to the model.
        agent.transcript.record({ type: "input", id, kind, content, sent: [] });
        throw error;
      });
      if (refused) return refused;
      recordOutsideReports(agent);
    }
    if (invocation) agent.transcript.record({ type: "input", id, kind, content, sent: prompt ?? [] });
    else await this.#record(input);
    if (output) agent.transcript.showUser({ type: "command_output", command: `/${invocation?.name}`, text: output });
    return prompt ? await turn.run() : { status: "completed", answer: output ?? "" };
  }

  /**
   * Takes the waiting inputs that can join the turn, and says whether any did.
   * A shell line, a slash command and a prompt with a schema of its own each need a whole turn, so they wait.
   */
  async steer(): Promise<boolean> {
    const { agent } = this;
    const joining = agent.queue.take(({ priority, kind, structured, content }) =>
      priority === "now" && (kind === "report" || (kind === "prompt" && !structured && !invocationIn(content, agent)))
    );
    if (joining.length > 0) recordOutsideReports(agent);
    let hasJoined = false;
    try {
      for (const input of [...joining]) {
        const refused = await this.#refusalOf(input);
        if (refused) {
          const text = refused.error?.message ?? refused.answer ?? "";
          agent.transcript.showUser({
            type: "notice",
            level: "warning",
            code: "input_refused",
            text,
            input_id: input.id,
          });
        } else await this.#record(input);
        hasJoined ||= !refused;
        joining.shift();
      }
    } finally {
      // What an interrupt kept from joining this turn starts the next.
      agent.queue.putBack(joining);
    }
    return hasJoined;
  }

  /** What a person at a screen mentions as `@path` goes along with their prompt. */
  async #record(input: Queued): Promise<void> {
    const { agent, signal } = this;
    const { id, kind, content } = input;
    const isForSmall = kind === "prompt" && agent.model.facts.isSmall;
    const named = isForSmall ? (await import("./named-files.ts")).namedFiles(typedPart(input), agent) : [];
    const mayMention = named.length > 0 || (agent.attended && kind === "prompt" && textOf(content).includes("@"));
    const files = mayMention && await (await import("./mentions.ts")).mentionedFiles(content, agent, signal, named);
    if (!files || files.names.length === 0) return recordInput(agent.transcript, input);
    agent.transcript.record({
      type: "input",
      id,
      kind,
      content,
      attached: files.names,
      sent: [...files.parts, ...content],
    });
  }

  /** Gives the ending when a hook keeps a prompt from the model. The features hear of any other. */
  async #refusalOf(input: Queued): Promise<Ending | undefined> {
    if (input.kind !== "prompt") return undefined;
    const { agent, turnId, signal } = this;
    const prompt = { turnId, text: textOf(input.content), typed: typedPart(input), signal };
    const { block, stop } = await agent.hooks?.beforePrompt?.(prompt) ?? {};
    if (stop !== undefined) return stoppedByHook(stop);
    if (block !== undefined) return ending("failed", "hook", `A hook refused the prompt: ${block}`);
    for (const feature of agent.features) await feature.beforePrompt?.(prompt);
  }
}

/** Reports that no turn took are kept for the model to read when the session is resumed. */
export function keepReports(agent: Agent): void {
  recordOutsideReports(agent);
  for (const report of agent.queue.take(({ kind }) => kind === "report")) recordInput(agent.transcript, report);
}

function recordOutsideReports(agent: Agent): void {
  for (const report of agent.queue.take(({ kind }) => kind === "outside-report")) {
    announce(agent);
    recordInput(agent.transcript, report);
  }
}
