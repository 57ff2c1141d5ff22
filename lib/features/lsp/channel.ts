// Language servers and debug adapters frame their messages alike: a Content-Length header, then JSON.
import { connect } from "node:net";
import { PassThrough } from "node:stream";
import { StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import type { Confinement } from "../../permissions/sandbox/confinement.ts";
import { tailOf } from "../../tools/text.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import type { Env } from "../../workspace/place.ts";
import { startProcess } from "../../workspace/processes.ts";

const COMPLAINT_CHARS = 600;

export interface Channel {
  reader: StreamMessageReader;
  writer: StreamMessageWriter;
  /** Aborts when the program has gone. The reason is an error that says how, with its last words. */
  gone: AbortSignal;
  end(): Promise<void>;
}

interface ChannelOptions {
  cwd: string;
  env?: Env;
  /** That of the call which starts it. */
  confinement?: Confinement;
  /** For a program that serves on loopback in place of its standard streams: finds the port in what it prints. */
  port?: RegExp;
}

/** Starts a program, in the sandbox if there is one, and connects to it. */
export async function openChannel(
  argv: string[],
  toolEnv: ToolEnv,
  { cwd, env, port, confinement = toolEnv.sandbox }: ChannelOptions,
): Promise<Channel> {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const gone = new AbortController();
  let complaint = "";
  const child = await startProcess(confinement?.confine(argv, cwd) ?? argv, {
    cwd,
    env: { ...toolEnv.childEnv(), ...env },
    stdin: true,
    startsJobs: true,
    onStdout: port ? dialler(port, input, output) : (chunk) => output.write(chunk),
    onStderr: (chunk) => (complaint = tailOf(complaint + new TextDecoder().decode(chunk), COMPLAINT_CHARS)),
  });
  toolEnv.adopt(child);
  if (!port) input.on("data", child.write);
  child.exited.then(({ code }) => {
    gone.abort(new Error([`it exited with code ${code}`, complaint.trim()].filter(Boolean).join(": ")));
  });

  const reader = new StreamMessageReader(output);
  reader.partialMessageTimeout = 0;
  // After one bad frame, nothing says where the next begins.
  reader.onError(() => {
    gone.abort(new Error("it printed something that is not a message of its protocol"));
    child.end();
  });
  return { reader, writer: new StreamMessageWriter(input), gone: gone.signal, end: child.end };
}

/** Listens to a program's output until it names its port, and then joins the streams to that. */
function dialler(pattern: RegExp, input: PassThrough, output: PassThrough): (chunk: Uint8Array) => void {
  let printed = "";
  let port: string | undefined;
  return (chunk) => {
    if (port) return;
    port = pattern.exec(printed += new TextDecoder().decode(chunk))?.[1];
    // A broken connection is found out by the program's exit, or by the wait for its answer.
    if (port) input.pipe(connect(Number(port), "127.0.0.1").on("error", () => {})).pipe(output);
  };
}
