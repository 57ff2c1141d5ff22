import type { Redirect, Redirection } from "unbash";
import type { Input } from "../call.ts";
import { STREAM } from "../findings.ts";
import { UNKNOWN } from "../values.ts";
import { type Expansion, PIPE_PATH } from "./expansion.ts";

/** What a command's redirections leave it with. */
interface Streams {
  input: Input;
  /** Whether its standard output no longer reaches whoever reads it. */
  diverted: boolean;
  /** The file that its standard output goes to. */
  file?: string;
  /** Whether it reads or writes any file. */
  opensFile?: boolean;
  /** Whether it opens a terminal, a socket or another stream that no path effect describes. */
  opensDevice: boolean;
}

/** Reports the reads and writes that redirections make. */
export function judgeRedirections(redirections: readonly Redirection[], expansion: Expansion): Streams {
  const streams: Streams = { input: expansion.frame.input, diverted: false, opensDevice: false };
  for (const redirection of redirections) {
    if (redirection.type === "Redirect") {
      judgeFile(redirection, expansion, streams);
      continue;
    }
    const text = inlineText(redirection, expansion);
    const isStandard = descriptorOf(redirection, 0) === 0;
    streams.input = isStandard ? { from: "text", text } : { from: "pipe", text: UNKNOWN };
  }
  return streams;
}

function descriptorOf({ descriptor }: Redirection, implied: number): number | undefined {
  if (!descriptor) return implied;
  return descriptor.type === "FileDescriptor" ? descriptor.value : undefined;
}

function inlineText(redirection: Exclude<Redirection, Redirect>, expansion: Expansion): string {
  if (redirection.type === "HereString") return redirection.target ? expansion.text(redirection.target) : "";
  const { body, delimiter } = redirection;
  if (body.parts) return expansion.join(body.parts);
  return delimiter?.quoted ? body.text : body.text.replace(/\\\n|\\([$`\\])/g, "$1");
}

function judgeFile(redirection: Redirect, expansion: Expansion, streams: Streams): void {
  const { operator, target } = redirection;
  const { frame, part } = expansion;
  const isInput = operator.startsWith("<");
  const descriptor = descriptorOf(redirection, isInput ? 0 : 1);
  if (descriptor === 1) streams.diverted = true;
  for (const path of target ? expansion.fields(target) : []) {
    const isDuplicate = operator.endsWith("&") && /^(\d+-?|-)$/.test(path);
    if (descriptor === 0) {
      const isStream = isDuplicate || (STREAM.test(path) && path !== "/dev/null");
      const file = frame.walker.findings.resolve(path, expansion.scope.folder);
      streams.input = { file, from: isStream ? "pipe" : "file", text: path === PIPE_PATH ? expansion.piped : UNKNOWN };
    }
    if (isDuplicate || path === "/dev/null" || path === PIPE_PATH) continue;
    if (STREAM.test(path) && (!isInput || /^\/dev\/(tcp|udp)/.test(path))) streams.opensDevice = true;
    if (!STREAM.test(path)) streams.opensFile = true;
    const origin = { part, folder: expansion.scope.folder, remote: frame.remote };
    if (isInput) frame.walker.findings.read(path, "file", origin);
    if (operator.includes(">")) frame.walker.findings.write(path, "change", false, origin);
    if (descriptor === 1) streams.file = frame.walker.findings.resolve(path, origin.folder);
  }
}
