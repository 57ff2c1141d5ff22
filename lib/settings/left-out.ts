import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { counted } from "../protocol/words.ts";
import type { Place } from "../workspace/place.ts";
import { type FileKind, projectFiles } from "./other-agents.ts";
import { grantFolder, isHome } from "./trust.ts";

/** What a session goes without because its folder is not trusted. */
export interface LeftOut {
  /** Instruction files and other configuration, relative to the starting folder. */
  files: string[];
  /** The names of project and local settings. */
  settings: string[];
  /** Says all this, and how to trust the folder. */
  notice: string;
}

const GUIDES = ["MERCURY.md", "MERCURY.local.md"];
const READ_IN_PLACE: FileKind[] = ["guides", "personalGuides", "rules", "agents", "skills", "commands"];
const CONFIGURATION = ["mcp.json", "agents", "skills", "commands", "extensions"];
const MAX_NAMED = 5;

/** Undefined when trust would have made no difference. `own` are the `.mercury` folders that belong to `folders`. */
export function findLeftOut(place: Place, folders: string[], own: string[], settings: string[]): LeftOut | undefined {
  const files = [
    ...folders.flatMap((folder) => [
      ...GUIDES.map((name) => join(folder, name)),
      ...(isHome(place, folder) ? projectFiles(folder, "guides") : projectFiles(folder, ...READ_IN_PLACE))
        .map(({ path }) => path),
    ]),
    ...own.filter(existsSync).flatMap((folder) => CONFIGURATION.map((name) => join(folder, name))),
  ].filter(existsSync).map((file) => relative(place.cwd, file));
  if (files.length + settings.length === 0) return undefined;

  const folder = grantFolder(place, place.cwd);
  const lost = [summarised(files, "file"), summarised(settings, "setting")].filter(Boolean).join(" and ");
  const remedy = isHome(place, folder)
    ? "Pass --trust to load them for one run."
    : "Run `mercury trust` in it, or pass --trust for one run.";
  return { files, settings, notice: `"${folder}" is not trusted, so Mercury left out ${lost}. ${remedy}` };
}

function summarised(names: string[], noun: string): string {
  if (names.length === 0) return "";
  const named = names.length > MAX_NAMED ? [...names.slice(0, MAX_NAMED), "…"] : names;
  return `${counted(names.length, noun)} (${named.join(", ")})`;
}
