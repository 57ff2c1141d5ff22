// The two checks that a payload passes before it becomes the command.
import { dirname } from "node:path";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import type { Env } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";
import { checkPayload, type Finding, readManifest } from "./manifest.ts";

const SMOKE_TIMEOUT_MS = 60_000;

interface Expected {
  version: string;
  target: string;
  allowUnsigned: boolean;
}

/** Refuses a payload that is not whole, not the publisher's, or not the one that was asked for. Runs none of it. */
export async function admit(folder: string, { version, target, allowUnsigned }: Expected): Promise<Finding> {
  const refusal = (reason: string) => new MercuryError(`Cannot use Mercury ${version} for ${target}: ${reason}`);
  const finding = await checkPayload(folder);
  const { verdict, detail } = finding;
  if (verdict === "unsigned" && !allowUnsigned) {
    throw refusal(`${detail}; pass --allow-unsigned if you trust where it came from`);
  }
  if (verdict !== "signed" && verdict !== "unsigned") {
    throw refusal(`${detail} (${verdict}); fetch it again from its publisher`);
  }
  const found = readManifest(folder)!;
  if (found.version !== version || found.target !== target) {
    throw refusal(`the payload is ${found.version} for ${found.target}; fetch it again from its publisher`);
  }
  return finding;
}

/** Refuses a program that does not start here and name its version. */
export async function smokeTest(command: string[], version: string, env: Env): Promise<void> {
  const options = { cwd: dirname(command.at(-1)!), env, timeoutMs: SMOKE_TIMEOUT_MS };
  const { code, stdout, stderr } = await runProgram([...command, "--version"], options)
    .catch((error) => ({ code: 1, stdout: "", stderr: messageOf(error) }));
  if (code === 0 && stdout.trim() === `mercury ${version}`) return;
  const answer = (stdout + stderr).trim().slice(0, 300);
  throw new MercuryError(`Cannot use Mercury ${version}: its --version exited ${code} with "${answer}"`);
}
