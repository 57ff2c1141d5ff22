// The one place where a session's parts are put together, whichever door it is for.
import type { Agent } from "../agent/agent.ts";
import { structuredAnswer } from "../agent/answer-format.ts";
import { askClock } from "../agent/ask-clock.ts";
import { Asks } from "../agent/asks.ts";
import { BRIEF } from "../agent/brief.ts";
import type { Definition } from "../agent/definition.ts";
import { Denials } from "../agent/denials.ts";
import type { Frontend } from "../agent/frontend.ts";
import { Queue } from "../agent/queue.ts";
import { Session } from "../agent/session.ts";
import { narrowGuard, offers } from "../features/crew/narrow.ts";
import { definitionNamed, loadRoster } from "../features/crew/roster.ts";
import type { History } from "../journal/history.ts";
import type { Transcript } from "../journal/transcript.ts";
import { openGuard } from "../permissions/guard.ts";
import { UsageError } from "../protocol/errors.ts";
import { type Effort, EFFORTS, type Mode } from "../protocol/modes.ts";
import { openModel } from "../providers/open-model.ts";
import { providerContext } from "../providers/provider-context.ts";
import { openSettings, type Settings } from "../settings/settings.ts";
import { openToolEnv } from "../tools/tool-env.ts";
import { Toolbox } from "../tools/toolbox.ts";
import type { Place } from "../workspace/place.ts";
import { toolEnvOptionsFor } from "./desk-options.ts";
import { featuresFor } from "./features.ts";
import type { LaunchOptions } from "./launch-options.ts";
import { chooseSession, openTranscript } from "./open-transcript.ts";

interface Launch {
  place: Place;
  options: LaunchOptions;
  frontend: Frontend;
  settings: Settings;
  transcript: Transcript;
}

/** Opens a session. A launch that is refused, for a wrong flag or a model that cannot be had, saves nothing. */
export async function assemble(given: Place, options: LaunchOptions, frontend: Frontend): Promise<Session> {
  const { warn } = frontend;
  for (const [flag, isGiven] of Object.entries({ "--advise": options.advise, "--mcp": options.mcp?.length })) {
    if (options.lean && isGiven) warn(`${flag} has no effect in a lean session; leave out --lean`);
  }
  if (options.schema) await structuredAnswer(options.schema);
  const settings = openSettings(given, { config: options.config, layers: options.layers, trust: options.trust, warn });
  if (settings.leftOut) warn(settings.leftOut.notice);
  const { place } = providerContext(given, settings);

  const chosen = chooseSession(place, options);
  const debug = options.debug
    && (await import("./debug-log.ts")).withDebugLog(frontend.viewer, place, settings, chosen.id);
  if (debug) warn(`Logging to ${debug.file}`);
  const isSaved = !options.ephemeral && settings.values.records?.retentionDays !== 0;
  const transcript = openTranscript(place, chosen, isSaved, debug ? debug.viewer : frontend.viewer);
  try {
    const agent = await openAgent({ place, options, frontend, settings, transcript });
    const asks = connectAsks(agent, frontend);
    const { model, effort, guard: { mode } } = agent;
    transcript.record({
      type: "choices",
      model: model.id,
      effort,
      mode,
      ...(options.title && { title: options.title }),
      ...(options.agent && { agent: options.agent }),
    });
    const session = new Session(agent, options, asks);
    for (const feature of agent.features) feature.opened?.();
    return session;
  } catch (error) {
    transcript.journal.close();
    throw error;
  }
}

async function openAgent(launch: Launch): Promise<Agent> {
  const { place, options, frontend, settings, transcript } = launch;
  const { attended } = frontend;
  const { history } = transcript;
  const toolEnvOptions = await toolEnvOptionsFor(launch, attended);
  const { scratch, spillFolder } = toolEnvOptions;
  const savedMode = modeToResume(history, attended);
  const guard = openGuard({
    ...options,
    place,
    settings,
    scratch,
    readable: [spillFolder],
    interactive: attended,
    savedMode,
  });
  const definition = await chosenDefinition(launch);
  if (definition) narrowGuard(guard, definition);
  const tools = () =>
    agent.features.flatMap((feature) => feature.tools?.() ?? []).filter((tool) =>
      !definition || offers(definition, tool)
    );
  const effort = options.effort ?? history.choices.effort ?? definition?.effort ?? standingEffort(launch);
  const model = await openModel(options.model ?? history.choices.model ?? definition?.model, launch);

  const agent: Agent = {
    place,
    settings,
    guard,
    transcript,
    attended,
    effort,
    model,
    openModel: (id) => openModel(id, launch),
    backups: () => [options.backupModel ?? [], settings.values.engine?.backups ?? []].flat(),
    brief: [options.brief ?? definition?.prompt ?? BRIEF, options.briefAdd].filter(Boolean).join("\n\n"),
    toolEnv: openToolEnv({
      ...toolEnvOptions,
      mayRead: (path) => guard.mayRead(path),
      mayQuote: (path) => guard.mayQuote(path),
    }),
    toolbox: new Toolbox(tools, {
      guard,
      only: options.toolset,
      lean: options.lean || options.toolset !== undefined,
    }),
    features: [],
    tasks: new Map(),
    queue: new Queue(history),
    definition,
    denials: new Denials(),
    // The host and the session take these over.
    ask: () => Promise.resolve(undefined),
    overBudget: () => undefined,
    announce() {},
  };
  agent.features.push(...await featuresFor(agent, options, frontend));
  return agent;
}

/** The definition that the session runs as, if any. A resume never drops one, since that would widen its tools. */
async function chosenDefinition({ place, settings, options, transcript }: Launch): Promise<Definition | undefined> {
  const saved = transcript.history.choices.agent;
  const name = options.agent ?? saved ?? settings.values.engine?.agent;
  if (name === undefined) return undefined;
  const roster = await loadRoster(place, settings, options);
  if (options.agent !== undefined || saved === undefined || roster.active.has(name)) {
    return definitionNamed(roster, name);
  }
  throw new UsageError(
    `Cannot resume as the agent "${name}": it is not defined now; give --agent-defs again, or another --agent`,
  );
}

/** Leads the agent's asks to the host, where there is one. */
function connectAsks(agent: Agent, { host, attended }: Frontend): Asks | undefined {
  if (!host) return undefined;
  const asks = new Asks(host.put, askClock(agent.place.env, { attended, holdsAsks: host.holdsAsks }), agent.guard);
  agent.ask = (asking) => asks.ask(asking);
  return asks;
}

/** A session comes back in its own mode, but Sovereign outlives only a crash: a later launch must ask for it again. */
function modeToResume({ choices: { mode }, closed }: History, attended: boolean): Mode | undefined {
  if (mode === "sovereign" && closed) return undefined;
  return mode === "apollo" && !attended && closed ? "default" : mode;
}

function standingEffort({ place, settings }: Launch): Effort | undefined {
  const named = place.env.MERCURY_EFFORT_LEVEL;
  if (!named) return settings.values.engine?.effort;
  const effort = EFFORTS.find((level) => level === named);
  if (effort) return effort;
  throw new UsageError(`Cannot use MERCURY_EFFORT_LEVEL="${named}": give one of ${EFFORTS.join(", ")}`);
}
