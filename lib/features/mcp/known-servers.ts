import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { contributionsOf } from "../extensions/contributions.ts";
import { chooseDefinitions } from "./admission.ts";
import { type Definition, readDefinitions } from "./definitions.ts";
import { serverFiles } from "./scopes.ts";
import { Server } from "./server.ts";

const PATIENCE_MS = 15_000;

/** Every definition that applies in a folder, with those of a project that is not trusted. */
export async function knownDefinitions(place: Place, settings: Settings): Promise<Definition[]> {
  const sources = { files: serverFiles(place, settings), extensions: await contributionsOf(place, settings) };
  return readDefinitions(sources, place, settings.warn);
}

/** The servers that a session here would have. None is started. */
export async function knownServers(place: Place, settings: Settings): Promise<Server[]> {
  return chooseDefinitions(await knownDefinitions(place, settings), settings)
    .map((definition) => new Server(definition, { place, settings, patienceMs: PATIENCE_MS }));
}

/** Connects to a server if it may start, does some work, and leaves nothing running. */
export async function withServer<Result>(server: Server, work: (server: Server) => Result): Promise<Awaited<Result>> {
  try {
    await server.start();
    return await work(server);
  } finally {
    await server.close();
  }
}
