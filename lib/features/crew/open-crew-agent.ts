import type { Agent } from "../../agent/agent.ts";
import type { Definition } from "../../agent/definition.ts";
import { Denials } from "../../agent/denials.ts";
import { Queue } from "../../agent/queue.ts";
import type { Journal } from "../../journal/journal.ts";
import { FORMAT, type JournalRecord } from "../../journal/records.ts";
import { Transcript, type Viewer } from "../../journal/transcript.ts";
import type { Effort } from "../../protocol/modes.ts";
import type { Model } from "../../providers/model.ts";
import { openToolEnv } from "../../tools/tool-env.ts";
import type { Tool } from "../../tools/tool.ts";
import { Toolbox } from "../../tools/toolbox.ts";
import { projectRoot } from "../../workspace/project.ts";
import { narrowGuard, offers } from "./narrow.ts";

const AS_CREWMATE = "You are a crewmate: a lead agent handed you this task, and nobody can answer your questions. "
  + "Your last message is all that the lead sees, so make it a complete report.";

/** The launch options that hold for crewmates too. */
export interface Inherited {
  toolset?: string[];
  briefAdd?: string;
}

export interface CrewAgentOptions extends Inherited {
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

/** An agent that works for `lead`, with at most its tools and permissions. It has no features yet. */
export function openCrewAgent(lead: Agent, options: CrewAgentOptions): Agent {
  const { id, definition, model, effort, cwd, journal, show, toolset, briefAdd } = options;
  const { sessionId, viewer: { partial } } = lead.transcript;
  const place = { ...lead.place, cwd };
  const transcript = new Transcript(sessionId, paidBy(lead, journal), { show, partial, echo: false });
  if (transcript.isNew) {
    transcript.record({ type: "journal", format: FORMAT, sessionId, cwd, project: projectRoot(place) });
  }
  const guard = lead.guard.within(cwd);
  narrowGuard(guard, definition);
  const isOffered = (tool: Tool) =>
    tool.name !== "AskUserQuestion" && offers(definition, tool) && (!lead.definition || offers(lead.definition, tool));
  const tools = () => agent.features.flatMap((feature) => feature.tools?.() ?? []).filter(isOffered);

  const agent: Agent = {
    ...lead,
    crewmate: { id, type: definition.name },
    definition,
    place,
    guard,
    transcript,
    attended: false,
    model,
    effort,
    brief: [definition.prompt, AS_CREWMATE, briefAdd].filter(Boolean).join("\n\n"),
    toolEnv: openToolEnv({
      ...lead.toolEnv,
      place,
      mayRead: (path) => guard.mayRead(path),
      mayQuote: (path) => guard.mayQuote(path),
    }),
    toolbox: new Toolbox(tools, { guard, only: toolset, lean: true }),
    features: [],
    queue: new Queue(transcript.history),
    denials: new Denials(),
    ask: (asking) => lead.ask({ ...asking, ask: { ...asking.ask, agent_id: id } }),
  };
  return agent;
}
