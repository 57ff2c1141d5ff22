import { Buffer } from "node:buffer";
import * as v from "valibot";
import type { Agent } from "../../agent/agent.ts";
import type { ToolCall } from "../../protocol/messages.ts";
import { defineTool, fail, type Tool } from "../../tools/tool.ts";
import { expand } from "./expand.ts";
import type { Skill } from "./find-skills.ts";
import { TRAITS } from "./traits.ts";

/** About 2,000 tokens of every request. */
const LISTING_BYTES = 8000;
const DESCRIPTION_LENGTHS = [Infinity, 400, 250, 150, 100, 60, 0];
const MATCHES_SHOWN = 20;

type Listed = Pick<Skill, "name" | "description">;

function lineOf({ name, description }: Listed, length = Infinity): string {
  if (length === 0) return `- ${name}`;
  return `- ${name}: ${description.length > length ? `${description.slice(0, length).toWellFormed()}…` : description}`;
}

/** Shortens every description alike until the list fits, and only then leaves names out. */
export function listingOf(skills: Listed[]): string {
  for (const length of DESCRIPTION_LENGTHS) {
    const listing = skills.map((skill) => lineOf(skill, length)).join("\n");
    if (Buffer.byteLength(listing) <= LISTING_BYTES) return listing;
  }
  const more = "There are more: give a keyword as the skill to find them.";
  let room = LISTING_BYTES - more.length;
  return [...skills.map((skill) => lineOf(skill, 0)).filter((line) => (room -= line.length + 1) >= 0), more].join("\n");
}

export function skillTool(skills: Skill[], agent: Agent): Tool {
  const named = (given: string) => given.replace(/^\//, "");
  return defineTool({
    ...TRAITS.Skill,
    description: `Load a skill's instructions before a task that it fits, and follow them.\n${listingOf(skills)}`,
    input: v.object({ skill: v.string(), args: v.optional(v.string()) }),
    effects: ({ skill }) => [{ kind: "use", subject: named(skill), harmless: true }],
    bounded: true,
    instructs: true,
    async run({ skill: given, args = "" }, { signal, callTool }) {
      const skill = skills.find(({ name }) => name === named(given));
      const run = (call: ToolCall) => callTool(call, () => {});
      if (skill) return { status: "ok", content: await expand(skill, args, { agent, signal, run }) };
      const lines = skills.map((each) => lineOf(each));
      const near = lines.filter((line) => line.toLowerCase().includes(named(given).toLowerCase()));
      const shown = (near.length > 0 ? near : lines).slice(0, MATCHES_SHOWN).join("\n");
      return fail(`There is no skill named "${given.slice(0, 100)}". Choose from:\n${shown}`);
    },
  });
}
