// Names that every provider takes: at most 64 letters, digits, hyphens and underscores.
import { sha256 } from "#sha256";

const LONGEST_NAME = 64;
const LONGEST_SERVER = 40;

const cleaned = (name: string) => name.replace(/[^\w-]/g, "_");
const digested = (name: string, length: number, whole: string) =>
  `${name.slice(0, length - 6)}-${sha256(whole).slice(0, 5)}`;

/** What a server's names start with. Its own part holds no `__`, so that a rule for one server covers no other. */
export function prefixOf(server: string): string {
  const part = cleaned(server).replace(/_+/g, "_").replace(/^_|_$/g, "");
  return `mcp__${part && part.length <= LONGEST_SERVER ? part : digested(part, LONGEST_SERVER, server)}__`;
}

/** A server's tools or prompts, by the names that they have in a session. The order of the list changes none. */
export function byRegisteredName<Item extends { name: string }>(server: string, items: Item[]): Map<string, Item> {
  const prefix = prefixOf(server);
  const alike = new Map<string, number>();
  for (const { name } of items) alike.set(cleaned(name), (alike.get(cleaned(name)) ?? 0) + 1);
  return new Map(items.map((item) => {
    const own = cleaned(item.name);
    const isClear = own === item.name || alike.get(own) === 1;
    const name = prefix + own;
    return [isClear && name.length <= LONGEST_NAME ? name : digested(name, LONGEST_NAME, item.name), item];
  }));
}
