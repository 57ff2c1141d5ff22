import { deferred } from "../protocol/deferred.ts";
import type { InputRow } from "../protocol/inputs.ts";
import { linesOf } from "../protocol/lines.ts";
import type { Row, RowOf } from "../protocol/rows.ts";
import { errorOfExit, type Exit, MercuryUsageError } from "./errors.ts";
import { type ProcessOptions, type SessionFlags, sessionWords, wordsOf } from "./options.ts";
import { RowFeed } from "./row-feed.ts";
import { type Content, inputRowOf, parseRow } from "./rows.ts";
import { type AnySchema, jsonSchemaOf, type Outcome, parsedOutcome } from "./schemas.ts";
import type { MercuryProcess } from "./start-mercury.ts";
import { startWithTools, type ToolOptions } from "./start-with-tools.ts";

export interface RunOptions<Value = unknown> extends ProcessOptions, SessionFlags, ToolOptions {
  /** The one prompt. Without it, `send` gives the inputs and `closeInput` says that there are no more. */
  prompt?: Content;
  schema?: AnySchema<Value>;
  /** Adds the rows of a reply as it streams. */
  partial?: boolean;
  /** Seconds, or a span such as `"10m"`. */
  maxTime?: number | string;
}

/** The words that `run` starts Mercury with. The prompt is never among them: it travels on standard input. */
export function argvOf(options: RunOptions): string[] {
  const { schema, partial, maxTime } = options;
  const own = Object.entries({ schema: schema && jsonSchemaOf(schema), partial, maxTime })
    .flatMap(([name, value]) => wordsOf(name, value));
  return ["run", "--input=rows", "--format=rows", ...own, ...sessionWords(options)];
}

/**
 * Starts a run, in which nobody answers asks.
 *
 * ```ts
 * const { status, answer } = await run("Why does the build fail?").outcome;
 * ```
 */
export function run<Value = unknown>(prompt: Content, options?: Omit<RunOptions<Value>, "prompt">): MercuryRun<Value>;
export function run<Value = unknown>(options: RunOptions<Value>): MercuryRun<Value>;
export function run<Value>(first: Content | RunOptions<Value>, rest?: RunOptions<Value>): MercuryRun<Value> {
  const options = typeof first === "string" || Array.isArray(first) ? { ...rest, prompt: first } : first;
  const started = new MercuryRun<Value>(startWithTools(options, argvOf), options.schema);
  if (options.prompt !== undefined) {
    started.send(options.prompt);
    started.closeInput();
  }
  return started;
}

export class MercuryRun<Value = unknown> extends RowFeed implements AsyncDisposable {
  readonly #session = deferred<RowOf<"session">>();
  readonly #outcome = deferred<Outcome<Value>>();
  /** Holds the rows from the first, so that a loop which starts late misses none. */
  readonly #rows = super[Symbol.asyncIterator]();
  readonly #child: MercuryProcess;

  readonly session: Promise<RowOf<"session">> = this.#session.promise;
  /** The last turn's outcome, once Mercury has exited. It rejects only when there was none. */
  readonly outcome: Promise<Outcome<Value>> = this.#outcome.promise;
  readonly exit: Promise<Exit>;

  constructor(child: MercuryProcess, private readonly schema?: AnySchema<Value>) {
    super();
    this.#child = child;
    this.exit = child.exit;
    this.#read().then(() => this.endRows(), (error) => {
      this.terminate();
      this.#session.reject(error);
      this.#outcome.reject(error);
      this.endRows(error);
    });
  }

  override [Symbol.asyncIterator](): AsyncIterator<Row> {
    return this.#rows;
  }

  send(input: Content | InputRow): void {
    this.#child.write(`${JSON.stringify(inputRowOf(input))}\n`);
  }

  /** The run ends once it has answered all that it was sent. */
  closeInput(): void {
    this.#child.closeInput();
  }

  /** Ends the run as Ctrl+C would. The running turn's outcome is `interrupted`. */
  interrupt(): void {
    this.#child.signal("SIGINT");
  }

  /** The same, by SIGTERM. */
  terminate(): void {
    this.#child.signal("SIGTERM");
  }

  /** Ends it at once, with no outcome. */
  kill(): void {
    this.#child.signal("SIGKILL");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.terminate();
    await Promise.allSettled([this.exit]);
  }

  async #read(): Promise<void> {
    let outcome: RowOf<"outcome"> | undefined;
    let isInTurn = false;
    let refusal: string | undefined;
    const reading = async () => {
      for await (const line of linesOf(this.#child.input)) {
        const row = parseRow(String(line));
        if (row.type === "session") this.#session.resolve(row);
        if (row.type === "turn" || row.type === "outcome") isInTurn = row.type === "turn";
        if (row.type === "outcome") outcome = row;
        if (row.type === "notice" && row.code === "input_refused") refusal = row.text;
        this.show(row);
      }
    };
    const [exit] = await Promise.all([this.exit, reading()]);
    if (outcome && !isInTurn) return this.#outcome.resolve(await parsedOutcome(outcome, this.schema));
    throw exit.code === 0 ? new MercuryUsageError(refusal ?? "The run was sent no prompt") : errorOfExit(exit);
  }
}
