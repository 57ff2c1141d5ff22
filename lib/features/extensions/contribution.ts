import type { JsonObject } from "../../protocol/messages.ts";
import type { Env } from "../../workspace/place.ts";
import type { Values } from "./substitute.ts";

/** What one approved and enabled extension adds. Folders are absolute. */
export interface Contribution {
  name: string;
  id: string;
  root: string;
  /** Whether it is a Claude Code plugin. */
  isPlugin?: boolean;
  /** Folders of items, which are named `<name>:<item>`. */
  skills: string[];
  commands: string[];
  agents: string[];
  /** By event, as under `events.hooks` in settings, and as written. */
  hooks: JsonObject;
  /** MCP servers and language servers, by a name that becomes `ext:<name>:<server>`. Substitutions have been made. */
  servers: JsonObject;
  language: JsonObject;
  /** What to substitute in text that a model reads. Sensitive options are left out. */
  values: Values;
  /** The variables that its commands get. */
  env: Env;
  /** Its sensitive options, by their variables' names. */
  secrets: ReadonlyMap<string, string>;
  /** For one that lies in the project, where the agent can write: whether it has changed since it was loaded. */
  hasChanged?(): boolean;
}
