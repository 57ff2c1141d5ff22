// Folders of rules, as Claude Code and Cursor keep them: guides whose front matter may say which files they are for.
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import picomatch from "picomatch";
import { attempt, messageOf } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { parseFrontMatter } from "../../settings/front-matter.ts";
import type { AgentName } from "../../settings/other-agents.ts";
import { type Guide, type GuideReader, slashed } from "./guide-reader.ts";

/** Enough for folders that sort rules by topic, and an end to links that go round. */
const MOST_DEPTH = 4;
/** A comma that is not inside braces. */
const BETWEEN_GLOBS = /,(?![^{]*\})/;

interface RuleFolder {
  path: string;
  agent: AgentName;
  /** What its globs are relative to. */
  base: string;
  fence?: string;
}

function filesIn(folder: string, depth = 0): string[] {
  return (attempt(() => readdirSync(folder)) ?? []).sort().flatMap((name) => {
    if (/\.mdc?$/.test(name)) return join(folder, name);
    return depth < MOST_DEPTH ? filesIn(join(folder, name), depth + 1) : [];
  });
}

function globsOf({ paths, globs }: JsonObject): string[] {
  return [paths ?? globs ?? []].flat().flatMap((given) => String(given).split(BETWEEN_GLOBS))
    .map((glob) => glob.trim().replace(/^["']|["']$/g, "").replace(/^\.?\//, "")).filter(Boolean);
}

/** As in a .gitignore, a glob without a slash fits at any depth, and one that fits a folder fits all that is in it. */
function matcherOf(globs: string[], base: string): (path: string) => boolean {
  const spelled = (each: string[]) =>
    each.map((glob) => glob.replace(/\/$/, "")).map((glob) => glob.includes("/") ? glob : `**/${glob}`)
      .flatMap((glob) => [glob, `${glob}/**`]);
  const except = globs.filter((glob) => glob.startsWith("!"));
  const fits = picomatch(spelled(globs.filter((glob) => !except.includes(glob))), {
    dot: true,
    ignore: spelled(except.map((glob) => glob.slice(1))),
  });
  return (path) => fits(slashed(relative(base, path)));
}

async function ruleIn([first, ...imported]: Guide[], { agent, base }: RuleFolder): Promise<Guide[]> {
  if (!first) return [];
  const { fields, body } = await parseFrontMatter(first.text);
  const guides = [{ ...first, text: body }, ...imported];
  const globs = globsOf(fields);
  if (fields.alwaysApply === true || globs.some((glob) => /^\*\*(\/\*)?$/.test(glob))) return guides;
  if (globs.length > 0) return guides.map((guide) => ({ ...guide, appliesTo: matcherOf(globs, base) }));
  if (agent !== "cursor" || Object.keys(fields).length === 0) return guides;
  // Cursor leaves it to the model, or the user, to call for such a rule.
  return [{ ...first, text: `Read this rule when it applies: ${fields.description || first.path}` }];
}

export async function readRules(folder: RuleFolder, reader: GuideReader): Promise<Guide[]> {
  const guides: Guide[] = [];
  for (const file of filesIn(folder.path)) {
    try {
      guides.push(...await ruleIn(reader.read(file, folder.fence), folder));
    } catch (error) {
      reader.options.warn(`left out "${file}": ${messageOf(error)}`);
    }
  }
  return guides;
}
