import { MercuryError, messageOf } from "../../protocol/errors.ts";
import type { Keeper } from "./keeper.ts";
import { isPinned } from "./library.ts";
import { listOf, topicsOf } from "./listing.ts";
import { searchMemory } from "./search.ts";

const LATEST_SHOWN = 10;
const HOW_TO_START = "Nothing is remembered yet. Start a message with \"remember:\" or \"pin this:\".";

/** `/memory`, `/memory <words>` and `/memory forget <id>`. */
export async function memoryCommand(keeper: Keeper, args: string): Promise<string> {
  const id = /^forget\s+(\w+:\w+)$/.exec(args)?.[1];
  if (id) return await forget(keeper, id);
  if (/^forget(\s+\d+)?$/.test(args)) {
    throw new MercuryError("Cannot forget without an id: give one as /memory shows it, such as /memory forget seq:1");
  }
  if (args) return listOf(searchMemory(keeper.agent, args)) || `Nothing in memory matches "${args}".`;

  const all = keeper.library.all();
  const facts = all.filter((fact) => !isPinned(fact)).sort((a, b) => (b.seq ?? 0) - (a.seq ?? 0));
  const sections = [
    ["Pinned rules", listOf(all.filter(isPinned))],
    ["Topics", topicsOf(facts).join(", ")],
    ["Latest facts", listOf(facts.slice(0, LATEST_SHOWN))],
  ].flatMap(([title, body]) => (body ? `${title}\n${body}` : []));
  return `${sections.join("\n\n") || HOW_TO_START}\n\nThe files are yours to edit: ${keeper.library.folder}`;
}

async function forget(keeper: Keeper, id: string): Promise<string> {
  try {
    keeper.admit(id);
  } catch (error) {
    throw new MercuryError(`Cannot forget ${id}: ${messageOf(error)}`);
  }
  const { was } = await keeper.library.correct({ op: "retract", id, reason: "the user asked" });
  return `Withdrew ${id}, which stays in history.jsonl: ${was}`;
}
