import { Buffer } from "node:buffer";
import { plain } from "../../protocol/plain.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { type Child, type Exit, type ProcessOptions, startProcess } from "../../workspace/processes.ts";
import { Excerpt, type Excerpted } from "../excerpt.ts";
import type { ToolEnv } from "../tool-env.ts";
import type { CallContext, Progress } from "../tool.ts";
import { shellEnv } from "./bash-script.ts";
import type { Command } from "./command.ts";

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
  options: Pick<ProcessOptions, "signal" | "onStdout" | "onStderr">,
): Promise<Child> {
  const { folder, timeoutMs, confinement } = command;
  const env = shellEnv(toolEnv.childEnv(), folder);
  const piecewise = confinement?.confineEach?.(command.text);
  const text = piecewise ?? command.text;
  const { argv, ...launch } = command.dialect.launch({ ...command, text }, env, toolEnv.place.platform);
  const words = confinement && piecewise === undefined ? confinement.confine(argv, folder) : argv;
  const child = await startProcess(words, { ...launch, ...options, cwd: folder, env, timeoutMs });
  toolEnv.adopt(child);
  return child;
}

/** Dropping an escape sequence can join the halves of a secret, so masking comes again after it. */
export const shownOutput = (text: string, toolEnv: ToolEnv): string => toolEnv.mask(plain(text));

/** Shows a running call's latest line once a second, until `work` is done. */
export function withProgress<Result>(
  work: Promise<Result>,
  excerpt: Excerpt,
  { toolEnv, progress }: CallContext,
  facts: () => Progress,
): Promise<Result> {
  const started = performance.now();
  const ticker = setInterval(() => {
    const elapsed_s = Math.round((performance.now() - started) / 1000);
    progress({ ...facts(), line: shownOutput(excerpt.lastLine, toolEnv) || undefined, elapsed_s });
  }, PROGRESS_MS);
  return work.finally(() => clearInterval(ticker));
}

/** Runs one command to its end. */
export async function runCommand(command: Command, maxOutputChars: number, context: CallContext): Promise<Outcome> {
  const { toolEnv, signal } = context;
  const excerpt = new Excerpt(toolEnv, maxOutputChars);
  const decoder = new TextDecoder();
  const report: Uint8Array[] = [];
  let [bytes, finished] = [0, false];
  const onStdout = (chunk: Uint8Array) => {
    bytes += chunk.length;
    if (!finished) excerpt.push(decoder.decode(chunk, { stream: true }));
  };
  const onReport = (chunk: Uint8Array) => finished || report.push(chunk);
  const child = await startCommand(command, toolEnv, {
    signal,
    onStdout,
    onStderr: command.reportFolder ? onReport : onStdout,
  });

  const facts = () => ({ source: command.dialect.source, bytes, budget_ms: command.timeoutMs });
  const exit = await withProgress(child.exited, excerpt, context, facts);
  finished = true;

  const [startupErrors = "", reported] = Buffer.concat(report).toString().split("\0");
  excerpt.push(decoder.decode() + startupErrors);
  const { text, file } = excerpt.finish();
  const endFolder = reported && absolutePath(reported.replace(/\n$/, ""), toolEnv.place);
  return { ...exit, text: shownOutput(text, toolEnv), file, folder: endFolder || undefined };
}
