// The runner's methods, protocol 1: what a host may ask, and what it gets back.
import * as v from "valibot";
import { FactsSchema } from "./facts.ts";
import { InputRowSchema, JsonObjectSchema } from "./inputs.ts";
import { CREW_METHODS } from "./methods/crew.ts";
import { MCP_METHODS } from "./methods/mcp.ts";
import { MEMORY_METHODS } from "./methods/memory.ts";
import { SCREEN_METHODS } from "./methods/screen.ts";
import { TASK_METHODS } from "./methods/tasks.ts";
import { EFFORTS, MODES } from "./modes.ts";
import type { IncomingRequest } from "./peer.ts";

export const PROTOCOL = 1;

const text = v.string();
const flag = v.boolean();
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const maybeText = v.optional(text);
const maybeFlag = v.optional(flag);
const nothing = v.object({});

/** When a change takes effect. After `turn_end`, a `session/applied` notification says that it has. */
const at = v.picklist(["now", "turn_end"]);

const capabilities = v.object({
  holds_asks: flag,
  elicitation: flag,
  partial_rows: flag,
  fs_read_text_file: maybeFlag,
  fs_write_text_file: maybeFlag,
});

const rewindMode = v.picklist(["code", "conversation", "both"]);

/** A rewind that cannot be done is a result too, and not an error. */
const rewound = v.looseObject({
  outcome: v.picklist(["applied", "refused", "noop"]),
  mode: rewindMode,
  refusal: maybeText,
  /** The files that a `drift` or `backup-missing` refusal is about. */
  files_refused: v.optional(v.array(text)),
  detail: maybeText,
  dry_run: maybeFlag,
  code: v.optional(v.looseObject({
    files_changed: v.array(text),
    /** Those of them that were inferred from a shell call. */
    files_inferred: v.optional(v.array(text)),
    /** What was removed and may be somebody's only copy, with where it is kept. */
    files_set_aside: v.optional(v.array(v.object({ path: text, kept_at: text }))),
    /** The caches and build output that commands changed, and that stay as they are. */
    caches_left: v.optional(v.array(text)),
    /** What changed outside the project, unwatched, while unconfined code ran. It stays as it is. */
    changed_outside: v.optional(v.array(text)),
    insertions: count,
    deletions: count,
  })),
  /** The background work that was stopped first. */
  stopped: v.optional(v.array(text)),
  /** The background work that goes on, and may change the files again. */
  still_running: v.optional(v.array(text)),
  conversation: v.optional(v.object({ turn_uuid: text, removed: count })),
});

export const METHODS = {
  initialize: {
    params: v.object({
      protocol: count,
      host: v.object({ name: text, version: text }),
      capabilities,
      schema: v.optional(JsonObjectSchema),
      file_checkpoints: maybeFlag,
      /** A person is at a screen: asks never expire, and no turn ends `blocked` or `loop_stopped`. */
      attended: maybeFlag,
    }),
    result: v.object({
      protocol: v.literal(PROTOCOL),
      runner: v.object({ version: text, pid: count }),
      session_id: text,
      file_checkpoints: v.optional(v.object({ capture: flag, source: text })),
    }),
  },
  "queue/add": {
    params: InputRowSchema,
    result: v.object({ accepted: flag, reason: v.optional(v.literal("duplicate")) }),
  },
  "queue/withdraw": {
    params: v.object({ id: text }),
    result: v.variant("withdrawn", [
      v.object({ withdrawn: v.literal(true), text }),
      v.object({ withdrawn: v.literal(false), reason: v.picklist(["taken", "unknown"]) }),
    ]),
  },
  "turn/interrupt": {
    params: v.object({ hard: maybeFlag, turn_id: maybeText }),
    result: v.object({ interrupted: flag }),
  },
  "session/attach": {
    params: v.object({
      after_seq: count,
      /** Of a whole session, the turns ahead of about this many last rows come only in outline. */
      last_rows: v.optional(count),
    }),
    result: v.object({
      /** The number of the latest row. Those that follow are live. */
      seq: count,
      /** Whether the rows that came were the whole session, in place of all that the host held. */
      whole: flag,
    }),
  },
  "session/facts": { params: nothing, result: FactsSchema },
  "session/set_mode": {
    params: v.object({ mode: v.picklist(MODES) }),
    result: v.object({ mode: v.picklist(MODES) }),
  },
  "session/set_model": {
    /** Without a model, the session goes back to the default one. */
    params: v.object({ model: v.nullish(text) }),
    result: v.object({ model: text, at }),
  },
  "session/set_effort": {
    params: v.object({ effort: v.picklist(EFFORTS) }),
    result: v.object({ effort: v.picklist(EFFORTS), at }),
  },
  "session/rewind": {
    params: v.object({
      user_message_id: text,
      mode: rewindMode,
      dry_run: maybeFlag,
      /** Leaves the files that were inferred from a shell call as they are. */
      skip_inferred: maybeFlag,
      /** Leaves these files as they are. */
      keep_files: v.optional(v.array(text)),
    }),
    result: rewound,
  },
  "session/file_restore": {
    params: v.object({
      action: v.picklist(["restore", "undo"]),
      /** An undo needs none. */
      user_message_id: maybeText,
      file_path: maybeText,
      keep_files: v.optional(v.array(text)),
      dry_run: maybeFlag,
    }),
    result: rewound,
  },
  ...CREW_METHODS,
  ...MCP_METHODS,
  ...MEMORY_METHODS,
  ...SCREEN_METHODS,
  ...TASK_METHODS,
};

export type Method = keyof typeof METHODS;
export type ParamsOf<Name extends Method> = v.InferOutput<(typeof METHODS)[Name]["params"]>;
export type ResultOf<Name extends Method> = v.InferOutput<(typeof METHODS)[Name]["result"]>;

/** What serves some of the methods. The params have been checked. */
export type Handlers = {
  [Name in Method]?: (
    params: ParamsOf<Name>,
    request: IncomingRequest,
  ) => ResultOf<Name> | Promise<ResultOf<Name>>;
};

export type RewindParams = ParamsOf<"session/rewind">;
export type FileRestoreParams = ParamsOf<"session/file_restore">;
export type RewindResult = ResultOf<"session/rewind">;

/** The params of `session/applied`. */
export type Applied =
  & { request_id: number }
  & ({ verb: "set_model"; model: string } | { verb: "set_effort"; effort: string } | {
    verb: "set_spawn_switch";
    switch: string;
    on: boolean;
  });
