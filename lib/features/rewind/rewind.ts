// Takes a session back to before one of its inputs: the files, the conversation or both.
import type { Agent, Feature } from "../../agent/agent.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { CheckpointFacts } from "../../protocol/facts.ts";
import type { FileRestoreParams, RewindParams, RewindResult } from "../../protocol/runner.ts";
import type { AroundCall } from "../../tools/call.ts";
import type { FileHistory } from "./file-history.ts";
import { Refusal } from "./refusal.ts";
import { Timeline } from "./timeline.ts";

type Capture = Pick<CheckpointFacts, "capture" | "source">;
type Done = Pick<RewindResult, "code" | "conversation"> & { isNoop: boolean };

/** Without `capture`, only the conversation can be rewound. */
export function checkpoints(agent: Agent, { capture, source }: Capture): Feature {
  const { transcript } = agent;
  const timeline = new Timeline(agent);
  let opened: Promise<FileHistory> | undefined;

  function files(): Promise<FileHistory> {
    if (!capture) {
      throw new Refusal("capture-off", "File checkpoints are off; send file_checkpoints: true in initialize");
    }
    return opened ??= import("./file-history.ts").then(({ FileHistory }) => new FileHistory(agent, timeline));
  }

  /** Nothing is awaited after the check for a turn, so that none can start in the middle of a rewind. */
  async function attempt(
    { mode, dry_run }: Pick<RewindParams, "mode" | "dry_run">,
    work: (history?: FileHistory) => Done,
  ): Promise<RewindResult> {
    const asked = { mode, ...dry_run && { dry_run } };
    try {
      const history = mode === "conversation" ? undefined : await files();
      if (transcript.turn !== undefined) throw new Refusal("turn-active", "A turn is running; interrupt it, or wait");
      const { isNoop, ...done } = work(history);
      return { outcome: isNoop ? "noop" : "applied", ...asked, ...done };
    } catch (error) {
      const { refusal, more } = error instanceof Refusal ? error : new Refusal("restore-failed", "");
      return { outcome: "refused", ...asked, refusal, detail: messageOf(error), ...more };
    }
  }

  const aroundCall: AroundCall = async (call, run) => (await files()).around(call, run);
  return {
    ...capture && {
      beforeStep: async () => (await files()).prepare(),
      aroundCall,
      forCrewmate: () => ({ aroundCall }),
      async close() {
        await (await opened)?.close();
        timeline.close();
      },
    },

    methods: {
      "session/rewind": (params) => attempt(params, (history) => rewind(agent, history, params)),
      "session/file_restore": (params) =>
        attempt({ ...params, mode: "code" }, (history) => restoreFile(agent, history!, params)),
    },
    facts: () => ({ file_checkpoints: { capture, source, restorable: [], ...capture && timeline.facts() } }),
  };
}

function rewind(agent: Agent, history: FileHistory | undefined, params: RewindParams): Done {
  const { user_message_id: id, mode, dry_run } = params;
  requireInput(agent, id);
  const conversation = mode === "code" ? undefined : { turn_uuid: id, removed: messagesSince(agent, id) };
  const restored = history?.rewind(id, params);
  if (!conversation) {
    if (!dry_run) tellOf(agent, restored!.code, "rewound your changes to these files");
    return restored!;
  }
  if (!dry_run) {
    try {
      agent.transcript.record({ type: "rewind", inputId: id }, { flush: true });
    } catch (error) {
      if (restored && !restored.isNoop) history?.undo({});
      throw error;
    }
    agent.toolEnv.seen.forget();
  }
  return { ...restored, isNoop: false, conversation };
}

function restoreFile(agent: Agent, history: FileHistory, params: FileRestoreParams): Done {
  const { action, user_message_id: id = "", dry_run } = params;
  if (action === "restore" && !id) throw new Refusal("not-found", "A restore needs a user_message_id");
  if (action === "restore") requireInput(agent, id);
  const restored = action === "undo" ? history.undo(params) : history.restore(id, params);
  const deed = action === "undo" ? "undid a restore of these files" : "restored an earlier version of this file";
  if (!dry_run) tellOf(agent, restored.code, deed);
  return restored;
}

function requireInput({ transcript }: Agent, id: string): void {
  if (!transcript.history.inputIds.has(id)) throw new Refusal("not-found", `This session has no message "${id}"`);
}

/** How many messages of the context a rewind to this input removes. */
function messagesSince({ transcript }: Agent, id: string): number {
  const { inputs, messages } = transcript.history.context;
  const position = inputs.get(id);
  if (position !== undefined) return messages.length - position;

  const standing: string[] = [];
  for (const record of transcript.journal.records()) {
    if (record.type === "input") standing.push(record.id);
    if (record.type === "rewind" && standing.includes(record.inputId)) {
      standing.splice(standing.indexOf(record.inputId));
    }
  }
  if (!standing.includes(id)) throw new Refusal("not-found", `The message "${id}" has been rewound already`);
  throw new Refusal(
    "before-compaction",
    `The message "${id}" has been summarised; rewind the code alone, or to a later message`,
  );
}

/** Beyond this many, the model is given a count. */
const MOST_NAMED = 50;

function tellOf({ transcript }: Agent, { files_changed }: NonNullable<RewindResult["code"]>, deed: string): void {
  if (files_changed.length === 0) return;
  const others = files_changed.length - MOST_NAMED;
  const names = [...files_changed.slice(0, MOST_NAMED), ...others > 0 ? [`and ${others} more`] : []];
  transcript.tellModel(`The user ${deed}. Read a file again before you rely on it.\n${names.join("\n")}`);
}
