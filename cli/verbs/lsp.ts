import { installCommand, installedAt, installServer } from "../../lib/features/lsp/install-server.ts";
import { knownServers, serverLine } from "../../lib/features/lsp/known-servers.ts";
import { MercuryError, UsageError } from "../../lib/protocol/errors.ts";
import { plain } from "../../lib/protocol/plain.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import type { Place } from "../../lib/workspace/place.ts";
import type { Launch, Verb } from "../command.ts";
import { print, stderr, warn } from "../output.ts";
import { canAsk, confirm } from "../prompt.ts";

export default function lsp(verb: Verb, { place }: Launch): void {
  verb.command("list", { isDefault: true }).description("show each server's path, or how to install it")
    .action(() => list(place));
  verb.command("install").description("install one server")
    .argument("<server>", "an id from the list")
    .option("-y, --yes", "do not ask")
    .action((id, { yes }) => install(place, id, yes));
}

const serversAt = (place: Place) => knownServers(place, openSettings(place, { warn }));

async function list(place: Place): Promise<void> {
  for (const spec of await serversAt(place)) print(serverLine(spec, await installedAt(spec, place), place));
}

async function install(place: Place, id: string, yes = false): Promise<void> {
  const spec = (await serversAt(place)).find((each) => each.id === id);
  if (!spec) throw new UsageError(`Cannot install "${id}": there is no such server; see mercury lsp list`);
  const present = await installedAt(spec, place);
  if (present) return print(`${id} is already installed at ${present}`);

  print(`To install ${id}: ${installCommand(spec, place)}`);
  if (!yes && !canAsk()) throw new UsageError(`Cannot ask whether to install "${id}" without a terminal; pass --yes`);
  if (!yes && !await confirm("Run it?")) throw new MercuryError(`Declined: "${id}" was not installed`);
  print(`Installed ${id} at ${await installServer(spec, place, (text) => stderr.write(plain(text)))}`);
}
