// Where servers are defined.
import { join } from "node:path";
import { MANAGED_FOLDERS } from "../../settings/managed.ts";
import { OWN_SOURCES, type OwnSource, type Settings } from "../../settings/settings.ts";
import { grantFolder } from "../../settings/trust.ts";
import type { Place } from "../../workspace/place.ts";
import { projectStore } from "../../workspace/project.ts";

export type Scope = OwnSource | "extension" | "flag" | "managed";

export interface ServerFile {
  scope: Scope;
  file: string;
}

const projectFile = (folder: string) => join(folder, ".mercury", "mcp.json");

/** The file that a scope is saved to. The local one lies outside the project, where no clone can supply it. */
export function fileOf(scope: OwnSource, place: Place): string {
  if (scope === "project") return projectFile(grantFolder(place, place.cwd));
  return join(scope === "user" ? place.configHome : projectStore(place), "mcp.json");
}

/** The files that may define servers here, lowest priority first. */
export function serverFiles(place: Place, settings: Settings, layers: readonly string[] = OWN_SOURCES): ServerFile[] {
  const user = fileOf("user", place);
  const ofProject = settings.trusted ? settings.folders.map(projectFile) : [fileOf("project", place)];
  const own: ServerFile[] = [
    { scope: "user", file: user },
    ...ofProject.filter((file) => file !== user).map((file) => ({ scope: "project" as const, file })),
    { scope: "local", file: fileOf("local", place) },
  ];
  return [
    ...own.filter(({ scope }) => layers.includes(scope)),
    { scope: "managed", file: join(MANAGED_FOLDERS[place.platform], "managed-mcp.json") },
  ];
}
