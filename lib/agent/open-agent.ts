// The one place where an agent is built, whether it is a session's own, a crewmate or a hook's checker.
import { relative } from "node:path";
import { Transcript } from "../journal/transcript.ts";
import type { Guard } from "../permissions/guard.ts";
import type { Effort, Mode } from "../protocol/modes.ts";
import type { Model } from "../providers/model.ts";
import { openModel } from "../providers/open-model.ts";
import { Toolbox } from "../tools/toolbox.ts";
import type { Agent, Feature, Plug, Services } from "./agent.ts";
import { AnswerFormat } from "./answers/answer-format.ts";
import { askClock, Asks } from "./asks.ts";
import { outputRoom, windowOf } from "./context-size.ts";
import { type Definition, offers } from "./definition.ts";
import { Denials } from "./denials.ts";
import type { Check, HookHost, Hooks } from "./hooks.ts";
import { Queue } from "./inputs/queue.ts";
import { openTools } from "./open-tools.ts";
import { consult } from "./side-call.ts";
import { TaskList } from "./task-list.ts";
import { TurnGate } from "./turn-gate.ts";

export interface AgentOptions extends Pick<Agent, "place" | "settings" | "transcript" | "launch" | "frontend"> {
  /** A function is called once the rules and mode have passed, so that a wrong flag is reported ahead of a missing key. */
  model: Model | (() => Promise<Model>);
  effort?: Effort;
  brief: string;
  definition?: Definition;
  crewmate?: Agent["crewmate"];
  /** The mode that a resumed session was in. */
  savedMode?: Mode;
  plugs: Plug[];
  services: Services;
  hooks?(host: HookHost): Hooks | undefined | Promise<Hooks | undefined>;
  /** Leaves each of its asks unanswered, although its session has somebody to ask. */
  asksNobody?: boolean;
}

/** Under a `parent`, it has at most that one's tools and permissions, and shares its tasks, asks and budget. */
export async function openAgent(options: AgentOptions, parent?: Agent): Promise<Agent> {
  const { place, settings, transcript, launch, frontend, definition, crewmate, services } = options;
  const attended = !parent && frontend.attended;
  const queue = new Queue(transcript.history);
  const tasks = parent?.tasks ?? new Map();
  const basis = { place, settings, transcript, attended, crewmate, queue };
  const { guard, toolEnv, hooks } = await openTools({
    ...basis,
    launch,
    readOnly: definition?.readOnly,
    savedMode: options.savedMode,
    outputRoom: () => outputRoom(windowOf(agent.model)),
    openFiles: frontend.openFiles,
    openHooks: (guard, toolEnv) =>
      options.hooks?.({
        ...basis,
        guard,
        toolEnv,
        isHosted: frontend.host !== undefined,
        consult: (question) => consult(agent, question),
        runChecker: (check) => runChecker(agent, check),
      }),
  }, parent);
  const asks = parent ? parent.asks : openAsks(options, guard);
  const { startInBackground } = services;
  const features: Feature[] = [];
  const tools = () => features.flatMap((feature) => feature.tools?.() ?? []).filter(agent.offers);
  const mayLackSearch = parent !== undefined || launch.lean || launch.toolset !== undefined;

  const agent: Agent = {
    ...basis,
    launch,
    frontend,
    definition,
    brief: options.brief,
    model: typeof options.model === "function" ? await options.model() : options.model,
    effort: options.effort,
    guard,
    toolEnv,
    hooks,
    features,
    services,
    asks,
    tasks,
    jobs: new TaskList({ ...basis, toolEnv, tasks }),
    toolbox: new Toolbox(tools, {
      guard,
      only: launch.toolset,
      lean: mayLackSearch,
      shellPath: () => relative(place.cwd, toolEnv.shellFolder),
      isSmall: () => agent.model.facts.isSmall,
    }),
    answerFormat: new AnswerFormat(transcript),
    turnGate: new TurnGate(),
    denials: new Denials(),
    startInBackground: startInBackground && ((...job) => startInBackground(agent, ...job)),
    openModel: parent?.openModel ?? ((id) => openModel(id, options, launch.budgetUsd)),
    offers: (tool) =>
      (!definition || offers(definition, tool)) && (!parent || (!tool.needsUser && parent.offers(tool))),
    overBudget: parent?.overBudget ?? budgetWatch(transcript, launch.budgetUsd),
    followMode: parent?.followMode ?? (() => followMode(agent)),

    async ask(asking) {
      if (options.asksNobody) return undefined;
      return await asks?.ask(crewmate ? { ...asking, ask: { ...asking.ask, agent_id: crewmate.id } } : asking);
    },

    async tellNews() {
      settings.refresh();
      for (const feature of features) await feature.beforeStep?.();
      hooks?.beforeStep();
    },

    async close() {
      await Promise.allSettled([toolEnv, agent.jobs, hooks, ...features].map(async (part) => await part?.close?.()));
    },
  };
  const plugged = await Promise.all(options.plugs.map(async (plug) => await plug(agent)));
  features.push(...plugged.filter((feature) => feature !== undefined), agent.answerFormat, modeWatch(agent));
  return agent;
}

async function runChecker(agent: Agent, check: Check): Promise<string> {
  if (!agent.services.runChecker) throw new Error("no crewmate can be started here");
  return await agent.services.runChecker(agent, check);
}

function openAsks({ place, frontend: { host, attended } }: AgentOptions, guard: Guard): Asks | undefined {
  return host && new Asks(host.put, askClock(place.env, { attended, holdsAsks: host.holdsAsks }), guard);
}

function followMode({ guard: { mode }, transcript, asks }: Agent): void {
  if (mode !== transcript.history.choices.mode) {
    transcript.record({ type: "choices", mode });
    transcript.showUser({ type: "mode", mode });
  }
  asks?.review();
}

/** An ask's answer, a tool or a saved setting can each change the mode, so it is checked before each step and call. */
function modeWatch({ followMode }: Agent): Feature {
  return {
    beforeStep: followMode,
    aroundCall(_call, run) {
      followMode();
      return run();
    },
  };
}

/** Gives the function that says why a launch may spend no more, once that is so. Earlier launches do not count. */
function budgetWatch(transcript: Transcript, budgetUsd = Infinity): () => string | undefined {
  const { costUsd: costBefore = 0, models: modelsBefore } = transcript.history.totals;
  return () => {
    const { costUsd = 0, models } = transcript.history.totals;
    const unpriced = Object.keys(models).find((id) =>
      models[id]?.cost_usd === undefined && models[id] !== modelsBefore[id]
    );
    if (unpriced && budgetUsd < Infinity) {
      return `--budget cannot count ${unpriced}, which has no price; set models.<id>.prices`;
    }
    const spent = costUsd - costBefore;
    if (spent >= budgetUsd) {
      return `The run has spent $${spent.toFixed(4)} of its $${budgetUsd}; raise --budget to go on`;
    }
  };
}
