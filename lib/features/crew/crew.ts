// The crew as a feature. Only the definitions are read at launch: the rest loads with the first crewmate.
import type { Agent, Command, Feature, Services } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import type { SpawnSwitch } from "../../protocol/methods/crew.ts";
import type { Handlers } from "../../protocol/runner.ts";
import { ok } from "../../tools/tool.ts";
import { loadRoster, type Roster } from "./roster.ts";
import type { Team } from "./team.ts";
import { crewmateTool, resumeCrewmateTool, sendMessageTool, useOf } from "./tools.ts";

const DESCRIPTION_LENGTH = 400;

interface Crew {
  agent: Agent;
  roster: Roster;
  /** Whether the model may start crewmates. */
  crewSwitch: SpawnSwitch;
  team(): Promise<Team>;
}

export async function crew(agent: Agent): Promise<Feature> {
  const { frontend } = agent;
  const roster = await loadRoster(agent.place, agent.settings, agent.launch);
  for (const { where, problem } of roster.invalid) frontend.warn(`Skipped the agent definition "${where}": ${problem}`);
  const enabled = agent.settings.values.crew?.enabled;
  const crewSwitch: SpawnSwitch = { on: enabled ?? true, source: enabled === undefined ? "default" : "boot-menu" };
  let loaded: Team | undefined;
  async function team(): Promise<Team> {
    const { Team } = await import("./team.ts");
    return loaded ??= new Team(agent, roster);
  }

  const parts = { agent, roster, crewSwitch, team };
  const commands = commandsOf(parts);
  const messaging = (from?: string) =>
    sendMessageTool(async ({ to, message }) => (await team()).send(to, message, from));
  const send = messaging();
  const launch = crewmateTool(
    roster,
    async (input, { callId, signal }) => (await team()).launch(input, callId, signal),
  );
  const resume = resumeCrewmateTool(async (input, { signal }) => {
    const { isQueued } = await (await team()).resume(input, signal);
    const state = isQueued ? "is still running, and will read this" : "is working again";
    return ok(`${input.to} ${state}. A report follows when it ends.`);
  });

  return {
    // Crewmates that were running when the switch went off can still be reached.
    tools: () => (crewSwitch.on ? [launch, send, resume] : [send]),
    commands: () => commands,
    methods: methodsOf(parts),
    describe: () => ({ agents: [...roster.active.keys()] }),
    facts: () => ({ spawn_switches: { subagents: crewSwitch, workflows: { on: false, source: "default" } } }),
    beforeStep: () => tellOfTypes(parts),
    forCrewmate(crewmate) {
      const tools = [messaging(crewmate.crewmate?.id)];
      return { tools: () => tools };
    },
    close: () => loaded?.close(),
  };
}

/** What a hook of the kind `crewmate` calls. */
export const runChecker: Services["runChecker"] = async (agent, check) =>
  (await import("./checker.ts")).runChecker(agent, check);

/** The switch changes the tool list, so it never moves while a turn runs. `applied` hears of a change that waited. */
function setSwitch({ agent, crewSwitch }: Crew, on: boolean, applied?: () => void): "now" | "turn_end" {
  return agent.turnGate.betweenTurns((at) => {
    crewSwitch.on = on;
    crewSwitch.source = "in-session";
    if (at === "turn_end") applied?.();
  });
}

const shortened = (text: string) => text.replace(/\s+/g, " ").slice(0, DESCRIPTION_LENGTH).toWellFormed();

/** The user's own types come as news, so that the tool list is the same in every project. */
function tellOfTypes({ agent: { toolbox, guard, transcript }, roster }: Crew): void {
  const added = [...roster.active.values()].filter(({ source }) => source !== "built-in");
  if (added.length === 0 || !toolbox.find("Crewmate")) return;
  const lines = added
    .filter(({ name }) => guard.judge("Crewmate", [useOf(name)]).decision !== "deny")
    .map(({ name, description }) => `- ${name}: ${shortened(description)}`);
  if (lines.length > 0) transcript.tellModel(["More values of crewmate_type:", ...lines].join("\n"), "crewmate-types");
}

function commandsOf(crew: Crew): Command[] {
  const { roster, crewSwitch, team } = crew;
  return [{
    name: "agents",
    summary: "list the agent definitions",
    run: async () => ({ output: (await import("./describe-roster.ts")).describeRoster(roster) }),
  }, {
    name: "crewmates",
    summary: "list this session's crewmates; on or off gives or takes the tool",
    async run(choice) {
      if (!choice) {
        return {
          output: [`Crewmates are ${crewSwitch.on ? "on" : "off"}.`, ...(await team()).describe()].join("\n"),
        };
      }
      if (choice !== "on" && choice !== "off") {
        throw new MercuryError(`Cannot use /crewmates ${choice}: give on, off or nothing`);
      }
      setSwitch(crew, choice === "on");
      return { output: `Crewmates are ${choice} for this session.` };
    },
  }];
}

function methodsOf(crew: Crew): Handlers {
  const { agent, agent: { frontend }, crewSwitch, team } = crew;
  const served = () => import("./methods.ts");
  const refuse = async (why: string): Promise<never> => {
    throw (await served()).refusal("spawn-switch", why);
  };
  return {
    "session/set_spawn_switch"(choice, { id }) {
      if (choice.switch === "workflows") {
        return refuse("Cannot switch \"workflows\": Mercury has none; use \"subagents\"");
      }
      const applied = () =>
        frontend.notify?.("session/applied", { request_id: id, verb: "set_spawn_switch", ...choice });
      return { ...choice, at: setSwitch(crew, choice.on, applied) };
    },
    "agent/stop": async (params) => (await served()).stopAgent(agent, params),
    async "agent/resume"(params, { signal }) {
      if (!crewSwitch.on) return refuse("Cannot resume a crewmate while they are off; switch \"subagents\" on");
      return (await served()).resumeAgent(await team(), params, signal);
    },
  };
}
