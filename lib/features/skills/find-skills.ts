// Reads folders of skills and of Markdown commands.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, MercuryError, messageOf } from "../../protocol/errors.ts";
import { parseFrontMatter } from "../../settings/front-matter.ts";
import { readText } from "../../workspace/read-text.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Contribution } from "../extensions/contribution.ts";
import { substitute } from "../extensions/substitute.ts";

const SKILL_FILE = "SKILL.md";
const MOST_BYTES = 256 * 1024;
const DESCRIPTION_LENGTH = 1024;
/** Enough for folders that sort items by topic, and an end to links that go round. */
const MOST_DEPTH = 3;
const IDLE_KEYS = ["allowed-tools", "hooks", "model", "context", "agent"];

/** A folder of skills, or of commands. */
export interface SkillFolder {
  kind: "skill" | "command";
  folder: string;
  /** Whether its commands are Gemini CLI's. */
  isToml?: boolean;
  extension?: Pick<Contribution, "name" | "values">;
}

export interface Skill {
  kind: SkillFolder["kind"];
  name: string;
  description: string;
  /** What to write after the command's name. */
  hint?: string;
  /** Absent for one that is built in. */
  file?: string;
  /** The real path of a skill's own folder. */
  folder?: string;
  forModel: boolean;
  forUser: boolean;
  /** The keys of its front matter that would allow or start something elsewhere, and do nothing here. */
  idleKeys?: string[];
  /** Its text as it is now. */
  load(): Promise<string>;
}

/** By name. A later folder's item replaces an earlier one's, and a broken one is named and dropped alone. */
export async function findSkills(sources: SkillFolder[], warn: (text: string) => void): Promise<Skill[]> {
  const found = new Map<string, Skill>();
  for (const source of sources) {
    for (const steps of itemsIn(source, [], warn)) {
      const file = join(source.folder, ...steps);
      try {
        const skill = await readSkill(source, file, steps);
        found.set(skill.name, skill);
      } catch (error) {
        warn(`"${file}" is ignored: ${messageOf(error)}`);
      }
    }
  }
  return [...found.values()].sort((one, other) => (one.name < other.name ? -1 : 1));
}

/** The steps from the folder to each item's file. */
function itemsIn(source: SkillFolder, steps: string[], warn: (text: string) => void): string[][] {
  // A Claude Code plugin may name its commands one by one.
  if (steps.length === 0 && source.folder.endsWith(".md")) return [[]];
  const names = (attempt(() => readdirSync(join(source.folder, ...steps))) ?? []).sort();
  if (source.kind === "skill" && names.includes(SKILL_FILE)) return [[...steps, SKILL_FILE]];
  return names.filter((name) => !name.startsWith(".") && name !== "node_modules").flatMap((name) => {
    if (isMisplacedSkill(source, steps, name)) {
      warn(`"${join(source.folder, ...steps, name)}" is ignored: a skill is a folder with a file named ${SKILL_FILE}`);
    }
    if (name.endsWith(source.isToml ? ".toml" : ".md")) return source.kind === "command" ? [[...steps, name]] : [];
    return steps.length < MOST_DEPTH ? itemsIn(source, [...steps, name], warn) : [];
  });
}

/** A loose file counts only in Mercury's own folders, since other agents may have a use for it in theirs. */
function isMisplacedSkill({ kind, folder }: SkillFolder, steps: string[], name: string): boolean {
  const isLoose = steps.length === 0 && basename(dirname(folder)) === ".mercury" && /^(?!readme\.).*\.md$/i.test(name);
  return kind === "skill" && (isLoose || name.toUpperCase() === SKILL_FILE.toUpperCase());
}

async function readDocument(file: string) {
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > MOST_BYTES) throw new MercuryError("it is not a file of at most 256 KiB");
  const parse = file.endsWith(".toml") ? (await import("./gemini-command.ts")).parseGeminiCommand : parseFrontMatter;
  const document = await parse(readText(file) ?? "");
  if (!document.body) throw new MercuryError("it holds no instructions; write them below the front matter");
  return document;
}

async function readSkill({ kind, extension }: SkillFolder, file: string, steps: string[]): Promise<Skill> {
  const { fields, body } = await readDocument(file);
  const given = kind === "skill"
    ? wordsOf(fields.name) ?? basename(dirname(file))
    : (steps.join(":") || basename(file)).replace(/\.(md|toml)$/, "");
  const own = given?.replace(/[^\w:-]+/g, "-").replace(/^-|-$/g, "");
  if (!own) throw new MercuryError("it needs a name of letters, digits and -; give it one in its front matter");
  const description = wordsOf(fields.description) ?? body.split("\n", 1)[0]!.replace(/^#+\s*/, "");
  const hint = fields["argument-hint"];
  return {
    kind,
    name: extension ? `${extension.name}:${own}` : own,
    description: description.slice(0, DESCRIPTION_LENGTH).toWellFormed(),
    // YAML reads `[file]` as a list.
    hint: Array.isArray(hint) ? `[${hint.join(", ")}]` : wordsOf(hint),
    file,
    folder: kind === "skill" ? realPath(dirname(file)) : undefined,
    forModel: kind === "skill" && fields["disable-model-invocation"] !== true,
    forUser: fields["user-invocable"] !== false,
    idleKeys: IDLE_KEYS.filter((key) => fields[key] !== undefined),
    load: () =>
      readDocument(file).then(
        ({ body }) => substitute(body, extension?.values ?? {}),
        (error) => Promise.reject(new MercuryError(`Cannot load "${file}": ${messageOf(error)}`)),
      ),
  };
}

const wordsOf = (value: unknown) => (typeof value === "string" && value.replace(/\s+/g, " ").trim()) || undefined;
