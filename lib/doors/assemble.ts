// The one place where a session's parts are put together, whichever door it is for.
import type { Agent } from "../agent/agent.ts";
import { structuredAnswer } from "../agent/answers/answer-format.ts";
import { BRIEF, type Definition } from "../agent/definition.ts";
import type { Frontend } from "../agent/frontend.ts";
import { openAgent } from "../agent/open-agent.ts";
import { Session } from "../agent/session.ts";
import { definitionNamed, loadRoster } from "../features/crew/roster.ts";
import type { History } from "../journal/history.ts";
import { lockOf } from "../journal/journal.ts";
import type { Transcript } from "../journal/transcript.ts";
import { UsageError } from "../protocol/errors.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import { type Effort, EFFORTS, type Mode } from "../protocol/modes.ts";
import { openModel } from "../providers/open-model.ts";
import { providerContext } from "../providers/provider-context.ts";
import { openSettings, type Settings } from "../settings/settings.ts";
import { lockHolder } from "../workspace/lock.ts";
import type { Place } from "../workspace/place.ts";
import { partsFor } from "./features.ts";
import { chooseSession, openTranscript } from "./open-transcript.ts";

interface Launch {
  place: Place;
  options: LaunchOptions;
  frontend: Frontend;
  settings: Settings;
  transcript: Transcript;
  hurry?: AbortSignal;
}

/** Opens a session. A launch that is refused, for a wrong flag or a model that cannot be had, saves nothing. */
export async function assemble(
  given: Place,
  options: LaunchOptions,
  frontend: Frontend,
  hurry?: AbortSignal,
): Promise<Session> {
  const { warn } = frontend;
  for (const [flag, isGiven] of Object.entries({ "--advise": options.advise, "--mcp": options.mcp?.length })) {
    if (options.lean && isGiven) warn(`${flag} has no effect in a lean session; leave out --lean`);
  }
  if (options.schema) await structuredAnswer(options.schema);
  const settings = openSettings(given, { config: options.config, layers: options.layers, trust: options.trust, warn });
  if (settings.leftOut) warn(settings.leftOut.notice);
  const { place } = providerContext(given, settings);

  const chosen = chooseSession(place, options);
  if (chosen.source?.id === chosen.id && lockHolder(lockOf(chosen.source.file)) !== undefined) {
    await (await import("./release-leaving.ts")).releaseLeaving(place, chosen.id);
  }
  const debug = options.debug
    && (await import("./debug-log.ts")).withDebugLog(frontend.viewer, place, settings, chosen.id);
  if (debug) warn(`Logging to ${debug.file}`);
  const isSaved = !options.ephemeral && settings.values.records?.retentionDays !== 0;
  const transcript = openTranscript(place, chosen, isSaved, debug ? debug.viewer : frontend.viewer);
  try {
    const agent = await openMainAgent({ place, options, frontend, settings, transcript, hurry });
    const { file } = transcript.journal;
    if (file && chosen.source && chosen.source.file !== file) {
      (await import("../features/rewind/storage.ts")).inheritCheckpoints(chosen.source.file, file);
    }
    const { model, effort, guard: { mode } } = agent;
    transcript.record({
      type: "choices",
      model: model.id,
      effort,
      mode,
      ...(options.title && { title: options.title }),
      ...(options.agent && { agent: options.agent }),
    });
    return new Session(agent);
  } catch (error) {
    transcript.journal.close();
    throw error;
  }
}

async function openMainAgent(launch: Launch): Promise<Agent> {
  const { place, options, frontend, settings, transcript } = launch;
  const { history } = transcript;
  const definition = await chosenDefinition(launch);
  return await openAgent({
    ...partsFor(options),
    place,
    settings,
    transcript,
    frontend,
    definition,
    launch: options,
    savedMode: modeToResume(history, frontend.attended),
    effort: options.effort ?? history.choices.effort ?? definition?.effort ?? standingEffort(launch),
    model: () => openModel(options.model ?? history.choices.model ?? definition?.model, launch, options.budgetUsd),
    brief: [options.brief ?? definition?.prompt ?? BRIEF, options.briefAdd].filter(Boolean).join("\n\n"),
  });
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
