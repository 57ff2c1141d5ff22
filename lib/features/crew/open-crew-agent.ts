import type { Agent } from "../../agent/agent.ts";
import type { Definition } from "../../agent/definition.ts";
import { type AgentOptions, openAgent } from "../../agent/open-agent.ts";
import type { Journal } from "../../journal/journal.ts";
import { FORMAT, type JournalRecord } from "../../journal/records.ts";
import { Transcript, type Viewer } from "../../journal/transcript.ts";
import type { Effort } from "../../protocol/modes.ts";
import type { Model } from "../../providers/model.ts";
import { projectRoot } from "../../workspace/project.ts";

const AS_CREWMATE = "You are a crewmate: a lead agent handed you this task, and nobody can answer your questions. "
  + "Your last message is all that the lead sees, so make it a complete report.";

interface CrewAgentOptions extends Pick<AgentOptions, "launch" | "plugs" | "hooks" | "asksNobody"> {
  id: string;
  definition: Definition;
  model: Model;
  effort?: Effort;
  cwd: string;
  journal: Journal;
  show: Viewer["show"];
}

/** The lead pays for each model call as it is recorded, so that totals and the budget never lag. */
function paidBy({ transcript }: Agent, journal: Journal): Journal {
  function append(record: JournalRecord): void {
    journal.append(record);
    if (record.type !== "reply" && record.type !== "spend") return;
    const { usage, costUsd, apiMs } = record;
    const model = record.type === "reply" ? record.message.model : record.model;
    transcript.record({ type: "spend", purpose: "crewmate", model, usage, costUsd, apiMs });
  }
  return { ...journal, append };
}

/** An agent that works for `lead`, with a conversation of its own. */
export function openCrewAgent(lead: Agent, options: CrewAgentOptions): Promise<Agent> {
  const { id, definition, cwd, journal, show, launch } = options;
  const { settings, frontend, services } = lead;
  const { sessionId, viewer: { partial } } = lead.transcript;
  const place = { ...lead.place, cwd };
  const transcript = new Transcript(sessionId, paidBy(lead, journal), { show, partial, echo: false });
  if (transcript.isNew) {
    transcript.record({ type: "journal", format: FORMAT, sessionId, cwd, project: projectRoot(place) });
  }
  const brief = [definition.prompt, AS_CREWMATE, launch.briefAdd].filter(Boolean).join("\n\n");
  const crewmate = { id, type: definition.name };
  return openAgent({ ...options, place, settings, transcript, frontend, services, brief, crewmate }, lead);
}
