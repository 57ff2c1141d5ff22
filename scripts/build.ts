// Writes dist/mercury (this machine's executable) and dist/mercury.mjs (the Node bundle), or just the one named.
// The executable is what a release ships, or with --quick what takes least time to make. --record renews the profiles.
import { parseArgs } from "node:util";
import { bestCode, MACHINE_CODE_PROFILES } from "./best-code.ts";
import { bundle, compile } from "./compile.ts";
import { recordStartup } from "./startup-profile.ts";

const { positionals: [only], values: { quick, record } } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean" }, record: { type: "boolean" } },
});

if (record) await recordStartup("machine code", MACHINE_CODE_PROFILES);

await Promise.all([
  only !== "bundle" && compile({ outfile: "dist/mercury", trim: !quick, ...await bestCode(undefined, quick) }),
  only !== "executable" && bundle({ outfile: "dist/mercury.mjs" }),
]);
