import type { OwnSource } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { holdsSecret, targetOf } from "./entry.ts";
import type { Found } from "./other-programs.ts";
import { addServer, savedServers } from "./saved-servers.ts";

/** Saves other programs' servers, and replaces none of ours. Yields a line for each. */
export async function* importServers(
  servers: Found[],
  options: { scope?: OwnSource; dryRun?: boolean },
  place: Place,
): AsyncGenerator<string> {
  for (const found of servers) {
    const { name, entry, file } = found;
    const { scope = found.scope, dryRun } = options;
    if (Object.hasOwn(savedServers(scope, place), name)) {
      yield `Kept "${name}" as it is: the ${scope} scope already has it.`;
    } else if (scope === "project" && holdsSecret(entry)) {
      yield `Skipped "${name}" in "${file}": it holds a secret, and the project's file is shared; pass -s local`;
    } else {
      if (!dryRun) await addServer(name, entry, scope, place);
      yield `${dryRun ? "Would add" : "Added"} "${name}" to the ${scope} scope, from "${file}": ${targetOf(entry)}`;
    }
  }
}
