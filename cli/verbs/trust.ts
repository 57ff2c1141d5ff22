import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { attempt, MercuryError, UsageError } from "../../lib/protocol/errors.ts";
import { loosenings } from "../../lib/settings/loosenings.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import { coveringGrant, grantTrust, revokeTrust } from "../../lib/settings/trust.ts";
import { isFolder } from "../../lib/workspace/path-kind.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { realPath } from "../../lib/workspace/real-path.ts";
import type { Launch, Verb } from "../command.ts";
import { print, warn } from "../output.ts";

export default function trust(verb: Verb, { place }: Launch): void {
  verb
    .argument("[dir]", "the folder; inside a git checkout, the whole checkout", ".")
    .option("--revoke", "take the trust back")
    .action((dir, { revoke }) => (revoke ? takeBack : grant)(place, resolve(place.cwd, dir)));
}

async function grant(place: Place, path: string): Promise<void> {
  if (!isFolder(path)) {
    throw new UsageError(`Cannot trust "${path}": there is no such folder`);
  }
  const { folder, saved } = await grantTrust(place, realpathSync.native(path));
  if (!saved) {
    throw new UsageError(
      `Cannot trust "${folder}" for good: it is your home folder; trust a project in it, or pass --trust for one run`,
    );
  }
  print(`Trusted "${folder}" and everything in it.`);
  // Settings that cannot be read stop the next launch, which says why.
  const settings = attempt(() => openSettings({ ...place, cwd: realpathSync.native(path) }, { warn() {} }));
  const loosened = settings?.projectValues.flatMap(loosenings) ?? [];
  if (loosened.length > 0) print(["Its settings allow more:", ...loosened].join("\n  "));
}

/** The folder need not exist: its grant would cover whatever is put there next. */
async function takeBack(place: Place, path: string): Promise<void> {
  const folder = realPath(path);
  const revoked = await revokeTrust(place, folder);
  for (const each of revoked) print(`Revoked the trust in "${each}".`);
  const above = coveringGrant(place, folder, warn);
  if (above) throw new MercuryError(`"${folder}" is still trusted, as part of "${above}"; revoke that folder instead`);
  if (revoked.length === 0) print(`"${folder}" was not trusted.`);
}
