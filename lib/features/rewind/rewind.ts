// Takes a session back to before one of its inputs: the files, the conversation or both.
import type { Agent, Feature } from "../../agent/agent.ts";
import type { CheckpointFacts } from "../../protocol/facts.ts";
import type { FileRestoreParams, RewindParams } from "../../protocol/runner.ts";
import type { AroundCall } from "../../tools/call.ts";
import { openFileHistory, runningJobs, timelineOf } from "./capture.ts";
import type { FileHistory } from "./file-history.ts";
import { mayWrite } from "./may-write.ts";
import { type Done, Refusal, resultOf } from "./refusal.ts";
import type { Choices, Restorer } from "./restorer.ts";
import { jobsSince, workStopper } from "./stop-work.ts";
import { tellOf } from "./tell-model.ts";

type Capture = Pick<CheckpointFacts, "capture" | "source">;
type Asked = Pick<RewindParams, "mode" | "dry_run"> & { user_message_id?: string };
type Trial = Pick<Choices, "dry_run" | "busySince">;

/** A file that changed so recently while jobs ran is taken to be in their hands. */
const BUSY_MS = 1000;
const STOPPED = "The user stopped this work for a rewind, and it sends no report:";

/** Without `capture`, only the conversation can be rewound. */
export function checkpoints(agent: Agent, { capture, source }: Capture): Feature {
  const { transcript } = agent;
  const timeline = timelineOf(agent, transcript.history.inputIds.size);
  const stopWork = workStopper(agent);
  /** When the first call after each input began, in this process. */
  const inputTimes = new Map<string, number>();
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

  /** Stops the crewmates, and the jobs that began at `since` or later, and does the work. No turn starts meanwhile. */
  function carryOut(
    asked: Asked,
    since: number,
    work: (restorer: Restorer | undefined, trial: Trial) => Promise<Done>,
  ) {
    const { mode, dry_run, user_message_id } = asked;
    return agent.turnGate.holding(() => resultOf(asked, async () => {
      const history = mode === "conversation" ? undefined : await files();
      refuseDuringTurn();
      if (user_message_id) requireInput(agent, user_message_id);
      if (!history) return work(undefined, { dry_run });
      const { recorder, restorer } = history;
      const rehearsal = jobsSince(agent, since).length > 0
        ? { dry_run: true, busySince: Date.now() - BUSY_MS }
        : undefined;
      // A rewind that is refused stops no job.
      if (rehearsal && !dry_run) await recorder.catchUp().then(() => work(restorer, rehearsal));
      const stopped = await stopWork(since, dry_run);
      await recorder.catchUp();
      try {
        const still_running = runningJobs(agent).filter((name) => !dry_run || !stopped.includes(name));
        const reverse = () => work(restorer, dry_run && rehearsal || { dry_run });
        return {
          ...await (dry_run ? reverse() : recorder.overlook(reverse)),
          ...stopped.length > 0 && { stopped },
          ...still_running.length > 0 && { still_running },
        };
      } finally {
        if (!dry_run && stopped.length > 0) transcript.tellModel(`${STOPPED} ${stopped.join(", ")}`);
      }
    }));
  }

  const aroundCall: AroundCall = async (call, run) => {
    const { inputIds } = transcript.history;
    for (const id of inputIds.size > inputTimes.size ? inputIds : []) {
      inputTimes.set(id, inputTimes.get(id) ?? Date.now());
    }
    return mayWrite(call) ? (await files()).around(call, run) : run();
  };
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
      "session/rewind": (params) => {
        const since = inputTimes.get(params.user_message_id) ?? Infinity;
        return carryOut(params, since, (restorer, trial) => rewind(agent, restorer, { ...params, ...trial }));
      },
      "session/file_restore": (params) => {
        const user_message_id = params.action === "restore" ? params.user_message_id : undefined;
        const asked = { ...params, user_message_id, mode: "code" } as const;
        return carryOut(asked, Infinity, (restorer) => restoreFile(agent, restorer!, params));
      },
    },
    facts: () => ({ file_checkpoints: { capture, source, restorable: [], ...capture && timeline.facts() } }),
  };
}

async function rewind(agent: Agent, restorer: Restorer | undefined, params: RewindParams): Promise<Done> {
  const { user_message_id: id, mode, dry_run } = params;
  requireInput(agent, id);
  const conversation = mode === "code" ? undefined : { turn_uuid: id, removed: messagesSince(agent, id) };
  const restored = await restorer?.rewind(id, params);
  if (!conversation) {
    if (!dry_run) tellOf(agent.transcript, restored!.code, "rewind");
    return restored!;
  }
  if (!dry_run) {
    try {
      agent.transcript.record({ type: "rewind", inputId: id }, { flush: true });
    } catch (error) {
      if (restored && !restored.isNoop) await restorer?.undo({});
      throw error;
    }
    agent.toolEnv.seen.forget();
  }
  return { ...restored, isNoop: false, conversation };
}

async function restoreFile({ transcript }: Agent, restorer: Restorer, params: FileRestoreParams): Promise<Done> {
  const { action, user_message_id: id = "", file_path, dry_run } = params;
  if (action === "restore" && !id) throw new Refusal("not-found", "A restore needs a user_message_id");
  const restored = await (action === "undo" ? restorer.undo(params) : restorer.restore(id, file_path, { dry_run }));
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
