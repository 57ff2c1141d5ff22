// Writes dist/mercury (this machine's executable) and dist/mercury.mjs (the Node bundle), or just the one named.
// With --trim, the executable is the one that a release ships.
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { bundle, compile } from "./compile.ts";
import { recordStartup } from "./startup-profile.ts";

const { positionals: [only], values } = parseArgs({ allowPositionals: true, options: { trim: { type: "boolean" } } });

/** It holds as the code changes, so it is recorded only when it is missing. */
const PROFILE = "dist/startup.order";

async function executable(): Promise<void> {
  if (!existsSync(PROFILE)) await recordStartup(PROFILE);
  await compile({ outfile: "dist/mercury", trim: values.trim, profile: PROFILE });
}

await Promise.all([
  only !== "bundle" && executable(),
  only !== "executable" && bundle({ outfile: "dist/mercury.mjs" }),
]);
