import type { Installation, Removal } from "../../lib/programs/install/install.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { describePruning, report } from "../install-report.ts";
import { warn } from "../output.ts";

function describeInstallation(done: Installation): string[] {
  const say = (did: string, would: string) => (done.dryRun ? `Would ${would}` : did);
  const nextStep = {
    "now": "Run mercury.",
    "in-new-terminals": "Open a new terminal and run mercury.",
    "no": `Its folder is not on PATH, so start it as "${done.launchers[0]}".`,
  };
  return [
    `${say("Installed", "install")} Mercury ${done.version} (${done.signature}) in "${done.versionsFolder}".`,
    ...done.backups.map((path) => `${say("Kept", "keep")} the other program as "${path}".`),
    ...done.launchers.map((path) => `${say("Wrote", "write")} "${path}".`),
    ...done.pathEdits.map((place) => `${say("Put", "put")} its folder on PATH in ${place}.`),
    ...describePruning(done),
    ...(done.dryRun ? [] : [nextStep[done.onPath]]),
  ];
}

function describeRemoval({ dryRun, removed, launchers, unpacked, pathEdits }: Removal): string[] {
  const things = [
    ...removed.map((version) => `Mercury ${version}`),
    ...[...launchers, ...unpacked].map((path) => `"${path}"`),
    ...pathEdits.map((place) => `the PATH entry in ${place}`),
  ];
  if (things.length === 0) return ["There is nothing that mercury install put here."];
  return [...things.map((thing) => `${dryRun ? "Would remove" : "Removed"} ${thing}.`), "Settings and sessions stay."];
}

export default function defineInstall(verb: Verb, { place }: Launch): void {
  verb
    .option("--dry-run", "say what would change, and change nothing")
    .option("--force", "replace another program called mercury, and keep it as a .bak")
    .option("--allow-unsigned", "accept a payload that has no signature")
    .addOption(new Option("--uninstall", "remove what install made").conflicts(["force", "allowUnsigned"]))
    .option("--json", "print JSON")
    .action(async ({ dryRun = false, force = false, allowUnsigned = false, json = false, ...flags }) => {
      const { install, uninstall } = await import("../../lib/programs/install/install.ts");
      const { warnings } = flags.uninstall
        ? await report(uninstall(place, dryRun), json, describeRemoval)
        : await report(install(place, { dryRun, force, allowUnsigned }), json, describeInstallation);
      warnings.forEach(warn);
    });
}
