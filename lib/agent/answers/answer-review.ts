// What stands between a model's answer and the end of its turn.
import { indented } from "../../protocol/markup.ts";
import { textOf, type ToolCall } from "../../protocol/messages.ts";
import type { Todo } from "../../protocol/rows.ts";
import type { Task } from "../../tools/task.ts";
import { headOf } from "../../tools/text.ts";
import type { ToolResult } from "../../tools/tool.ts";
import type { Agent, Objection } from "../agent.ts";
import { ending, stoppedByHook } from "../endings.ts";

/** How often hooks may send one turn's answer back. */
const HOOK_ROUNDS = 5;

export class AnswerReview {
  /** The list as this turn last wrote it. An earlier turn's is none of its business. */
  #todos: Todo[] = [];
  #failedEdit: string | undefined;
  #hasToldOfUnfinished = false;
  #hookRounds = 0;
  #checkRounds = 0;

  /** `isLast` says whether the agent's background work ends with this turn. */
  constructor(
    private readonly agent: Agent,
    private readonly signal: AbortSignal,
    private readonly isLast: () => boolean,
  ) {}

  note({ name, input }: ToolCall, { status, content, details }: ToolResult): void {
    this.#todos = details?.todos ?? this.#todos;
    const mayClear = status === "ok" && this.#failedEdit !== undefined;
    if ((status !== "error" && !mayClear) || this.agent.toolbox.find(name)?.kind !== "edit") return;
    const [reason] = textOf(content).split("\n", 1);
    const what = typeof input.file_path === "string" ? ` of ${input.file_path}` : "";
    this.#failedEdit = mayClear
      ? undefined
      : `Your last edit${what} failed, so that change was not made: ${headOf(reason!, 300)}`;
  }

  /** The user's hooks have their say on an answer in words. */
  async byHooks(text: string): Promise<Objection | undefined> {
    const heard = { text, again: this.#hookRounds > 0, signal: this.signal };
    const { block, stop, blockers = [] } = await this.agent.hooks?.beforeAnswer?.(heard) ?? {};
    if (stop !== undefined) return { ending: stoppedByHook(stop) };
    if (block === undefined) return undefined;
    if (this.#hookRounds++ < HOOK_ROUNDS) return { sendBack: `Your answer was sent back, so go on: ${block}` };
    const names = blockers.map((name) => `"${name}"`).join(" and ");
    const message =
      `The turn.answer hook ${names} still blocks after ${HOOK_ROUNDS} rounds: ${block}. Fix that, or have the hook give way when "again" is true`;
    return { ending: ending("failed", "hook", message) };
  }

  /** First what is visibly unfinished, and then the features' checks, such as `--until`. */
  async byChecks(): Promise<Objection | undefined> {
    const open = this.agent.attended || this.#hasToldOfUnfinished ? [] : this.#unfinished();
    if (open.length > 0) {
      this.#hasToldOfUnfinished = true;
      const lines = open.map((line) => `- ${indented(line)}`).join("\n");
      return {
        sendBack:
          `Your work ends with your answer, and this is unfinished:\n${lines}\nFinish it if you can. Then give your whole answer again, and say what is still not done.`,
      };
    }
    for (const feature of this.agent.features) {
      const objection = await feature.checkAnswer?.(this.#checkRounds, this.signal);
      if (!objection) continue;
      this.#checkRounds++;
      return objection;
    }
  }

  #unfinished(): string[] {
    const { features, jobs } = this.agent;
    const todos = this.#todos.filter(({ status }) => status !== "completed").map(({ content }) =>
      `Open todo: ${content}`
    );
    const doomed = ({ id, name }: Task) =>
      `${id} (${name}) is still running, and will be stopped with no report. If you need its result, use Wait.`;
    return [
      ...todos,
      ...this.#failedEdit ? [this.#failedEdit] : [],
      ...features.flatMap((feature) => feature.unfinished?.() ?? []),
      ...this.isLast() ? jobs.running.map(doomed) : [],
    ];
  }
}
