import process from "node:process";
import { run } from "../../lib/doors/run.ts";
import { UsageError } from "../../lib/protocol/errors.ts";
import type { Row } from "../../lib/protocol/rows.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { timeSpan } from "../flag-values.ts";
import { launchSession } from "../launch-session.ts";
import { stdout, warn } from "../output.ts";
import { FORMATS } from "../run-formats.ts";
import { about, withSessionFlags } from "../session-flags.ts";
import { endingSignal } from "../signals.ts";
import { readStdin, stdinIsPiped } from "../stdin.ts";
import { swallowedPrompt } from "../swallowed-prompt.ts";

const SILENCE_MS = 1000;

async function textFrom(argument: string | undefined, onSilence: () => void): Promise<string> {
  if (argument === "-" || (argument === undefined && stdinIsPiped())) return await readStdin();
  const piped = argument?.trim() && stdinIsPiped() ? await readStdin(SILENCE_MS, onSilence) : "";
  return piped.trim() ? `${argument}\n\n<stdin>\n${piped.replace(/\r?\n$/, "")}\n</stdin>` : argument ?? "";
}

async function promptFrom(argument: string | undefined, resume: unknown, onSilence: () => void): Promise<string> {
  const prompt = await textFrom(argument, onSilence);
  if (prompt.trim()) return prompt;
  if (typeof resume === "string") {
    const remedy = "put a prompt after it, or use -c for the latest session";
    throw new UsageError(`There is no prompt: -r took "${resume}" as the session's id or title; ${remedy}`);
  }
  throw new UsageError("There is no prompt: give one as mercury run -- \"<prompt>\", or pipe it in");
}

function rowsFrom(argument: string | undefined): AsyncIterable<Uint8Array> {
  if (argument === undefined || argument === "-") return process.stdin;
  throw new UsageError("--input rows takes no prompt argument: send the prompt as the first row");
}

export default function defineRun(verb: Verb, launch: Launch): void {
  const { place, exitWith } = launch;
  withSessionFlags(verb)
    .argument("[prompt...]", "what to do; - reads it from standard input")
    .optionsGroup("Run:")
    .addOption(new Option("--format <format>", "what to print").choices(["text", "json", "rows"]).default("text"))
    .addOption(
      new Option("--input <format>", about("read one JSON object a line from standard input")).choices(["rows"]),
    )
    .option("--partial", about("with --format rows, add the rows of a reply as it streams"))
    .option("--max-time <time>", about("a deadline: seconds, or 90s, 10m, 1h", "none"), timeSpan)
    .addOption(new Option("--project [dir]").hideHelp())
    .action(async (promptWords, flags) => {
      const { format, partial = false, maxTime, project } = flags;
      if (project) throw new UsageError("--project goes before the command word: mercury --project <dir> run …");
      if (partial && format !== "rows") throw new UsageError("--partial needs --format rows");
      if (flags.input && format !== "rows") throw new UsageError("--input rows needs --format rows");

      const argument = promptWords.length > 0 ? promptWords.join(" ") : swallowedPrompt(flags, place.cwd);
      let isInputCut = false;
      const input = flags.input
        ? rowsFrom(argument)
        : await promptFrom(argument, flags.resume, () => (isInputCut = true));

      let outcome: Extract<Row, { type: "outcome" }> | undefined;
      const show = (row: Row) => {
        if (row.type === "outcome") outcome = row;
        FORMATS[format](row);
      };
      const ended = endingSignal();
      await launchSession(flags, launch, (where, options) => run(where, options, {
        input,
        viewer: { show, partial, echo: false },
        warn,
        signal: AbortSignal.any([ended, stdout.closed]),
        maxTimeMs: maxTime,
        isInputCut,
      }));

      const failed = outcome && outcome.status !== "completed";
      await stdout.drained();
      if (stdout.closed.aborted) {
        warn(`Cannot write the output: its reader closed early (${stdout.closed.reason.code})`);
      }
      if (ended.aborted) exitWith(ended.reason);
      else if (failed || stdout.closed.aborted) exitWith(1);
    });
}
