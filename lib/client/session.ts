// The runner's client, over any transport: a child's pipes for `connect`, or a socket.
import { type Answer, type Ask, AskSchema } from "../protocol/asks.ts";
import { deferred } from "../protocol/deferred.ts";
import type { Facts } from "../protocol/facts.ts";
import type { InputRow, Priority } from "../protocol/inputs.ts";
import { checked } from "../protocol/issues.ts";
import { FileReadSchema, FileWriteSchema, type OpenFiles } from "../protocol/methods/files.ts";
import {
  type Elicitation,
  type ElicitationAnswer,
  type ElicitationComplete,
  ElicitationSchema,
} from "../protocol/methods/mcp.ts";
import type { Effort, Mode } from "../protocol/modes.ts";
import { CODES, Peer, RpcError, type Transport } from "../protocol/peer.ts";
import type { Row } from "../protocol/rows.ts";
import { type Applied, type Method, type ParamsOf, PROTOCOL, type ResultOf } from "../protocol/runner.ts";
import { VERSION } from "../protocol/version.ts";
import { errorOfRequest, MercuryRefusal, MercuryWireError } from "./errors.ts";
import { OutcomeWatch } from "./outcome-watch.ts";
import { RowFeed } from "./row-feed.ts";
import { type Content, rowOf } from "./rows.ts";
import { type AnySchema, jsonSchemaOf, type Outcome, parsedOutcome } from "./schemas.ts";

/** A way to a runner. */
export interface Channel extends Transport {
  /** Ends the conversation: after the work that was accepted, or `now`. */
  close(now: boolean): void;
  /** Asked once the input has ended: the error for whatever was still waiting. */
  ended?(): Promise<Error>;
}

/** What a host does when the runner speaks to it. */
export interface Callbacks {
  /** Decides an ask. The signal aborts when the ask no longer waits. Without this, every ask is denied. */
  onPermissionRequest?(ask: Ask, request: { signal: AbortSignal }): Answer | Promise<Answer>;
  /** Answers an MCP server's question. The signal aborts when it no longer waits. Without this, each is cancelled. */
  onElicitation?(
    elicitation: Elicitation,
    request: { signal: AbortSignal },
  ): ElicitationAnswer | Promise<ElicitationAnswer>;
  /** The page that a question sent the user to has done its job. */
  onElicitationComplete?(completion: ElicitationComplete): void;
  /** For an editor: lets the file tools see unsaved text, and change it. */
  openFiles?: OpenFiles;
  /** A change that had to wait for the end of a turn has taken effect. */
  onApplied?(applied: Applied): void;
  /** The rows of an `attach` come next. When they are the `whole` session, they replace those shown before. */
  onReplay?(replay: { whole: boolean }): void;
}

export interface InitializeOptions {
  host?: { name: string; version: string };
  /** What every answer must fit, unless its prompt has a schema of its own. */
  schema?: AnySchema;
  /** Adds the rows of a reply as it streams. */
  partial?: boolean;
  /** Keeps what `rewind` needs to take files back. */
  fileCheckpoints?: boolean;
  /** A person is at a screen, so asks never expire. */
  attended?: boolean;
}

export interface InputOptions {
  /** The handle for `withdraw` and `rewind`. One is made up unless it is given. */
  id?: string;
  priority?: Priority;
}

export interface PromptOptions<Value = unknown> extends InputOptions {
  schema?: AnySchema<Value>;
}

export interface RewindOptions {
  mode?: ParamsOf<"session/rewind">["mode"];
  dryRun?: boolean;
  /** Leaves the files that were inferred from a shell call as they are. */
  skipInferred?: boolean;
  /** Leaves these files as they are. */
  keepFiles?: string[];
}

/** An input's id, and whether it was new to the session. */
export type Receipt = ResultOf<"queue/add"> & { id: string };

const NOBODY: Answer = { outcome: "deny", message: "this program has no way to approve calls" };

export class MercurySession extends RowFeed implements AsyncDisposable {
  /** The number of the latest row: where a later `attach` to the same runner goes on from. */
  seq = 0;
  /** Known once `initialize` has answered or a row has come. */
  sessionId: string | undefined;
  readonly #closed = deferred<Error>();
  /** Resolves when the connection has ended, to the reason. */
  readonly closed: Promise<Error> = this.#closed.promise;
  readonly #peer: Peer;
  readonly #outcomes = new OutcomeWatch();
  #schema: AnySchema | undefined;
  #isAttaching = false;
  #isClosing = false;

