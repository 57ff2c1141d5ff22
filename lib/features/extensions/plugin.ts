// Claude Code's plugins and marketplaces, read as an extension's manifest and a source's catalogue.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { parseTheirJson } from "../../settings/claude-rules.ts";
import { covers } from "../../settings/folders.ts";
import type { Platform } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { realPath } from "../../workspace/real-path.ts";
import { listIn, objectIn, objectsIn, textIn } from "../import/fields.ts";
import { ourHooks } from "../import/hooks/our-entries.ts";

export const PLUGIN = ".claude-plugin/plugin.json";
export const MARKETPLACE = ".claude-plugin/marketplace.json";

const DESCRIPTION_LENGTH = 200;
/** The parts that Mercury has no counterpart for, as folders and as keys. */
const IDLE_FILES = ["bin", "output-styles", "monitors", "themes", "workflows", "settings.json"];
const IDLE_KEYS = ["outputStyles", "monitors", "themes", "workflows", "channels", "dependencies"];

const jsonIn = (file: string) => parseTheirJson(readText(file) ?? "", file);
const ourName = (name: unknown) => textIn(name)?.toLowerCase().replace(/[^a-z0-9]+/g, "-").slice(0, 40);

/** `owner/repository`, as Claude Code's users write one of GitHub's. */
export const gitAddress = (given: string) =>
  /^\w[\w-]*\/[\w.-]+$/.test(given) ? `https://github.com/${given}.git` : given;

/** A plugin needs no version, and then its content alone tells one from the next. */
function identityOf({ name, version, description }: JsonObject) {
  const words = textIn(description) ?? "A Claude Code plugin";
  return { name: ourName(name), version: textIn(version) ?? "0.0.0", description: words.slice(0, DESCRIPTION_LENGTH) };
}

function optionsOf(userConfig: unknown): JsonObject {
  return Object.fromEntries(
    Object.entries(objectIn(userConfig)).map(([key, given]) => {
      const { type, description, required, sensitive, default: fallback } = objectIn(given);
      const ourType = type === "number" || type === "boolean" ? type : "string";
      return [key, {
        type: ourType,
        description,
        required,
        sensitive,
        default: Array.isArray(fallback) ? fallback.join(",") : fallback,
      }];
    }),
  );
}

/** A plugin in the shape of `mercury-extension.json`, and what in it has no effect. */
export function readPlugin(root: string, platform: Platform): { manifest: JsonObject; notes: string[] } {
  const plugin = jsonIn(join(root, PLUGIN));
  const notes = [
    ...IDLE_FILES.filter((name) => existsSync(join(root, name))),
    ...IDLE_KEYS.filter((key) => plugin[key]),
  ]
    .map((part) => `Mercury has no use for its ${part}`);

  /** Those of some paths that exist. One that the plugin names must, and none may lead outside. */
  function present(named: unknown[], usual: string[]): string[] {
    const paths = [...usual, ...named.filter((path) => typeof path === "string")].map((path) => posix.join(path, "."));
    return [...new Set(paths)].filter((path) => {
      if (!covers(realPath(root), realPath(resolve(root, path)), platform)) {
        throw new MercuryError(`Cannot use "${join(root, PLUGIN)}": "${path}" leads outside its folder`);
      }
      const exists = existsSync(resolve(root, path));
      if (!exists && !usual.includes(path)) notes.push(`it names "${path}", which is not there`);
      return exists;
    });
  }

  /** A list of its own takes the usual folder's place. Only skills from elsewhere add to it. */
  function items(kind: "skills" | "commands" | "agents"): string[] {
    const named = listIn(plugin[kind]);
    if (named.some((path) => typeof path !== "string")) notes.push(`Mercury reads only the ${kind} that are files`);
    const adds = kind === "skills" && !named.some((path) => /^(\.\/)?skills\b/.test(String(path)));
    const isSkill = kind === "skills" && existsSync(join(root, "SKILL.md"));
    return present(named, named.length > 0 && !adds ? [] : [isSkill ? "." : kind]);
  }

  /** Tables are given in the manifest or in files, with or without their key around them. */
  function tables(key: string, usual: string): JsonObject[] {
    const named = listIn(plugin[key]);
    const paths = present(named, [usual]);
    const files = paths.filter((path) => path.endsWith(".json"));
    for (const path of paths) if (!files.includes(path)) notes.push(`Mercury cannot read "${path}"`);
    return [...files.map((path) => jsonIn(resolve(root, path))), ...objectsIn(named)]
      .map((table) => objectIn(table[key] ?? table));
  }

  const hooks: Record<string, unknown[]> = {};
  for (const table of tables("hooks", "hooks/hooks.json")) {
    for (const { on, entry } of ourHooks(table, "claude", (text) => notes.push(text))) {
      for (const event of on) (hooks[event] ??= []).push(entry);
    }
  }
  const contributes = {
    skills: items("skills"),
    commands: items("commands"),
    agents: items("agents"),
    hooks,
    servers: Object.assign({}, ...tables("mcpServers", ".mcp.json")),
    language: Object.assign({}, ...tables("lspServers", ".lsp.json")),
  };
  return { manifest: { ...identityOf(plugin), contributes, needs: { options: optionsOf(plugin.userConfig) } }, notes };
}

/** Where a marketplace's entry says that its plugin is. Throws for a kind of source that Mercury cannot fetch. */
export function offerOf(entry: unknown, marketplace: JsonObject): JsonObject {
  const { source, ...listed } = objectIn(entry);
  const { source: kind, repo, url, ref, sha, path } = objectIn(source);
  const offer = { ...identityOf(listed), listed };
  if (typeof source === "string") {
    const base = source.startsWith(".") ? "" : textIn(objectIn(marketplace.metadata).pluginRoot) ?? "";
    return { ...offer, path: posix.join(base, source) };
  }
  if (!/^(github|url|git|git-subdir)$/.test(String(kind))) {
    throw new Error(`Mercury cannot fetch ${listed.name} from ${kind}; download it, and add its folder`);
  }
  return { ...offer, git: gitAddress(String(repo ?? url)), ref: sha ?? ref, subfolder: path };
}

export function readMarketplace(folder: string) {
  const marketplace = jsonIn(join(folder, MARKETPLACE));
  return { marketplace, name: ourName(marketplace.name) ?? "", entries: listIn(marketplace.plugins) };
}

/** A marketplace's entry may be all the manifest that a plugin has, and it gives the name. This joins the two. */
export function completePlugin(copy: string, listed: JsonObject, platform: Platform): void {
  const file = join(copy, PLUGIN);
  if (!covers(realPath(copy), realPath(file), platform)) {
    throw new MercuryError(`Cannot use "${PLUGIN}": it leads outside its folder`);
  }
  const own = jsonIn(file);
  const parts = ["skills", "commands", "agents", "hooks", "mcpServers", "lspServers"]
    .filter((key) => own[key] && listed[key]).map((key) => [key, [...listIn(own[key]), ...listIn(listed[key])]]);
  mkdirSync(dirname(file), { recursive: true });
  rmSync(file, { force: true });
  writeFileSync(file, JSON.stringify({ ...listed, ...own, ...Object.fromEntries(parts), name: listed.name }, null, 2));
}
