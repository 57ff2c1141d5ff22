// Takes a session back to before one of its inputs: the files, the conversation or both.
import type { Agent, Feature } from "../../agent/agent.ts";
import type { CheckpointFacts } from "../../protocol/facts.ts";
import type { FileRestoreParams, RewindParams, RewindResult } from "../../protocol/runner.ts";
import type { AroundCall } from "../../tools/call.ts";
import { openFileHistory, runningJobs, timelineOf } from "./capture.ts";
import type { FileHistory } from "./file-history.ts";
import { mayWrite } from "./may-write.ts";
import { type Done, Refusal, resultOf } from "./refusal.ts";
import type { Restorer } from "./restorer.ts";
import { tellOf } from "./tell-model.ts";

type Capture = Pick<CheckpointFacts, "capture" | "source">;

/** Without `capture`, only the conversation can be rewound. */
export function checkpoints(agent: Agent, { capture, source }: Capture): Feature {
  const { transcript } = agent;
  const timeline = timelineOf(agent, transcript.history.inputIds.size);
  const stopCrew = crewStopper(agent);
  let opened: Promise<FileHistory> | undefined;

  function files(): Promise<FileHistory> {
    if (!capture) {
      throw new Refusal("capture-off", "File checkpoints are off; send file_checkpoints: true in initialize");
    }
    return opened ??= openFileHistory(agent, timeline);
  }

  function refuseDuringTurn(): void {
    if (transcript.turn !== undefined) throw new Refusal("turn-active", "A turn is running; interrupt it, or wait");
  }

  /** Nothing is awaited after the last check for a turn, so that none can start in the middle of a rewind. */
  function attempt(
    asked: Pick<RewindParams, "mode" | "dry_run"> & { user_message_id?: string },
    work: (restorer?: Restorer) => Done,
  ): Promise<RewindResult> {
    return resultOf(asked, async () => {
      const history = asked.mode === "conversation" ? undefined : await files();
      refuseDuringTurn();
      if (asked.user_message_id) requireInput(agent, asked.user_message_id);
      const stopped = history && !asked.dry_run ? await stopCrew() : undefined;
      await history?.recorder.catchUp();
      try {
        refuseDuringTurn();
        const still_running = history ? runningJobs(agent) : [];
        return { ...work(history?.restorer), ...still_running.length > 0 && { still_running } };
      } finally {
        if (stopped) transcript.tellModel(stopped);
        // What the rewind itself changed is no job's doing.
        if (!asked.dry_run) history?.recorder.overlook();
      }
    });
  }

  const aroundCall: AroundCall = async (call, run) => mayWrite(call) ? (await files()).around(call, run) : run();
  return {
    ...capture && {
      beforePrompt: async () => await (await opened)?.recorder.catchUp(),
      // The slow first look at the project is taken while the model thinks.
      beforeStep: async () => (await files()).recorder.warmUp(() => timeline.markInputs()),
      aroundCall,
      forCrewmate: () => ({ aroundCall }),
      ...agent.attended && { changesSince: async (inputId: string) => await (await opened)?.changesSince(inputId) },
      afterTurn: async () => (await opened)?.weigh(),
      close: async () => await (await opened)?.close(),
    },

    methods: {
      "session/rewind": (params) => attempt(params, (restorer) => rewind(agent, restorer, params)),
      "session/file_restore": (params) => {
        const user_message_id = params.action === "restore" ? params.user_message_id : undefined;
        return attempt(
          { ...params, user_message_id, mode: "code" },
          (restorer) => restoreFile(agent, restorer!, params),
        );
      },
    },
    facts: () => ({ file_checkpoints: { capture, source, restorable: [], ...capture && timeline.facts() } }),
  };
}

/** Gives the function that stops every crewmate, and returns what to tell the model. Their reports start no turn. */
function crewStopper({ tasks, queue }: Agent): () => Promise<string | undefined> {
  let isStopping = false;
  queue.onArrival(() => isStopping && queue.take(({ kind }) => kind === "report"));
  return async () => {
    const crew = [...tasks.values()].filter(({ kind, status }) => kind === "agent" && status === "running");
    if (crew.length === 0) return undefined;
    isStopping = true;
    await Promise.allSettled(crew.map((task) => task.stop()));
    isStopping = false;
    return `The user stopped these crewmates for a rewind, and they send no report: ${
      crew.map(({ name }) => name).join(", ")
    }`;
  };
}

function rewind(agent: Agent, restorer: Restorer | undefined, params: RewindParams): Done {
  const { user_message_id: id, mode, dry_run } = params;
  requireInput(agent, id);
  const conversation = mode === "code" ? undefined : { turn_uuid: id, removed: messagesSince(agent, id) };
  const restored = restorer?.rewind(id, params);
  if (!conversation) {
    if (!dry_run) tellOf(agent.transcript, restored!.code, "rewind");
    return restored!;
  }
  if (!dry_run) {
    try {
      agent.transcript.record({ type: "rewind", inputId: id }, { flush: true });
    } catch (error) {
      if (restored && !restored.isNoop) restorer?.undo({});
      throw error;
    }
    agent.toolEnv.seen.forget();
  }
  return { ...restored, isNoop: false, conversation };
}

function restoreFile({ transcript }: Agent, restorer: Restorer, params: FileRestoreParams): Done {
  const { action, user_message_id: id = "", file_path, dry_run } = params;
  if (action === "restore" && !id) throw new Refusal("not-found", "A restore needs a user_message_id");
  const restored = action === "undo" ? restorer.undo(params) : restorer.restore(id, file_path, { dry_run });
  if (!dry_run) tellOf(transcript, restored.code, action);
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
