// Which servers may start: policy for all, and trust and approval for a project's.
import { sha256 } from "#sha256";
import { fits, textWildcard } from "../../permissions/wildcard.ts";
import type { SettingsValues } from "../../settings/schema.ts";
import type { Settings } from "../../settings/settings.ts";
import { gitRoot } from "../../workspace/project.ts";
import type { Definition } from "./definitions.ts";
import { commandOf } from "./entry.ts";
import { namedCode } from "./named-code.ts";
import { prefixOf } from "./names.ts";

type Matcher = NonNullable<NonNullable<SettingsValues["kit"]>["deny"]>[number];
type Standing = Pick<Settings, "values" | "layers">;

/** Why a server does not start. */
export interface Bar {
  kind: "policy" | "off" | "untrusted" | "unapproved";
  reason: string;
}

function approvalOf({ name, entry }: Definition, settings: Settings): string {
  const folder = settings.programFolder();
  const code = namedCode(entry, folder, gitRoot(folder) ?? settings.folders[0] ?? folder);
  return `${name}#${sha256([JSON.stringify(entry), ...code].join("\0")).slice(0, 16)}`;
}

const like = (pattern: string, text: string) => fits(textWildcard(pattern), text);

/** The host is matched by itself, so that `https://*.example.com/*` cannot be met by another host's path. */
function matchesAddress(pattern: string, address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { origin, pathname, search } = new URL(address);
  const [, site = pattern, path = "/*"] = /^([^/]*\/\/[^/]*)(\/.*)$/.exec(pattern) ?? [];
  return like(site.toLowerCase(), origin) && [pathname, pathname + search].some((each) => like(path, each));
}

function matches(matcher: Matcher, { name, entry }: Definition): boolean {
  if ("serverName" in matcher) return like(matcher.serverName, name);
  if ("serverUrl" in matcher) return entry.type !== "stdio" && matchesAddress(matcher.serverUrl, entry.url);
  const words = entry.type === "stdio" ? commandOf(entry) : [];
  return words.length === matcher.serverCommand.length
    && matcher.serverCommand.every((pattern, index) => like(pattern, words[index]!));
}

/** What `kit.deny`, `kit.permit` and `kit.managedOnly` say of a definition whose references are filled in. */
export function policyBar(definition: Definition, { values: { kit = {} }, layers }: Standing): Bar | undefined {
  const isAmong = (matchers: Matcher[] = []) => matchers.some((matcher) => matches(matcher, definition));
  if (isAmong(kit.deny)) return { kind: "policy", reason: "kit.deny forbids it" };
  if (definition.scope === "managed") return undefined;
  if (kit.managedOnly && !layers.some(({ source, values }) => source === "managed" && isAmong(values.kit?.permit))) {
    return { kind: "policy", reason: "kit.managedOnly allows only managed servers" };
  }
  return kit.permit && !isAmong(kit.permit) ? { kind: "policy", reason: "kit.permit does not list it" } : undefined;
}

/** What trust and approval say of a definition as it is written. */
export function approvalBar(definition: Definition, settings: Settings): Bar | undefined {
  const { values: { kit = {} }, trusted } = settings;
  const { name, scope } = definition;
  if (scope !== "project") return undefined;
  if (!trusted) return { kind: "untrusted", reason: "this folder is not trusted; run mercury trust" };
  if (kit.projectOff?.includes(name)) return { kind: "off", reason: "it was rejected, and is in kit.projectOff" };
  if (kit.trustProjectServers || kit.projectOn?.includes(approvalOf(definition, settings))) return undefined;
  const hasChanged = kit.projectOn?.some((approval) => approval.startsWith(`${name}#`));
  const cause = hasChanged ? "has changed since it was approved" : "is not approved";
  return { kind: "unapproved", reason: `this project server ${cause}; run mercury mcp approve ${name}` };
}

/** One definition for each name: the highest, except that a project's displaces no other until it is approved. */
export function chooseDefinitions(definitions: Definition[], settings: Settings): Definition[] {
  const chosen = new Map<string, Definition>();
  for (const definition of definitions) {
    const prefix = prefixOf(definition.name);
    const lower = chosen.get(prefix);
    if (lower && approvalBar(definition, settings)) continue;
    if (lower && lower.name !== definition.name) {
      settings.warn(`Skipping the MCP server "${lower.name}": "${definition.name}" has the same prefix; rename one`);
    }
    chosen.set(prefix, definition);
  }
  return [...chosen.values()];
}

/** Saves the user's yes or no to a project server. A yes holds for this very definition and its scripts. */
export async function saveVerdict(definition: Definition, isApproved: boolean, settings: Settings): Promise<void> {
  const { name } = definition;
  const keep = (key: string, added: string[]) =>
    settings.edit<string[]>("local", ["kit", key], (old = []) => {
      const list = [...old.filter((item) => item !== name && !item.startsWith(`${name}#`)), ...added];
      return list.length > 0 ? list : undefined;
    });
  await keep("projectOn", isApproved ? [approvalOf(definition, settings)] : []);
  await keep("projectOff", isApproved ? [] : [name]);
}
