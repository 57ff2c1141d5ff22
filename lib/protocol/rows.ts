// Output rows, schema 1: everything that a session tells whoever holds it. The engine imports only the types.
import * as v from "valibot";
import { ERROR_CLASSES } from "./errors.ts";

const text = v.string();
const int = v.pipe(v.number(), v.integer());
const texts = v.array(text);
const json = v.record(text, v.unknown());
const maybeText = v.optional(text);
const maybeNumber = v.optional(v.number());
const maybeFlag = v.optional(v.boolean());

const stop = v.picklist(["end_turn", "max_tokens", "stop_sequence", "tool_use", "refusal", "pause", "hook"]);
const phase = v.optional(v.picklist(["commentary", "final_answer"]));
const level = v.picklist(["warning", "error"]);
const limitStatus = v.picklist(["allowed", "warning", "rejected"]);
const status = v.picklist([
  "completed",
  "blocked",
  "refused",
  "failed",
  "interrupted",
  "turn_limit",
  "budget_limit",
  "time_limit",
  "schema_unmet",
  "loop_stopped",
]);

const usage = v.object({
  /** The whole prompt: uncached, read from the cache and written to it. */
  input_tokens: int,
  cached_input_tokens: int,
  cache_write_input_tokens: int,
  /** Reasoning included. */
  output_tokens: int,
  reasoning_output_tokens: v.optional(int),
});
const models = v.record(text, v.object({ ...usage.entries, web_searches: int, cost_usd: maybeNumber }));

const todo = v.object({ content: text, status: v.picklist(["pending", "in_progress", "completed"]) });

/** What a screen needs to draw a tool's result, beyond the text that the model reads. */
const details = v.object({
  /** The files read, found or changed, as absolute paths. */
  paths: v.optional(texts),
  /** A unified diff of what changed. */
  diff: maybeText,
  lines_added: maybeNumber,
  lines_removed: maybeNumber,
  exit_code: maybeNumber,
  /** Where the whole of a long output was saved. */
  output_file: maybeText,
  todos: v.optional(v.array(todo)),
});

const changedFile = v.object({
  path: text,
  moved_from: maybeText,
  deleted: maybeFlag,
  lines_added: maybeNumber,
  lines_removed: maybeNumber,
});
/** What differs at a turn's end from its start. `files` may hold only the first of them. */
const changes = v.object({ count: int, files: v.array(changedFile) });

const inBlock = { message_id: text, block: int };

const row = <const Type extends string, Entries extends v.ObjectEntries>(type: Type, entries: Entries) =>
  v.object({ type: v.literal(type), ...entries });

