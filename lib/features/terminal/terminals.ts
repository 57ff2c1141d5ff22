import type { Agent } from "../../agent/agent.ts";
import type { Effect } from "../../permissions/effects.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { refuseMasks } from "../../tools/secrets.ts";
import type { CallContext, ToolResult } from "../../tools/tool.ts";
import { Exchange } from "./exchange.ts";
import type { TerminalInput } from "./input.ts";
import { startEffects } from "./keyboard.ts";
import { piecesOf } from "./keys.ts";
import { likelyReader, type Reader } from "./reader.ts";
import { RunningTerminal } from "./running-terminal.ts";
import { INTERRUPT } from "./typed-line.ts";

/** After this long, as when the user was asked, another program may have come to the front. */
const FRESH_MS = 100;

const LAPSED: Effect = {
  kind: "hazard",
  hazard: "outside",
  reason:
    "Git's settings were saved after this terminal started, so the sandbox no longer keeps it from changing them. "
    + "A new terminal needs no approval.",
};

/** An agent's terminals, by the names that it gave them. */
export class Terminals {
  readonly #named = new Map<string, RunningTerminal>();
  readonly #judged = new WeakMap<TerminalInput, { reader: Reader; at: number }>();

  constructor(private readonly agent: Agent) {}

  async effects(input: TerminalInput): Promise<Effect[]> {
    const { toolEnv } = this.agent;
    const { command = "", keys = "" } = input;
    const terminal = this.#terminalFor(input);
    refuseMasks(keys, toolEnv.secrets);
    if (!terminal) {
      if (keys) this.#judged.set(input, { reader: likelyReader(command, toolEnv.shellFolder), at: -Infinity });
      return await startEffects(command, keys, toolEnv);
    }
    if (!keys) return [{ kind: "use", harmless: true }];
    const reader = await terminal.reader();
    this.#judged.set(input, { reader, at: performance.now() });
    const pieces = piecesOf(keys);
    const isLoose = pieces.some((piece) => piece !== INTERRUPT) && terminal.confinement?.hasLapsed?.();
    return [...await terminal.keyboard.effects(pieces, reader), ...isLoose ? [LAPSED] : []];
  }

  async run(input: TerminalInput, context: CallContext): Promise<ToolResult> {
    const terminal = this.#terminalFor(input) ?? await this.#start(input, context);
    const { reader, at = 0 } = this.#judged.get(input) ?? {};
    terminal.isAttended = true;
    try {
      return await new Exchange(terminal, input, context).run(reader, performance.now() - at < FRESH_MS);
    } finally {
      terminal.isAttended = false;
      terminal.confinement?.release?.();
    }
  }

  async #start({ id, command }: TerminalInput, context: CallContext): Promise<RunningTerminal> {
    const terminal = await RunningTerminal.start(id, command!, this.agent.jobs, context);
    this.#named.set(id, terminal);
    return terminal;
  }

  /** Nothing, for a call that starts one. Throws when the call does not fit the terminals that there are. */
  #terminalFor({ id, command }: TerminalInput): RunningTerminal | undefined {
    const terminal = this.#named.get(id) ?? [...this.#named.values()].find(({ task }) => task.id === id);
    if (command === undefined && terminal) return terminal;
    if (command === undefined) {
      const names = [...this.#named.keys()].join(", ") || "none";
      throw new MercuryError(`There is no terminal "${id}": give a command to start it. Those that exist: ${names}.`);
    }
    if (terminal?.task.status !== "running") return undefined;
    throw new MercuryError(
      `Cannot start "${id}": it is still running ${terminal.command}. Send it keys with no command, or use another id.`,
    );
  }
}
