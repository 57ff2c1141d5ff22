import { MercuryError, messageOf } from "../protocol/errors.ts";
import type { BodyOf } from "../protocol/rows.ts";
import { VERSION } from "../protocol/version.ts";
import type { Agent, Ending } from "./agent.ts";
import { Denials } from "./denials.ts";
import { ending } from "./endings.ts";
import { commandsOf } from "./inputs/commands.ts";
import { tellShellFolder } from "./shell-folder.ts";
import { Turn, type TurnOptions } from "./turn.ts";

export type Outcome = BodyOf<"outcome">;

const CRASHED = "Mercury was interrupted before this call's result was saved. It may have run in part or in full: "
  + "check before you repeat it.";

function failure(error: unknown): Ending {
  if (error instanceof MercuryError) return ending("failed", error.kind, error.message);
  return ending("failed", "internal", messageOf(error), error instanceof Error ? error.stack?.split("\n") : undefined);
}

/** Gives a result to each call that a crash left without one. Such a call is never run again. */
function answerOpenCalls({ transcript }: Agent): void {
  for (const { id, name } of [...transcript.history.context.openCalls]) {
    transcript.record({
      type: "result",
      callId: id,
      tool: name,
      status: "aborted",
      content: [{ type: "text", text: CRASHED }],
    });
  }
}

/** Otherwise the model would wait for reports from the work that a crash took with it. */
function endLostTasks({ transcript, tasks }: Agent): void {
  const lost = [...transcript.history.openTasks.values()].filter(({ task_id }) => !tasks.has(task_id));
  if (lost.length === 0) return;
  for (const { task_id, call_id, task_type, description } of lost) {
    const summary = "Mercury was interrupted while it ran";
    transcript.showUser({
      type: "task",
      state: "ended",
      status: "stopped",
      task_id,
      call_id,
      task_type,
      description,
      summary,
    });
  }
  const names = lost.map(({ task_id, description }) => `${task_id} (${description})`).join(", ");
  const spared = lost.some(({ task_type }) => task_type === "service")
    ? " Only a service with the lifecycle project may still be up."
    : "";
  transcript.tellModel(
    `Mercury was interrupted, so this background work is gone and sends no report: ${names}.${spared} Start again what you still need.`,
  );
}

interface TurnPlan extends TurnOptions {
  turnId?: string;
  /** The inputs that start it. */
  inputIds?: string[];
  /** Takes those inputs in, and runs the loop if they leave the model anything to read. */
  work(turn: Turn): Promise<Ending>;
}

/** Runs a turn of any agent, from its `turn` row to its `outcome` row. That is shown whatever fails, even the journal. */
export function driveTurn(agent: Agent, plan: TurnPlan): Promise<Outcome> {
  return agent.turnGate.during(() => betweenRows(agent, plan));
}

async function betweenRows(agent: Agent, plan: TurnPlan): Promise<Outcome> {
  const { transcript } = agent;
  const { history } = transcript;
  const { turnId = crypto.randomUUID(), inputIds = [], signal, maxSteps = agent.definition?.maxTurns } = plan;
  const turn = new Turn(agent, { ...plan, maxSteps });
  agent.answerFormat.demand(plan.structured);
  const start = performance.now();
  const outcomeOf = (ended: Ending): Outcome => ({
    type: "outcome",
    schema: 1,
    turn_id: turnId,
    ...ended,
    steps: turn.steps,
    wall_ms: Math.round(performance.now() - start),
    api_ms: history.turnTotals.apiMs,
    cost_usd: history.totals.costUsd,
    usage: history.turnTotals.usage,
    models: history.totals.models,
    denials: turn.denials.list,
    notices: transcript.notices.length > 0 ? transcript.notices.splice(0) : undefined,
  });

  let outcome: Outcome;
  try {
    announce(agent);
    answerOpenCalls(agent);
    endLostTasks(agent);
    tellShellFolder(agent);
    transcript.turn = history.turn + 1;
    transcript.showUser({
      type: "turn",
      state: "started",
      turn_id: turnId,
      message_ids: inputIds,
      model: agent.model.id,
    });
    outcome = outcomeOf(await plan.work(turn));
  } catch (error) {
    outcome = outcomeOf(signal.aborted ? signal.reason : failure(error));
  }
  const keeper = agent.features.find((feature) => feature.changesSince);
  // A turn's work stands although it cannot be listed.
  if (keeper && inputIds[0]) outcome.changes = await keeper.changesSince!(inputIds[0]).catch(() => undefined);
  agent.denials = new Denials();
  try {
    transcript.record({ type: "row", row: outcome }, { flush: true });
  } catch (error) {
    outcome = { ...outcome, ...failure(error) };
    transcript.showUnsaved(outcome);
  }
  transcript.turn = undefined;
  return outcome;
}

/** Shows the row that opens a session's stream, if it has not been shown. A crewmate has none. */
export const announce = (agent: Agent): void => agent.transcript.announce(() => sessionRow(agent));

function sessionRow(agent: Agent): BodyOf<"session"> {
  const { transcript, place, model, effort, guard, toolbox, features } = agent;
  const row: BodyOf<"session"> = {
    type: "session",
    schema: 1,
    version: VERSION,
    resume_of: transcript.isNew ? undefined : transcript.history.forkOf ?? transcript.sessionId,
    cwd: place.cwd,
    model: model.id,
    mode: guard.mode,
    effort,
    title: transcript.history.choices.title,
    context_window: agent.model.facts.contextWindow,
    tools: toolbox.all.map((tool) => tool.name),
    tools_withheld: toolbox.withheld.length > 0 ? toolbox.withheld : undefined,
    mcp_servers: [],
    commands: commandsOf(agent).map((command) => command.name),
    agents: [],
    skills: [],
    extensions: [],
  };
  return Object.assign(row, ...features.map((feature) => feature.describe?.()));
}
