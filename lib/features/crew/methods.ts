// What a host may ask of the crew.
import type { Agent } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { CODES, RpcError } from "../../protocol/peer.ts";
import type { ParamsOf, ResultOf } from "../../protocol/runner.ts";
import { Crewmate } from "./crewmate.ts";
import type { Team } from "./team.ts";

export const refusal = (kind: "agent" | "spawn-switch", message: string) =>
  new RpcError(CODES.refused, message, { kind });

/** Stops a crewmate, or any other task. */
export async function stopAgent(
  { tasks }: Agent,
  { agent_id, note }: ParamsOf<"agent/stop">,
): Promise<ResultOf<"agent/stop">> {
  const task = tasks.get(agent_id) ?? [...tasks.values()].findLast(({ name }) => name === agent_id);
  if (!task) throw refusal("agent", `Cannot stop "${agent_id}": there is no such work; see work in session/facts`);
  await (task instanceof Crewmate ? task.stop(`The user stopped it${note ? `: ${note}` : ""}`) : task.stop());
  return { receipt: "applied", kind: task.kind === "agent" ? "agent" : "task", status: task.status };
}

export async function resumeAgent(
  team: Team,
  { agent_id, note }: ParamsOf<"agent/resume">,
  signal: AbortSignal,
): Promise<ResultOf<"agent/resume">> {
  try {
    const { crewmate, isQueued } = await team.resume(
      { to: agent_id, message: note || "Go on with your task." },
      signal,
    );
    return isQueued ? { queued: true, agent_id: crewmate.id } : { agent_id: crewmate.id, output_file: crewmate.file };
  } catch (error) {
    throw error instanceof MercuryError ? refusal("agent", error.message) : error;
  }
}
