import { resolve } from "node:path";
import process from "node:process";
import { isatty } from "node:tty";
import { fileLines } from "../../lib/programs/image/file-lines.ts";
import { has256ColorsOnly, IMAGE_PROTOCOLS, imageProtocolOf } from "../../lib/programs/image/protocol.ts";
import type { Size } from "../../lib/workspace/images/formats.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { wholeNumber } from "../flag-values.ts";
import { stdout } from "../output.ts";

const PATIENCE_MS = 1000;

export default function image(verb: Verb, { place }: Launch): void {
  verb
    .argument("<image>", "a PNG or JPEG file")
    .addOption(
      new Option("--protocol <name>", "how to draw it (default: the terminal's best)").choices(IMAGE_PROTOCOLS),
    )
    .option("--cols <n>", "the most columns to take", wholeNumber, 76)
    .action(async (file, options) => {
      const terminal = isatty(1) ? process.stdout : undefined;
      const protocol = options.protocol ?? (terminal ? imageProtocolOf(place.env) : "cells");
      const lines = await fileLines(resolve(place.cwd, file), {
        protocol,
        columns: Math.min(options.cols, terminal?.columns || Infinity),
        // One row is left for the prompt.
        rows: terminal?.rows ? Math.max(1, terminal.rows - 1) : undefined,
        cell: terminal && isatty(0) && protocol !== "cells" ? await askCellSize() : undefined,
        only256Colors: has256ColorsOnly(place.env),
      });
      stdout.write(`${lines.join("\n")}\n`);
    });
}

/** Not every terminal answers this, but all answer the question after it, which tells us to stop waiting. */
function askCellSize(): Promise<Size | undefined> {
  return new Promise((resolve) => {
    let answers = "";
    const timer = setTimeout(finish, PATIENCE_MS);
    function finish() {
      clearTimeout(timer);
      process.stdin.setRawMode(false).pause();
      const [, height, width] = /\[6;([1-9]\d*);([1-9]\d*)t/.exec(answers) ?? [];
      resolve(width ? { width: Number(width), height: Number(height) } : undefined);
    }
    process.stdin.setRawMode(true).on("data", (chunk) => {
      answers += chunk;
      if (/\[\?[\d;]*c/.test(answers)) finish();
    });
    stdout.write("\x1b[16t\x1b[c");
  });
}
