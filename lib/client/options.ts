import type { CommonOptions } from "../protocol/launch-options.ts";
import type { JsonObject } from "../protocol/messages.ts";
import type { AgentDefinition } from "./agents.ts";

/** Which Mercury to start, and where. */
export interface ProcessOptions {
  /** Its path, or all the words that start it. Otherwise `MERCURY_BIN`, the managed install, then `PATH`. */
  mercury?: string | string[];
  cwd?: string;
  /** Its whole environment, in place of this process's. */
  env?: Record<string, string | undefined>;
  /** Hears its standard error as it comes. */
  onStderr?(text: string): void;
}

/** Each is the flag of the same name, which `mercury --help` describes. */
export interface SessionFlags extends CommonOptions {
  maxTurns?: number;
  budget?: number;
  agentDefs?: string | Record<string, AgentDefinition>;
  allowedTools?: string[];
  blockTools?: string[];
  addDir?: string[];
  config?: string | JsonObject;
  /** More MCP servers: each a file, or what such a file holds. */
  mcp?: (string | JsonObject)[];
  /** More flags, as they would be typed. */
  args?: string[];
}

type Flag = Exclude<keyof SessionFlags, "args">;

const FLAGS: Flag[] = [
  "continue",
  "resume",
  "fork",
  "sessionId",
  "worktree",
  "title",
  "ephemeral",
  "model",
  "backupModel",
  "effort",
  "maxTurns",
  "budget",
  "until",
  "untilTries",
  "lean",
  "toolset",
  "brief",
  "briefAdd",
  "agent",
  "agentDefs",
  "mode",
  "sovereign",
  "allowSovereign",
  "allowedTools",
  "blockTools",
  "addDir",
  "sandbox",
  "trust",
  "config",
  "mcp",
  "onlyMcp",
];

/** One option as words. A value is joined to its flag, so that none can be taken for a flag itself. */
export function wordsOf(name: string, value: unknown): string[] {
  const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  if (value === undefined || value === false) return [];
  if (value === true) return [flag];
  return [value].flat().map((each) => `${flag}=${typeof each === "object" ? JSON.stringify(each) : each}`);
}

export const sessionWords = (flags: SessionFlags): string[] => [
  ...FLAGS.flatMap((name) => wordsOf(name, flags[name])),
  ...flags.args ?? [],
];
