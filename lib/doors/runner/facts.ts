import type { Agent } from "../../agent/agent.ts";
import { contextSize } from "../../agent/context-size.ts";
import { commandsOf } from "../../agent/inputs/commands.ts";
import type { Queued } from "../../agent/inputs/queue.ts";
import type { Session } from "../../agent/session.ts";
import type { Facts } from "../../protocol/facts.ts";
import { textOf } from "../../protocol/messages.ts";
import { credentialOf } from "../../providers/accounts/credential.ts";
import { configuredModelId } from "../../providers/choose-model.ts";
import { knownFamilies } from "../../providers/known-families.ts";
import { projectRoot } from "../../workspace/project.ts";

const QUEUE_MODES: Record<Queued["kind"], Facts["queue"][number]["mode"]> = {
  prompt: "prompt",
  shell: "bash",
  "outside-report": "task-notification",
  report: "task-notification",
};

function usageOf({ agent, openedAt }: Session): Facts["usage"] {
  const { totals, context, linesAdded, linesRemoved } = agent.transcript.history;
  return {
    total_cost_usd: totals.costUsd ?? 0,
    total_api_duration_ms: totals.apiMs,
    total_duration_ms: Math.round(performance.now() - openedAt),
    total_lines_added: linesAdded,
    total_lines_removed: linesRemoved,
    total_input_tokens: totals.usage.input_tokens,
    total_output_tokens: totals.usage.output_tokens,
    total_cache_read_input_tokens: totals.usage.cached_input_tokens,
    total_cache_creation_input_tokens: totals.usage.cache_write_input_tokens,
    has_unknown_model_cost: Object.values(totals.models).some((model) => model.cost_usd === undefined),
    context: {
      used: context.prefix || context.messages.length > 0 ? contextSize(context) : 0,
      window: agent.model.facts.contextWindow,
    },
  };
}

/** These fields speak of Anthropic's accounts alone. */
function identityOf(agent: Agent): Facts["identity"] {
  const family = agent.model.family === "anthropic" && knownFamilies(agent).find(({ id }) => id === "anthropic");
  const kind = family ? credentialOf(family, agent)?.kind : undefined;
  return {
    first_party_api: Boolean(family),
    console_billing: kind !== undefined && kind !== "oauth",
    claude_ai_billing: kind === "oauth",
    account_email: null,
  };
}

/** A session's state as it stands, with what each feature adds. */
export function factsOf(session: Session): Facts {
  const { agent } = session;
  const { transcript, guard, place, queue, features } = agent;
  const facts: Facts = {
    session_id: transcript.sessionId,
    title: transcript.history.choices.title,
    turn_id: session.turnId,
    model: { effective: agent.model.id, setting: configuredModelId(agent) ?? null },
    effort_sent: agent.effort,
    permission_mode: guard.mode,
    available_modes: guard.availableModes,
    posture: guard.posture,
    rules: guard.rules.map(({ behavior, text, source }) => ({ behavior, rule: text, source })),
    workspace: { cwd: agent.toolEnv.shellFolder, original_cwd: place.cwd, project_root: projectRoot(place) },
    usage: usageOf(session),
    identity: identityOf(agent),
    commands: commandsOf(agent).map(({ name, summary }) => ({ name, summary })),
    work: [...agent.tasks.values()].map(({ id, kind, name, status, startedAt }) => ({
      id,
      kind,
      name,
      status,
      start_time: startedAt,
    })),
    skills: [],
    mcp: [],
    queue: queue.waiting.map(({ id, kind, content, priority }) => ({
      uuid: id,
      value: textOf(content),
      mode: QUEUE_MODES[kind],
      priority,
    })),
  };
  return Object.assign(facts, ...features.map((feature) => feature.facts?.()));
}