  constructor(private readonly channel: Channel, private readonly callbacks: Callbacks = {}) {
    super();
    this.#peer = new Peer(channel, {
      request: async (method, params, { signal }) => {
        const { openFiles } = callbacks;
        if (method === "fs/read_text_file" && openFiles) {
          return { content: await openFiles.read(checked(FileReadSchema, params).path, signal) };
        }
        if (method === "fs/write_text_file" && openFiles?.write) {
          const { path, content } = checked(FileWriteSchema, params);
          await openFiles.write(path, content);
          return {};
        }
        if (method === "elicitation/request") {
          return callbacks.onElicitation?.(checked(ElicitationSchema, params), { signal }) ?? { action: "cancel" };
        }
        if (method !== "permission/request") throw new RpcError(CODES.unknownMethod, `There is no method "${method}"`);
        checked(AskSchema, params);
        return callbacks.onPermissionRequest?.(params as Ask, { signal }) ?? NOBODY;
      },
      notification: (method, params) => this.#hear(method, params),
    });
    this.#listen();
  }

  /** Calls any of the runner's methods. */
  async request<Name extends Method>(
    method: Name,
    params: ParamsOf<Name>,
    signal?: AbortSignal,
  ): Promise<ResultOf<Name>> {
    try {
      return await this.#peer.request(method, params, signal) as ResultOf<Name>;
    } catch (error) {
      throw errorOfRequest(error);
    }
  }

  /** Opens the session. `connect` has done this already. */
  async initialize(options: InitializeOptions = {}): Promise<ResultOf<"initialize">> {
    const { host = { name: "mercury-cli-sdk", version: VERSION }, partial = false, schema, attended } = options;
    const result = await this.request("initialize", {
      protocol: PROTOCOL,
      host,
      capabilities: {
        holds_asks: true,
        elicitation: this.callbacks.onElicitation !== undefined,
        partial_rows: partial,
        fs_read_text_file: this.callbacks.openFiles && true,
        fs_write_text_file: this.callbacks.openFiles?.write && true,
      },
      schema: schema && jsonSchemaOf(schema),
      file_checkpoints: options.fileCheckpoints,
      attended,
    });
    this.#schema = schema;
    this.sessionId = result.session_id;
    return result;
  }

  /** Has the rows after this number shown again, or all of them, and has waiting asks put again. */
  async attach(afterSeq = 0, { lastRows }: { lastRows?: number } = {}): Promise<void> {
    this.#isAttaching = true;
    const { seq } = await this.request("session/attach", { after_seq: afterSeq, last_rows: lastRows })
      .finally(() => (this.#isAttaching = false));
    this.seq = Math.max(this.seq, seq);
  }

  /** Queues an input row, and does not wait for its turn. */
  async send(row: InputRow): Promise<Receipt> {
    const { id = crypto.randomUUID() } = row;
    return { id, ...await this.request("queue/add", { ...row, id }) };
  }

  async sendPrompt(content: Content, { schema, ...options }: PromptOptions = {}): Promise<Receipt> {
    return await this.send({ type: "prompt", content, ...options, schema: schema && jsonSchemaOf(schema) });
  }

  /** Queues the user's own command. It needs no approval, and the model reads its output later. */
  sendShell(command: string, options: InputOptions = {}): Promise<Receipt> {
    return this.send({ type: "shell", command, ...options });
  }

  /** Sends words to a crewmate, by its id or name. It reads them at its next tool boundary. */
  sendNote(to: string, content: string, options: Pick<InputOptions, "id"> = {}): Promise<Receipt> {
    return this.send({ type: "note", to, content, ...options });
  }

  /** Resolves to the outcome of the turn that takes the prompt, whatever its status. */
  async prompt<Value>(content: Content, options: PromptOptions<Value> = {}): Promise<Outcome<Value>> {
    const { id = crypto.randomUUID() } = options;
    const outcome = await this.#outcomes.of(id, () => this.sendPrompt(content, { ...options, id }));
    return await parsedOutcome(outcome, options.schema ?? this.#schema as AnySchema<Value> | undefined);
  }

  /** A prompt that joins the running turn at its next step. It rejects with a `MercuryRefusal` if a hook keeps it out. */
  steer(content: Content, options: Pick<InputOptions, "id"> = {}): Promise<Outcome> {
    return this.prompt(content, { ...options, priority: "now" });
  }

  /** A prompt that waits behind all the others. */
  followUp<Value>(content: Content, options: Omit<PromptOptions<Value>, "priority"> = {}): Promise<Outcome<Value>> {
    return this.prompt(content, { ...options, priority: "later" });
  }

  /** Takes back an input that still waits. A `prompt` that waited for its outcome rejects. */
  async withdraw(id: string): Promise<ResultOf<"queue/withdraw">> {
    const result = await this.request("queue/withdraw", { id });
    if (result.withdrawn) this.#outcomes.fail(new MercuryRefusal(`The input "${id}" was withdrawn`, "queue"), id);
    return result;
  }

  /** Ends the running turn, and says whether there was one. `hard` also ends what its commands left running. */
  async interrupt(options: ParamsOf<"turn/interrupt"> = {}): Promise<boolean> {
    return (await this.request("turn/interrupt", options)).interrupted;
  }

  facts(): Promise<Facts> {
    return this.request("session/facts", {});
  }

  /** Goes back to before a prompt. One that cannot be done resolves too, with the outcome `refused`. */
  rewind(id: string, options: RewindOptions = {}): Promise<ResultOf<"session/rewind">> {
    const { mode = "both", dryRun: dry_run, skipInferred: skip_inferred, keepFiles: keep_files } = options;
    return this.request("session/rewind", { user_message_id: id, mode, dry_run, skip_inferred, keep_files });
  }

  setModel(model?: string): Promise<ResultOf<"session/set_model">> {
    return this.request("session/set_model", { model });
  }

  setEffort(effort: Effort): Promise<ResultOf<"session/set_effort">> {
    return this.request("session/set_effort", { effort });
  }

  setMode(mode: Mode): Promise<ResultOf<"session/set_mode">> {
    return this.request("session/set_mode", { mode });
  }

  /** Offers the model crewmates, or takes them away. Those that are running go on. */
  setCrewmates(on: boolean): Promise<ResultOf<"session/set_spawn_switch">> {
    return this.request("session/set_spawn_switch", { switch: "subagents", on });
  }

  /** Stops a crewmate, or any other background work. */
  stopAgent(id: string, note?: string): Promise<ResultOf<"agent/stop">> {
    return this.request("agent/stop", { agent_id: id, note });
  }

  /** Has a crewmate that ended go on, in the background. */
  resumeAgent(id: string, note?: string): Promise<ResultOf<"agent/resume">> {
    return this.request("agent/resume", { agent_id: id, note });
  }

  /** Ends the session once the work that it accepted is done, or `now`. */
  async close({ now = false } = {}): Promise<void> {
    this.#isClosing = true;
    this.channel.close(now);
    await this.closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close({ now: true });
  }

  async #listen(): Promise<void> {
    const fault = await this.#peer.listen().then(() => undefined, (error: Error) => error);
    if (fault) this.channel.close(true);
    const ended = await this.channel.ended?.() ?? new MercuryWireError("The connection to Mercury has closed");
    // A broken pipe says less than the exit that caused it.
    const reason = fault && !("code" in fault) ? fault : ended;
    this.#peer.end(reason);
    this.#outcomes.fail(reason);
    this.endRows(this.#isClosing ? undefined : reason);
    this.#closed.resolve(reason);
  }

  #hear(method: string, params: unknown): void {
    if (method === "row") this.#see(rowOf(params));
    if (method === "session/applied") this.callbacks.onApplied?.(params as Applied);
    if (method === "elicitation/complete") this.callbacks.onElicitationComplete?.(params as ElicitationComplete);
    if (method !== "session/replaying") return;
    this.#isAttaching = false;
    this.callbacks.onReplay?.(params as { whole: boolean });
  }

  #see(row: Row): void {
    // What comes between an attach and its replay is in the replay too.
    if (this.#isAttaching) return;
    this.seq = row.seq;
    this.sessionId = row.session_id;
    this.#outcomes.see(row);
    this.show(row);
  }
}
