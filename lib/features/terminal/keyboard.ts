import type { Effect } from "../../permissions/effects.ts";
import { BASH } from "../../tools/shell/bash.ts";
import { findBash } from "../../tools/shell/find-bash.ts";
import { commandEffects } from "../../tools/shell/shell-tool.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { runProgram } from "../../workspace/processes.ts";
import { shellQuote } from "../../workspace/shell-quote.ts";
import { ENTER, piecesOf } from "./keys.ts";
import { likelyReader, type Reader } from "./reader.ts";
import { EMPTY_LINE, INTERRUPT, KILL_LINE, type TypedLine, typeOn } from "./typed-line.ts";

const unknown = (reason: string): Effect => ({ kind: "hazard", hazard: "outside", reason, unknown: true });
const UNKNOWN_LINE = unknown(
  "What this runs cannot be known, since it uses the shell's history, completion or editing keys. "
    + "<C-c> and the whole line, typed out, can be judged.",
);
const OPENS_TEXT = /['"`]|<<|\\$/;
const MAY_GO_ON = /['"`({[|&<]|\b(if|for|while|until|case|select|function|coproc)\b/;
const HIDDEN_SHELL = unknown("What this runs cannot be known, since the shell that reads it is out of sight.");

/** What starting a command in a terminal does. It is opaque, since keys can make any program do more than its line says. */
export async function startEffects(command: string, keys: string, toolEnv: ToolEnv): Promise<Effect[]> {
  const effects = await commandEffects(BASH, command, toolEnv.shellFolder, toolEnv);
  const typed = await new Keyboard(command, toolEnv).effects(
    piecesOf(keys),
    likelyReader(command, toolEnv.shellFolder),
  );
  return [...effects, { kind: "use", subject: command, harmless: true, opaque: true }, ...typed];
}

/** All that has been typed into one terminal, as far as it bears on judging the next keys. */
export class Keyboard {
  #line: TypedLine = EMPTY_LINE;
  /** Whether some of the line was typed while another program was in front, which may or may not have taken it. */
  #hasStrays = false;
  /** The entered lines of a command that the shell is waiting for the rest of. */
  #unfinished: Promise<string[]> = Promise.resolve([]);
  /** Variables that a typed line may have set. */
  readonly #named = new Set<string>();

  constructor(private readonly command: string, private readonly toolEnv: ToolEnv) {
    this.#noteNames(command);
  }

  async effects(pieces: readonly string[], { kind, folder }: Reader): Promise<Effect[]> {
    const using = { kind: "use", subject: this.command } as const;
    const isHarmless = pieces.every((piece) => piece === INTERRUPT);
    if (isHarmless) return [{ ...using, harmless: true }];
    const { entered, isKnown, line } = typeOn(kind === "shell" && this.#hasStrays ? EMPTY_LINE : this.#line, pieces);
    const lines = [...pieces[0] === INTERRUPT ? [] : await this.#unfinished, ...entered];
    if (kind === "program") {
      const code = [...entered, line.text].join("\n");
      const mentions = (await this.#judge(`node -e ${shellQuote(code)}`)).filter((effect) => effect.kind !== "command");
      return [{ ...using, opaque: true }, ...mentions, ...folder ? await this.#ifRunAlone(entered, folder) : []];
    }
    const effects: Effect[] = [{ ...using, harmless: true }];
    if (entered.length > 0) effects.push(...await this.#judge(lines.join("\n"), folder));
    // A program, or C-c, may take the line that opens a quote, and leave the quoted lines for the shell.
    if (lines.slice(0, -1).some((each) => OPENS_TEXT.test(each))) {
      effects.push(...await this.#ifRunAlone(entered, folder));
    }
    if (!isKnown) effects.push(UNKNOWN_LINE);
    if (kind === "hidden" && entered.length > 0) effects.push(HIDDEN_SHELL);
    return effects;
  }

  /** For lines that may reach the shell by accident. Most are not shell at all, so only what is certain of them counts. */
  async #ifRunAlone(lines: string[], folder: string | undefined): Promise<Effect[]> {
    const effects = (await Promise.all(lines.map((line) => this.#judge(line, folder)))).flat();
    return effects
      .filter((effect) => effect.kind !== "unknown-read" && (effect.kind !== "hazard" || effect.hazard !== "outside"))
      .map((effect) => (effect.kind === "command" ? { ...effect, readOnly: true } : effect));
  }

  /** Notes a piece, and returns what to send for it. A shell's line is first cleared of keys that were not meant for it. */
  press(piece: string, { kind }: Reader): string {
    const mustClear = kind === "shell" && this.#hasStrays;
    const { entered, line } = typeOn(mustClear ? EMPTY_LINE : this.#line, [piece]);
    this.#line = line;
    this.#hasStrays = kind !== "shell" && (line.text !== "" || !line.isKnown);
    if (piece === INTERRUPT) this.#unfinished = Promise.resolve([]);
    if (piece === ENTER) this.#noteNames(entered.join());
    if (piece === ENTER && kind === "shell") {
      this.#unfinished = this.#unfinished.then(async (earlier) => {
        const lines = [...earlier, ...entered];
        return await this.#isUnfinished(lines.join("\n")) ? lines : [];
      });
    }
    return mustClear ? KILL_LINE + piece : piece;
  }

  #noteNames(line: string): void {
    for (const [name] of line.matchAll(/(?<![\w${])[A-Za-z_]\w*/g)) this.#named.add(name);
  }

  #judge(script: string, folder = this.toolEnv.shellFolder): Promise<Effect[]> {
    const env = Object.fromEntries(Object.entries(this.toolEnv.childEnv()).filter(([name]) => !this.#named.has(name)));
    return commandEffects(BASH, script, folder, { ...this.toolEnv, childEnv: () => env });
  }

  /** Bash itself says, since a parser that disagreed with it would judge another command than the one that runs. */
  async #isUnfinished(script: string): Promise<boolean> {
    if (/(?<!\\)(\\\\)*\\$/.test(script)) return true;
    if (!MAY_GO_ON.test(script)) return false;
    const { place } = this.toolEnv;
    const options = { cwd: place.userHome, env: { LC_ALL: "C" }, input: `${script}\n` };
    const checked = await runProgram([findBash(place.env, place.platform), "--norc", "-n"], options).catch(() => {});
    return !checked || /unexpected (EOF|end of file)|end-of-file/.test(checked.stderr);
  }
}
