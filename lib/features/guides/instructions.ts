// Which guides the model is given, and in what order: other agents' first, and MERCURY.md last.
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { groupBy } from "../../protocol/group-by.ts";
import { onceEach } from "../../protocol/once-each.ts";
import { chain, covers, inMainCheckout } from "../../settings/folders.ts";
import { OTHER_AGENTS, type OtherFile, projectFiles, usersFiles } from "../../settings/other-agents.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import { type Guide, GuideReader } from "./guide-reader.ts";
import { withoutRepeats } from "./without-repeats.ts";

export type Instruction = Pick<Guide, "path" | "text">;

export interface Instructions {
  /** The user's guides, then a trusted project's from its top down to the starting folder. */
  standing: Instruction[];
  /** The guides that files bring with them: those of the folders above them, and the rules for their paths. */
  about(touched: string[]): Promise<Instruction[]>;
  /** Other agents' guides that gave way to these. */
  passedOver: OtherFile[];
}

type GuideSettings = Pick<Settings, "values" | "folders" | "warn">;

/** The guide files of the user, or of one folder of the project. */
interface GuideFiles {
  /** What the paths in its rules are relative to. */
  base: string;
  files: (OtherFile | { path: string; agent?: undefined; kind?: undefined })[];
}

const isFallback = (file: GuideFiles["files"][number]): file is OtherFile =>
  file.agent !== undefined && OTHER_AGENTS[file.agent].isFallback === true;

/** `mayRead` says whether the session's rules let a file be read. It is asked about imports and links. */
export async function loadInstructions(
  place: Place,
  settings: GuideSettings,
  mayRead: (path: string) => boolean,
): Promise<Instructions> {
  const { folders, values } = settings;
  const [top] = folders;
  const warn = onceEach((text) => settings.warn(`instructions: ${text}`));
  const reader = new GuideReader(place, { top, exclude: values.briefs?.exclude, warn, mayRead });
  const others = (files: OtherFile[]) => values.briefs?.profile === "native" ? [] : files;
  const wanted = (files: GuideFiles["files"]) => files.filter(({ path }) => reader.isWanted(path));
  const sharedIn = (base: string): GuideFiles => ({
    base,
    files: wanted([...others(projectFiles(base, "guides", "rules")), { path: join(base, "MERCURY.md") }]),
  });
  const personalIn = (base: string): GuideFiles => ({
    base,
    files: wanted([...others(projectFiles(base, "personalGuides")), { path: join(base, "MERCURY.local.md") }]),
  });
  const hasFirstChoice = (groups: GuideFiles[]) => groups.some(({ files }) => !files.every(isFallback));

  async function read(groups: GuideFiles[], skipsFallbacks: boolean, fence?: string): Promise<Guide[]> {
    const guides: Guide[] = [];
    for (const { base, files } of groups) {
      for (const { path, kind, agent } of files.filter((file) => !skipsFallbacks || !isFallback(file))) {
        if (kind !== "rules") guides.push(...reader.read(path, fence));
        else guides.push(...await (await import("./rules.ts")).readRules({ path, agent, base, fence }, reader));
      }
    }
    return guides;
  }

  /** Those that other agents' settings name. They are read as imports of the settings file, under the same rules. */
  async function readNamed(files: OtherFile[], base?: string): Promise<Guide[]> {
    const naming = others(files).filter(({ agent }) => agent === "opencode" || agent === "gemini");
    if (naming.length === 0) return [];
    const { namedGuides } = await import("./named-guides.ts");
    return naming.flatMap((file) => {
      const seen = new Set([file.path]);
      return namedGuides(file, place.userHome, base).flatMap((path) => reader.read(path, base && top, seen));
    });
  }

  const ownFiles = [...others(usersFiles(place, "guides", "rules")), { path: join(place.configHome, "MERCURY.md") }];
  const users = [{ base: top ?? place.cwd, files: wanted(ownFiles) }];
  const shared = folders.map(sharedIn);
  const all = [
    ...await readNamed(usersFiles(place, "settings")),
    ...await read(users, hasFirstChoice(users)),
    ...(await Promise.all(folders.map((folder) => readNamed(projectFiles(folder, "settings"), folder)))).flat(),
    ...await read([...shared, ...folders.map(personalIn)], hasFirstChoice(shared), top),
  ];
  const standing = withoutRepeats(all.filter(({ appliesTo }) => !appliesTo));

  /** The guides of the folders between the standing ones and this one. */
  function nestedIn(folder: string): Promise<Guide[]> {
    // A guide that came with a dependency is a stranger's.
    const isOurs = (each: string) =>
      !folders.includes(each) && !relative(top!, each).split(sep).includes("node_modules");
    const beneath = top && covers(top, folder, place.platform) ? chain(top, folder).filter(isOurs) : [];
    const nested = beneath.map(sharedIn);
    return read([...nested, ...beneath.map(personalIn)], hasFirstChoice([...shared, ...nested]), top);
  }

  return {
    standing,
    passedOver: [users, shared].filter(hasFirstChoice).flat().flatMap(({ files }) => files.filter(isFallback)),
    async about(touched) {
      if (!top && all.length === 0) return [];
      const byFolder = groupBy(touched.map((path) => realPath(resolve(place.cwd, path))), dirname);
      const guides: Guide[] = [];
      for (const [realFolder, files] of byFolder) {
        const folder = inMainCheckout(realFolder);
        const paths = files.map((file) => join(folder, basename(file)));
        const fitting = [...all.filter(({ appliesTo }) => appliesTo), ...await nestedIn(folder)]
          .filter(({ appliesTo }) => !appliesTo || paths.some((path) => appliesTo(path)));
        if (fitting.length > 0) guides.push(...withoutRepeats(fitting, standing));
      }
      return guides;
    },
  };
}