/** A row without its envelope. */
export const RowBodySchema = v.variant("type", [
  row("session", {
    schema: v.literal(1),
    version: text,
    build: maybeText,
    resume_of: maybeText,
    cwd: text,
    model: text,
    mode: text,
    effort: maybeText,
    title: maybeText,
    context_window: maybeNumber,
    tools: texts,
    tools_withheld: v.optional(v.array(v.object({ tool: text, rule: text, source: text }))),
    mcp_servers: v.array(v.object({ name: text, status: text })),
    commands: texts,
    agents: texts,
    skills: texts,
    extensions: v.array(v.object({ name: text, path: text, id: text })),
  }),
  row("input", {
    id: text,
    kind: v.picklist(["prompt", "shell", "outside-report", "report"]),
    text,
    sender: maybeText,
    /** The files and folders that a prompt mentioned, and that went along with it. */
    attached: v.optional(texts),
  }),
  row("turn", {
    state: v.picklist(["started", "waiting"]),
    turn_id: text,
    message_ids: v.optional(texts),
    model: maybeText,
    agents: v.optional(int),
  }),
  row("text", { ...inBlock, text, phase }),
  row("reasoning", { ...inBlock, text, redacted: v.optional(v.literal(true)) }),
  row("tool_call", { ...inBlock, call_id: text, tool: text, input: json }),
  row("tool_result", {
    call_id: text,
    status: v.picklist(["ok", "error", "aborted", "refused"]),
    output: text,
    details: v.optional(details),
  }),
  row("tool_update", {
    call_id: text,
    tick: int,
    source: v.picklist(["shell", "powershell", "mcp", "eval", "hook"]),
    line: maybeText,
    elapsed_s: maybeNumber,
    lines: maybeNumber,
    bytes: maybeNumber,
    budget_ms: maybeNumber,
    progress: maybeNumber,
    total: maybeNumber,
  }),
  row("step", { message_id: text, model: text, stop: v.optional(stop), usage, cost_usd: maybeNumber }),
  row("outcome", {
    schema: v.literal(1),
    turn_id: text,
    status,
    stop: v.optional(stop),
    answer: maybeText,
    structured: v.optional(v.unknown()),
    error: v.optional(v.object({ message: text, class: v.picklist(ERROR_CLASSES), detail: v.optional(texts) })),
    steps: int,
    wall_ms: int,
    api_ms: v.optional(int),
    cost_usd: maybeNumber,
    usage,
    models,
    denials: v.array(v.object({ tool: text, call_id: text, input: json })),
    notices: v.optional(v.array(v.object({ level, text }))),
    /** For a session that a person attends, and that has file checkpoints. */
    changes: v.optional(changes),
  }),
  row("close", {
    state: v.picklist(["stored", "skipped", "none"]),
    note_chars: v.optional(int),
    usage: v.optional(usage),
    models: v.optional(models),
  }),
  row("wait", {
    state: v.picklist(["first_byte", "loading", "retry", "silence", "done"]),
    model: maybeText,
    reason: maybeText,
    attempt: maybeNumber,
    of: maybeNumber,
    delay_ms: maybeNumber,
    http_status: v.nullish(v.number()),
    since_ms: maybeNumber,
    budget_ms: maybeNumber,
    silent_ms: maybeNumber,
  }),
  row("compaction", {
    state: v.picklist(["started", "progress", "ended"]),
    trigger: v.picklist(["manual", "auto", "overflow"]),
    exit: v.optional(v.picklist(["landed", "cancelled", "failed"])),
    reason: maybeText,
    stages: v.optional(texts),
    stage: v.nullish(text),
    attempt: maybeNumber,
    summary_tokens: maybeNumber,
    tokens_before: maybeNumber,
  }),
  row("mode", { mode: text }),
  row("rate_limit", {
    status: limitStatus,
    window: maybeText,
    resets_at: maybeNumber,
    utilization: maybeNumber,
    threshold_crossed: maybeFlag,
  }),
  row("task", {
    state: v.picklist(["started", "progress", "ended"]),
    task_id: text,
    call_id: maybeText,
    task_type: maybeText,
    description: maybeText,
    prompt: maybeText,
    last_tool: maybeText,
    summary: maybeText,
    output_file: maybeText,
    status: v.optional(v.picklist(["completed", "failed", "stopped"])),
    usage: v.optional(v.object({ tokens: v.number(), tool_uses: v.number(), duration_ms: v.number() })),
  }),
  row("notice", { level, text, code: maybeText, input_id: maybeText }),
  row("command_output", {
    command: maybeText,
    text,
    exit_code: maybeNumber,
    /** Present for the command of `--until`. */
    check: v.optional(v.picklist(["passed", "failed"])),
  }),
  row("heartbeat", {}),
  row("block_start", {
    ...inBlock,
    of: v.picklist(["text", "reasoning", "tool_call"]),
    phase,
    call_id: maybeText,
    tool: maybeText,
  }),
  row("text_delta", { ...inBlock, text }),
  row("reasoning_delta", { ...inBlock, text }),
  row("tool_input_delta", { ...inBlock, json: text }),
  row("retracted", {
    message_id: text,
    /** Nothing failed: the same reply follows under a new id, with its calls in their proper form. */
    mended: maybeFlag,
  }),
]);

export const EnvelopeSchema = v.object({
  seq: int,
  timestamp: text,
  session_id: text,
  turn: v.optional(int),
  parent_call_id: maybeText,
});

export type RowBody = v.InferOutput<typeof RowBodySchema>;
export type Envelope = v.InferOutput<typeof EnvelopeSchema>;
export type Row = RowBody & Envelope;
export type BodyOf<Type extends RowBody["type"]> = Extract<RowBody, { type: Type }>;
export type RowOf<Type extends RowBody["type"]> = BodyOf<Type> & Envelope;

export type Usage = v.InferOutput<typeof usage>;
export type Models = v.InferOutput<typeof models>;
export type Stop = v.InferOutput<typeof stop>;
export type Status = v.InferOutput<typeof status>;
export type Details = v.InferOutput<typeof details>;
export type ChangedFile = v.InferOutput<typeof changedFile>;
export type Changes = v.InferOutput<typeof changes>;
export type Todo = v.InferOutput<typeof todo>;
