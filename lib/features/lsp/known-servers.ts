import { join } from "node:path";
import * as v from "valibot";
import { chain } from "../../settings/folders.ts";
import type { Settings } from "../../settings/settings.ts";
import { isHome } from "../../settings/trust.ts";
import { findProgram } from "../../workspace/find-program.ts";
import type { Place } from "../../workspace/place.ts";
import { gitRoot } from "../../workspace/project.ts";
import type { Contribution } from "../extensions/contribution.ts";
import { contributionsOf } from "../extensions/contributions.ts";
import { CATALOGUE, remedyOf, remedyText, type ServerSpec } from "./catalogue.ts";

const Entry = v.object({
  command: v.pipe(v.string(), v.nonEmpty()),
  args: v.optional(v.array(v.string()), []),
  extensionToLanguage: v.record(v.string(), v.string()),
  env: v.optional(v.record(v.string(), v.string())),
  initializationOptions: v.optional(v.unknown()),
  settings: v.optional(v.record(v.string(), v.unknown())),
});

/** Extensions' servers, which take precedence, and then the catalogue's. */
export async function knownServers(place: Place, settings: Settings): Promise<ServerSpec[]> {
  const contributions = await contributionsOf(place, settings);
  return [...contributions.flatMap((contribution) => serversOf(contribution, settings)), ...CATALOGUE];
}

function serversOf({ name, root, language, env, hasChanged }: Contribution, { warn }: Settings): ServerSpec[] {
  return Object.entries(language).flatMap(([key, written]) => {
    const id = `ext:${name}:${key}`;
    const parsed = v.safeParse(Entry, written);
    if (!parsed.success) {
      const [issue] = parsed.issues;
      warn(`lsp: ${id} in "${root}" is left out: ${v.getDotPath(issue) ?? "its entry"}: ${issue.message}`);
      return [];
    }
    const { command, args, extensionToLanguage, ...rest } = parsed.output;
    return {
      ...rest,
      id,
      argv: [command, ...args],
      languages: Object.fromEntries(Object.entries(extensionToLanguage).map(([end, id]) => [end.toLowerCase(), id])),
      remedy: { advice: `put ${command} on PATH` },
      env: { ...env, ...rest.env },
      hasChanged,
    };
  });
}

/** The folder that servers are given: the git checkout, or else the starting folder. */
export function serverRoot(place: Place): string {
  const root = gitRoot(place.cwd);
  return root && !isHome(place, root) ? root : place.cwd;
}

/** Where a server is installed: in the project's `node_modules/.bin`, or on PATH. */
export function programOf({ argv }: ServerSpec, place: Place): string | undefined {
  const folders = chain(serverRoot(place), place.cwd).map((folder) => join(folder, "node_modules", ".bin"));
  return findProgram(argv[0]!, place, folders.reverse());
}

/** A server's line in a list: its id, where it is or how to get it, and its languages. */
export function serverLine(spec: ServerSpec, program: string | undefined, { platform }: Place): string {
  const state = program ? `installed ${program}` : `absent ${remedyText(remedyOf(spec, platform))}`;
  return `${spec.id.padEnd(22)}  ${state}  (${[...new Set(Object.values(spec.languages))].join(", ")})`;
}
