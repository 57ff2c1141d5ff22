import * as v from "valibot";
import type { Agent, CommandResult } from "../../agent/agent.ts";
import { answerIn } from "../../agent/call-model.ts";
import { mentionedFiles } from "../../agent/inputs/mentions.ts";
import { changesNothing } from "../../permissions/decide.ts";
import type { Effect } from "../../permissions/effects.ts";
import type { Answer } from "../../protocol/asks.ts";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { MODES } from "../../protocol/modes.ts";
import type { BodyOf } from "../../protocol/rows.ts";
import type { ReadyCall } from "../../tools/call.ts";
import { fail, type ToolResult } from "../../tools/tool.ts";
import { traitsOf } from "../tool-traits.ts";

const PLANNING = `The user wants a plan before anything changes. Until they approve one, every call that could change \
something is refused, so read, search and run only commands that look. Study the code that the task touches first. If \
a choice is the user's alone and would change the plan, ask it.

Then give the whole plan as your final answer, in Markdown, and write it to no file: the goal in a sentence; numbered \
steps that name the files and functions to change; how the result will be checked; and any risk or assumption. Keep it \
as short as the task allows. When the user sends a plan back, answer with the whole of the new one.`;

const OVER = "Planning is over, and your calls may change things again.";

const REFUSAL = "Nothing may change until the user approves the plan. Put this step in the plan, or in your report.";

/** These change nothing by themselves. A crewmate's own calls are held to the same limit. */
const ALSO_ALLOWED = ["AskUserQuestion", "Crewmate"];

const approval = v.object({ plan: v.string(), mode: v.optional(v.picklist(MODES)) });

/**
 * Planning limits the guard and changes no mode, prompt or tool, so it works in every mode and keeps the cache. The
 * plan is the turn's answer, which any model can give, and its review is an ask that follows the turn.
 */
export class Planner {
  isOn = false;
  #review: AbortController | undefined;

  constructor(private readonly agent: Agent, private readonly topic: string) {
    agent.guard.addLimit((tool, effects) => this.isOn && !this.#allows(tool, effects) ? REFUSAL : undefined);
  }

  /** A chat that was left while planning goes on planning. */
  resume(): void {
    if (!this.agent.attended || this.agent.transcript.history.context.topics.get(this.topic) !== PLANNING) return;
    this.isOn = true;
    this.#offer();
  }

  async command(task: string, signal: AbortSignal): Promise<CommandResult> {
    if (task === "off") {
      this.isOn = false;
      this.beforeStep();
      return { output: "Planning is off." };
    }
    if (!task && !this.agent.attended) throw new MercuryError("Cannot plan: no task was given; use /plan <task>");
    const wasOn = this.isOn;
    this.isOn = true;
    if (task) {
      const files = this.agent.attended ? (await mentionedFiles([textPart(task)], this.agent, signal)).parts : [];
      return { prompt: [...files, textPart(task)] };
    }
    this.beforeStep();
    if (wasOn) this.#offer();
    return { output: "Planning: nothing changes until you approve a plan. Say what to plan, or /plan off." };
  }

  beforeStep(): void {
    const { transcript } = this.agent;
    this.withdrawReview();
    if (this.isOn || transcript.history.context.topics.has(this.topic)) {
      transcript.tellModel(this.isOn ? PLANNING : OVER, this.topic);
    }
  }

  /** Where nobody can approve it, the plan is the end. */
  afterTurn({ status, steps }: BodyOf<"outcome">): void {
    if (!this.agent.attended) this.isOn = false;
    else if (this.isOn && status === "completed" && steps > 0) this.#offer();
  }

  /** A crewmate's worktree is a new folder and branch, which its call does not declare. */
  refusalOf({ tool, input }: ReadyCall): ToolResult | undefined {
    if (!this.isOn || tool.name !== "Crewmate" || !input.isolation) return undefined;
    return fail("A crewmate gets no worktree until the plan is approved. Leave out isolation.");
  }

  withdrawReview(): void {
    this.#review?.abort();
  }

  #allows(name: string, effects: readonly Effect[]): boolean {
    const tool = this.agent.toolbox.find(name) ?? traitsOf(name);
    const isSuited = tool.suitsReadOnly || tool.harmless || ALSO_ALLOWED.includes(name);
    return Boolean(isSuited) && effects.every((effect) => effect.kind === "question" || changesNothing(effect));
  }

  async #offer(): Promise<void> {
    const { agent } = this;
    const last = agent.transcript.history.context.messages.findLast(({ role }) => role === "assistant");
    const isAnswer = last?.role === "assistant" && !last.content.some(({ type }) => type === "tool_call");
    const plan = isAnswer && answerIn(last).trim();
    if (!plan) return;
    this.withdrawReview();
    const { signal } = this.#review = new AbortController();
    const reason = "Build this plan?";
    const input = { plan, modes: agent.guard.availableModes };
    try {
      const answer = await agent.ask({
        ask: { kind: "tool", tool_use_id: crypto.randomUUID(), tool_name: "PlanReview", input, reason },
        signal,
        rejudge: () => ({ decision: "ask", by: "mode", reason }),
      });
      if (answer) this.#carryOut(plan, answer);
    } catch (error) {
      agent.transcript.showUnsaved({ type: "notice", level: "error", text: messageOf(error) });
    }
  }

  #carryOut(offered: string, answer: Answer): void {
    if (answer.outcome === "deny") return void (answer.message && this.#say(answer.message));
    const { plan, mode } = v.parse(approval, answer.input ?? { plan: offered });
    if (mode) this.agent.guard.setMode(mode);
    this.agent.followMode();
    this.isOn = false;
    this.#say(plan === offered ? "Build the plan." : `Build the plan, as I have edited it:\n\n${plan}`);
  }

  #say(text: string): void {
    this.agent.queue.add({ id: crypto.randomUUID(), kind: "prompt", priority: "next", content: [textPart(text)] });
  }
}
