import { Buffer } from "node:buffer";
import { plain } from "../../protocol/plain.ts";
import { within } from "../../protocol/waiting.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { type Child, type Exit, type ProcessOptions, startProcess } from "../../workspace/processes.ts";
import { Excerpt, type Excerpted } from "../excerpt.ts";
import type { ToolEnv } from "../tool-env.ts";
import type { CallContext, Progress } from "../tool.ts";
import { mayStartJobs } from "./bash-script.ts";
import { CleanStream } from "./clean-stream.ts";
import type { Command, RunningCommand } from "./command.ts";
import { RunFolder } from "./fold-runs.ts";
import { programEnv } from "./program-env.ts";

const PROGRESS_MS = 1000;

export interface Outcome extends Exit, Excerpted {
  /** Where the shell ended up, if it was asked and got to say. */
  folder?: string;
}

export const endingOf = ({ code, signal }: Exit): string => (signal ? `Ended by ${signal}` : `Exit code ${code}`);

/** Starts one command in a fresh shell. What it leaves in the background lives until the tool environment closes. */
export async function startCommand(
  command: Command,
  toolEnv: ToolEnv,
  options: Pick<ProcessOptions, "onStdout" | "onStderr">,
): Promise<Child> {
  const { folder, timeoutMs, confinement } = command;
  const env = await programEnv(toolEnv, command);
  const lasting = command.lasting || mayStartJobs(command.text);
  const piecewise = confinement?.confineEach?.(command.text, { lasting });
  const text = piecewise ?? command.text;
  const { argv, ...launch } = command.dialect.launch({ ...command, text }, env, toolEnv.place.platform);
  const words = confinement && piecewise === undefined ? confinement.confine(argv, folder, { lasting }) : argv;
  const child = await startProcess(words, { ...launch, ...options, cwd: folder, env, timeoutMs });
  toolEnv.adopt(child);
  return child;
}

/** Dropping an escape sequence can join the halves of a secret, so masking comes again after it. */
export const shownOutput = (text: string, toolEnv: ToolEnv): string => toolEnv.mask(plain(text));

/** Shows a running call's latest line once a second, until `work` is done. */
export function withProgress<Result>(
  work: Promise<Result>,
  output: { lastLine: string },
  { toolEnv, progress }: CallContext,
  facts: () => Progress,
): Promise<Result> {
  const started = performance.now();
  const ticker = setInterval(() => {
    const elapsed_s = Math.round((performance.now() - started) / 1000);
    progress({ ...facts(), line: shownOutput(output.lastLine, toolEnv) || undefined, elapsed_s });
  }, PROGRESS_MS);
  return work.finally(() => clearInterval(ticker));
}

/** Runs one command to its end. Where there is a background, it is left running at its timeout, or at the user's word. */
export async function runCommand(
  command: Command,
  maxOutputChars: number,
  context: CallContext,
): Promise<Outcome | RunningCommand> {
  const { toolEnv, signal } = context;
  const { timeoutMs } = command;
  const canMove = context.startInBackground !== undefined && timeoutMs !== undefined;
  const [excerpt, folder] = [new Excerpt(toolEnv, maxOutputChars), new RunFolder()];
  const stream = new CleanStream(toolEnv.secrets, (text) => excerpt.push(folder.push(text)), false);
  const report: Uint8Array[] = [];
  let [bytes, finished] = [0, false];
  const onStdout = (chunk: Uint8Array) => {
    bytes += chunk.length;
    if (!finished) stream.push(chunk);
  };
  const onReport = (chunk: Uint8Array) => finished || report.push(chunk);
  const onStderr = command.reportFolder ? onReport : onStdout;
  signal.throwIfAborted();
  const started = { ...command, timeoutMs: canMove ? undefined : timeoutMs };
  const child = await startCommand(started, toolEnv, { onStdout, onStderr });

  // An interrupt ends it only for as long as the call waits for it.
  signal.addEventListener("abort", child.end);
  if (signal.aborted) child.end();
  const waiting = canMove ? toolEnv.foreground.hold(within(timeoutMs, child.exited)) : child.exited;
  const facts = () => ({ source: command.dialect.source, bytes, budget_ms: timeoutMs });
  const exit = await withProgress(waiting, stream, context, facts);
  signal.removeEventListener("abort", child.end);

  if (typeof exit !== "object") {
    stream.flush();
    excerpt.push(folder.finish());
    stream.pause();
    return { command: started, child, stream, text: excerpt.finish().text, cause: exit ?? "timeout" };
  }
  finished = true;
  const [startupErrors = "", reported] = Buffer.concat(report).toString().split("\0");
  if (startupErrors) stream.push(Buffer.from(startupErrors));
  stream.end();
  excerpt.push(folder.finish());
  const endFolder = reported && absolutePath(reported.replace(/\n$/, ""), toolEnv.place);
  return { ...exit, ...excerpt.finish(), folder: endFolder || undefined };
}
