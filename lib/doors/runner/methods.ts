// The methods that every hosted session has. A feature brings its own.
import type { Session } from "../../agent/session.ts";
import { lazyReplay } from "../../journal/lazy-replay.ts";
import type { Choices } from "../../journal/records.ts";
import { thinReplay } from "../../journal/thin-replay.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Peer } from "../../protocol/peer.ts";
import type { Applied, Handlers } from "../../protocol/runner.ts";
import { unlessAborted } from "../../protocol/waiting.ts";
import { factsOf } from "./facts.ts";
import { refusing } from "./refusal.ts";
import { screenMethods } from "./screen-methods.ts";

export function sessionMethods(session: Session, peer: Peer): Handlers {
  const { agent } = session;
  const { transcript } = agent;

  function choose(choices: Omit<Choices, "type">, change: () => void, applied: Applied) {
    return agent.turnGate.betweenTurns((at) => {
      change();
      try {
        transcript.record({ type: "choices", ...choices });
      } catch (error) {
        transcript.showUnsaved({ type: "notice", level: "error", text: messageOf(error) });
      }
      if (at === "turn_end") peer.notify("session/applied", applied);
    });
  }

  return {
    ...(agent.attended && screenMethods(session)),

    async "queue/add"(row) {
      const accepted = await refusing("agent", () => session.add(row));
      return accepted ? { accepted } : { accepted, reason: "duplicate" };
    },

    "queue/withdraw": ({ id }) => agent.queue.withdraw(id),

    async "turn/interrupt"({ hard, turn_id = session.turnId }) {
      if (turn_id !== session.turnId) return { interrupted: false };
      const interrupted = session.interrupt();
      if (hard) await agent.toolEnv.close();
      return { interrupted };
    },

    "session/attach"({ after_seq, last_rows }) {
      const { rows, whole, seq } = transcript.since(
        after_seq,
        last_rows ? (read, id) => thinReplay(read(), id, last_rows) : lazyReplay,
      );
      peer.notify("session/replaying", { whole, seq });
      peer.notifyEach("row", rows);
      session.agent.asks?.putAgain();
      return { seq, whole };
    },

    "session/facts": () => factsOf(session),

    async "session/set_mode"({ mode }) {
      await refusing("mode", () => session.setMode(mode));
      return { mode };
    },

    async "session/set_model"(params, { id, signal }) {
      const opened = await refusing("model", () => unlessAborted(agent.openModel(params.model ?? undefined), signal));
      const model = opened.id;
      const at = choose({ model }, () => (agent.model = opened), { request_id: id, verb: "set_model", model });
      return { model, at };
    },

    "session/set_effort"({ effort }, { id }) {
      const at = choose({ effort }, () => (agent.effort = effort), { request_id: id, verb: "set_effort", effort });
      return { effort, at };
    },
  };
}
