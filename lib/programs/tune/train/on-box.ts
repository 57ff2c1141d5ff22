import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../../protocol/errors.ts";
import { sshCommand, type SshTarget } from "../../host/ssh.ts";
import { INSTALL_UV } from "../python/python.ts";
import { runTask, type Task, type Workshop } from "../workshop.ts";
import { fetchOutput, INSTALL_SSH, TRAIN_COMMAND, WITH_UV } from "./remote.ts";
import { type Run, RUN_FILES } from "./run.ts";
import type { Trainer } from "./trainer.ts";

/** Trains over SSH. Checkpoints wait on the box until a run succeeds, and then all of it is deleted there. */
export function onBox(name: string, target: SshTarget, run: Run, workshop: Workshop): Trainer {
  if (target.os === "windows") {
    throw new UsageError(`Cannot train on "${name}": it runs Windows; choose a Linux or macOS box`);
  }
  const folder = `~/.mercury-tune/${run.id}`;
  return async ({ signal, onLine }) => {
    function there(script: string, more: Partial<Task> = {}, flags: string[] = []): Promise<void> {
      const task = { action: `train on "${name}"`, install: INSTALL_SSH, cwd: run.folder, signal, ...more };
      return runTask([...sshCommand(target, flags), `sh -c '${WITH_UV}; umask 077; ${script}'`], task, workshop);
    }
    await there(`command -v uv || { echo "uv is missing there: ${INSTALL_UV}"; exit 127; }; mkdir -p ${folder}`);
    for (const file of RUN_FILES) {
      await there(`cat > ${folder}/${file}`, { input: readFileSync(join(run.folder, file)) });
    }
    // With a terminal, the trainer is hung up on when the connection ends, however that happens.
    await there(`cd ${folder} && exec ${TRAIN_COMMAND}`, { onLine }, ["-tt"]);
    await fetchOutput({ ssh: sshCommand(target), folder }, run, { signal }, workshop);
    await there(`rm -r ${folder}`).catch(() => workshop.say(`Could not delete ${folder} on "${name}".`));
  };
}
