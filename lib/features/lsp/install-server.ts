import { MercuryError, UsageError } from "../../protocol/errors.ts";
import { findProgram } from "../../workspace/find-program.ts";
import type { Place } from "../../workspace/place.ts";
import { runProgram, startProcess } from "../../workspace/processes.ts";
import { remedyOf, type ServerSpec } from "./catalogue.ts";
import { programOf } from "./known-servers.ts";

const PROOF_MS = 5000;

/** Where a server is installed. Nothing of the project's is run to find that out. */
export async function installedAt(spec: ServerSpec, place: Place): Promise<string | undefined> {
  const program = programOf(spec, place);
  if (!program || !spec.proof || program !== findProgram(spec.argv[0]!, place)) return program;
  const { code } = await runProgram([program, ...spec.proof], { ...place, cwd: place.userHome, timeoutMs: PROOF_MS });
  return code === 0 ? program : undefined;
}

/** The command that installs a server here. Throws a UsageError when there is none, or its installer is missing. */
export function installCommand(spec: ServerSpec, place: Place): string {
  const remedy = remedyOf(spec, place.platform);
  if ("advice" in remedy) throw new UsageError(`Cannot install "${spec.id}" with one command: ${remedy.advice}`);
  const installer = remedy.run.split(" ")[0]!;
  if (findProgram(installer, place)) return remedy.run;
  throw new UsageError(`Cannot install "${spec.id}": ${installer} is not on PATH; install it, then run ${remedy.run}`);
}

/** Runs the command, and gives the server's path. */
export async function installServer(spec: ServerSpec, place: Place, show: (text: string) => void): Promise<string> {
  const command = installCommand(spec, place);
  const [installer, ...words] = command.split(" ");
  const decoder = new TextDecoder();
  const onOutput = (chunk: Uint8Array) => show(decoder.decode(chunk, { stream: true }));
  // In the project, its own .npmrc or toolchain file would decide what is installed.
  const options = { cwd: place.userHome, env: place.env, onStdout: onOutput, onStderr: onOutput };
  const { code } = await (await startProcess([findProgram(installer!, place)!, ...words], options)).exited;
  const program = await installedAt(spec, place);
  if (program) return program;
  const reason = code === 0
    ? `${command} succeeded, but ${spec.argv[0]} is not on PATH; add the folder that it went to`
    : `${command} exited with code ${code}`;
  throw new MercuryError(`Cannot install "${spec.id}": ${reason}`, "command");
}
