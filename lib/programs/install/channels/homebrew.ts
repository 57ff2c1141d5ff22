import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { MercuryError } from "../../../protocol/errors.ts";
import { VERSION } from "../../../protocol/version.ts";
import { runProgram, startProcess } from "../../../workspace/processes.ts";
import { readText } from "../../../workspace/read-text.ts";
import { writeFileSafely } from "../../../workspace/write-file.ts";
import { defaultVersionsPath, readPointer } from "../versions-folder.ts";
import type { UpdateContext, Updater } from "./updater.ts";

const FORMULA_WITHOUT_RECEIPT = "Whq02/mercury/mercury";

const json = v.pipe(v.string(), v.parseJson());
const Receipt = v.pipe(
  json,
  v.object({ source: v.object({ tap: v.pipe(v.string(), v.regex(/^\w[\w-]*\/[\w-]+$/)) }) }),
);
const Outdated = v.pipe(json, v.object({ formulae: v.array(v.object({ current_version: v.string() })) }));

/** Has Homebrew upgrade the formula that it installed. The program lies in `<prefix>/Cellar/<name>/<version>/libexec`. */
export function homebrewUpdater({ place, folder, confirm, onOutput }: UpdateContext): Updater {
  const keg = dirname(folder);
  const name = basename(dirname(keg));
  const prefix = join(keg, "..", "..", "..");
  const receipt = v.safeParse(Receipt, readText(join(keg, "INSTALL_RECEIPT.json")));
  const formula = receipt.success ? `${receipt.output.source.tap}/${name}` : FORMULA_WITHOUT_RECEIPT;
  // A Mac can have two Homebrews, and only the one that owns this copy can upgrade it.
  const brew = existsSync(join(prefix, "bin", "brew")) ? join(prefix, "bin", "brew") : "brew";
  const options = { cwd: place.userHome, env: place.env };
  const pointer = join(defaultVersionsPath(place), "previous-homebrew.txt");

  return {
    previous: () => readPointer(pointer),

    async latest() {
      // It exits 1 when something is outdated, so only its answer tells a failure apart.
      const { stdout, stderr } = await runProgram([brew, "outdated", "--json=v2", formula], options);
      const answer = v.safeParse(Outdated, stdout);
      if (!answer.success) throw new MercuryError(`Cannot ask Homebrew about "${formula}": ${stderr.trim()}`);
      return answer.output.formulae[0]?.current_version ?? VERSION;
    },

    async update() {
      const from = VERSION;
      if (!await confirm(`Homebrew installed Mercury. Run brew upgrade ${formula}?`)) {
        return { status: "declined", from, to: from };
      }
      const decoder = new TextDecoder();
      const relay = (chunk: Uint8Array) => onOutput(decoder.decode(chunk, { stream: true }));
      const child = await startProcess([brew, "upgrade", formula], { ...options, onStdout: relay, onStderr: relay });
      const { code } = await child.exited;
      if (code !== 0) throw new MercuryError(`Cannot update: brew upgrade ${formula} exited ${code}`);

      const linked = join(prefix, "opt", name, "bin", "mercury");
      const command = existsSync(linked) ? linked : join(folder, "mercury");
      const to = (await runProgram([command, "--version"], options)).stdout.trim().replace(/^mercury /, "");
      if (to === from) return { status: "current", from, to };
      writeFileSafely(pointer, `${from}\n`);
      return { status: "updated", from, to };
    },

    rollBack() {
      const version = readPointer(pointer) ?? "<version>";
      const commands = [
        "brew tap-new local/older",
        `brew extract --version=${version} ${formula} local/older`,
        `brew unlink ${formula}`,
        `brew install local/older/${name}@${version}`,
      ];
      throw new MercuryError(`Cannot roll back: only Homebrew can. Run:\n  ${commands.join(" && ")}`);
    },
  };
}
