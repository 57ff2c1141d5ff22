// What training on a saved box and on a rented machine have in common.
import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MercuryError, messageOf } from "../../../protocol/errors.ts";
import { unpack } from "../../../workspace/unpack.ts";
import { PYTHON } from "../python/python.ts";
import { runTask, type Task, type Workshop } from "../workshop.ts";
import type { Run } from "./run.ts";

export const INSTALL_SSH = "install OpenSSH";

/** A shell that nobody logs in to leaves out the folders that uv is installed in. */
export const WITH_UV = `PATH="$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:$PATH"`;

export const TRAIN_COMMAND = `${PYTHON.map((word) => `"${word}"`).join(" ")} train.py`;

interface Remote {
  /** `ssh`, up to and including the host. */
  ssh: string[];
  /** The run's folder over there, as a shell reads it. */
  folder: string;
}

/** Replaces the run's `out` folder with the remote one, once that has arrived whole. */
export async function fetchOutput(
  { ssh, folder }: Remote,
  run: Run,
  limits: Pick<Task, "signal" | "timeoutMs">,
  workshop: Workshop,
): Promise<void> {
  const action = "fetch what was trained";
  const [archive, arrived, out] = [join(run.folder, "out.tgz"), join(run.folder, "arrived"), join(run.folder, "out")];
  const file = openSync(archive, "w");
  let failure: unknown;
  function onStdout(chunk: Uint8Array): void {
    try {
      writeFileSync(file, chunk);
    } catch (error) {
      failure = error;
    }
  }
  try {
    const task = { ...limits, action, install: INSTALL_SSH, cwd: run.folder, onStdout };
    await runTask([...ssh, `tar -czf - -C ${folder}/out .`], task, workshop).finally(() => closeSync(file));
    if (failure) throw new MercuryError(`Cannot ${action} into "${run.folder}": ${messageOf(failure)}`);
    rmSync(arrived, { recursive: true, force: true });
    await unpack(archive, arrived);
    rmSync(out, { recursive: true, force: true });
    renameSync(arrived, out);
  } finally {
    rmSync(archive);
  }
}
