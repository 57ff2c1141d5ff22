// The events that every agent has: its calls, its compactions and its crewmates.
import type { Hooks } from "../../agent/hooks.ts";
import type { Ask } from "../../protocol/asks.ts";
import { textOf } from "../../protocol/messages.ts";
import type { ReadyCall } from "../../tools/call.ts";
import { Dispatcher, type HookSession } from "./dispatcher.ts";

const CALL_EVENTS = ["tool.before", "tool.after", "permission.decided"] as const;

const fieldsOf = ({ tool, input, id }: ReadyCall) => ({ tool: tool.name, input, call_id: id });

/** What the session does around the calls of any of its agents. */
export interface SessionMoments extends HookSession {
  /** Resolves once the hooks that set variables for commands have run. */
  ready(signal: AbortSignal): Promise<void>;
  asked(ask: Ask, settled: AbortSignal): void;
}

export function agentHooks(dispatcher: Dispatcher, session: SessionMoments): Hooks {
  return {
    sees: (call) => CALL_EVENTS.some((event) => dispatcher.matching(event, fieldsOf(call), call).length > 0),
    async before(call, signal) {
      await session.ready(signal);
      return signal.aborted ? {} : await dispatcher.fire("tool.before", fieldsOf(call), { call, signal });
    },
    asked(call, ask, signal) {
      session.asked(ask, signal);
      return dispatcher.fire("permission.ask", { ...fieldsOf(call), suggestions: ask.suggestions }, { call, signal });
    },
    decided: (call, decided, signal) =>
      dispatcher.fire("permission.decided", { ...fieldsOf(call), ...decided }, { call, signal }),
    after(call, { status, content }, wall_ms, signal) {
      const [output, ok] = [textOf(content), status === "ok"];
      const fields = { output, ok, error: ok ? undefined : output, cut: status === "aborted", wall_ms };
      return dispatcher.fire("tool.after", { ...fieldsOf(call), ...fields }, { call, signal });
    },
    beforeStep: () => dispatcher.tellNews(),
    beforeCompaction: async (start, signal) =>
      (await dispatcher.fire("compaction.before", start, { signal })).instructions,
    async afterCompaction(end, signal) {
      dispatcher.note((await dispatcher.fire("compaction.after", end, { signal })).context);
      dispatcher.tellNews();
    },
    crewmateStarting: async (start, signal) => (await dispatcher.fire("crewmate.start", start, { signal })).context,
    crewmateEnded: async (end) => void await dispatcher.fire("crewmate.end", end),
    forCrewmate: (crewmate) => agentHooks(new Dispatcher(crewmate, session), session),
  };
}
