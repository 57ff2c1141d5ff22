import { claudeState, type FileKind, type OtherFile, projectFiles, usersFiles } from "../../settings/other-agents.ts";
import type { Settings } from "../../settings/settings.ts";
import { isFile } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";

export interface SetupFile extends OtherFile {
  scope: "user" | "local";
}

/** The first value that is found for a setting stands, so the more particular files come first. */
const KINDS: FileKind[] = ["localSettings", "settings", "policies", "servers", "unread"];

/** The files of other agents that are not read in place: the user's, then a trusted project's. `more` adds other kinds. */
export function setupFiles(place: Place, { folders }: Pick<Settings, "folders">, more: FileKind[] = []): SetupFile[] {
  const state = { agent: "claude", kind: "servers", path: claudeState(place) } as const;
  const users = [...usersFiles(place, ...KINDS, ...more), ...isFile(state.path) ? [state] : []];
  const projects = folders.toReversed().flatMap((folder) => projectFiles(folder, ...KINDS, ...more))
    .filter(({ path }) => !users.some((own) => own.path === path));
  return [
    ...users.map((file): SetupFile => ({ ...file, scope: "user" })),
    ...projects.map((file): SetupFile => ({ ...file, scope: "local" })),
  ];
}
