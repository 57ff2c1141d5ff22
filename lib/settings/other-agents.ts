// Where other coding agents keep their set-up. Mercury reads these files, and never writes them.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../protocol/errors.ts";
import type { Place } from "../workspace/place.ts";

/** An agent's files for one scope, by what they hold. */
interface Files {
  guides?: string[];
  /** Guides that are not committed. */
  personalGuides?: string[];
  /** Folders of guides, which may each apply to some paths only. */
  rules?: string[];
  agents?: string[];
  skills?: string[];
  commands?: string[];
  settings?: string[];
  localSettings?: string[];
  /** Files that hold nothing that we use but MCP servers. */
  servers?: string[];
  /** Folders of rules for tools and commands. */
  policies?: string[];
  conversations?: string[];
  /** What Mercury has no reader for. */
  unread?: string[];
}

export type FileKind = keyof Files;

interface OtherAgent {
  label: string;
  home(place: Place): string;
  /** Relative to its home. */
  user: Files;
  /** Relative to a folder of the project. */
  project: Files;
  /** Its guides are read only where there are no others. */
  isFallback?: true;
}

const configFolder = ({ env, userHome }: Place) => env.XDG_CONFIG_HOME || join(userHome, ".config");

function editorFolder(place: Place): string {
  const { platform, userHome, env } = place;
  if (platform === "win32") return env.APPDATA ?? join(userHome, "AppData", "Roaming");
  return platform === "darwin" ? join(userHome, "Library", "Application Support") : configFolder(place);
}

const TABLE = {
  shared: {
    label: "Every agent",
    home: ({ userHome }) => join(userHome, ".agents"),
    user: { skills: ["skills"] },
    project: { guides: ["AGENTS.md"], skills: [".agents/skills"] },
  },
  claude: {
    label: "Claude Code",
    home: ({ env, userHome }) => env.CLAUDE_CONFIG_DIR || join(userHome, ".claude"),
    user: {
      guides: ["CLAUDE.md"],
      rules: ["rules"],
      agents: ["agents"],
      skills: ["skills"],
      commands: ["commands"],
      settings: ["settings.json"],
      conversations: ["projects"],
      unread: ["output-styles", "keybindings.json"],
    },
    project: {
      guides: ["CLAUDE.md", ".claude/CLAUDE.md"],
      personalGuides: ["CLAUDE.local.md"],
      rules: [".claude/rules"],
      agents: [".claude/agents"],
      skills: [".claude/skills"],
      commands: [".claude/commands"],
      settings: [".claude/settings.json"],
      localSettings: [".claude/settings.local.json"],
      servers: [".mcp.json"],
      unread: [".claude/output-styles"],
    },
  },
  codex: {
    label: "Codex",
    home: ({ env, userHome }) => env.CODEX_HOME || join(userHome, ".codex"),
    user: {
      guides: ["AGENTS.md", "AGENTS.override.md"],
      skills: ["skills"],
      commands: ["prompts"],
      settings: ["config.toml", "hooks.json"],
      policies: ["rules"],
      conversations: ["sessions"],
      unread: ["agents"],
    },
    project: {
      personalGuides: ["AGENTS.override.md"],
      skills: [".codex/skills"],
      settings: [".codex/config.toml", ".codex/hooks.json"],
      policies: [".codex/rules"],
      unread: [".codex/agents"],
    },
  },
  opencode: {
    label: "opencode",
    home: (place) => join(configFolder(place), "opencode"),
    user: {
      guides: ["AGENTS.md"],
      agents: ["agent", "agents"],
      skills: ["skill", "skills"],
      commands: ["command", "commands"],
      settings: ["opencode.json", "opencode.jsonc"],
      unread: ["plugin", "plugins", "tool", "tools"],
    },
    project: {
      agents: [".opencode/agent", ".opencode/agents"],
      skills: [".opencode/skill", ".opencode/skills"],
      commands: [".opencode/command", ".opencode/commands"],
      settings: ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
      unread: ["plugin", "plugins", "tool", "tools"].map((name) => `.opencode/${name}`),
    },
  },
  gemini: {
    label: "Gemini CLI",
    home: ({ env, userHome }) => join(env.GEMINI_CLI_HOME || userHome, ".gemini"),
    user: {
      guides: ["GEMINI.md"],
      agents: ["agents"],
      skills: ["skills"],
      commands: ["commands"],
      settings: ["settings.json"],
      policies: ["policies"],
      unread: ["extensions"],
    },
    project: {
      guides: ["GEMINI.md"],
      agents: [".gemini/agents"],
      skills: [".gemini/skills"],
      commands: [".gemini/commands"],
      settings: [".gemini/settings.json"],
      policies: [".gemini/policies"],
      unread: [".geminiignore"],
    },
    isFallback: true,
  },
  cursor: {
    label: "Cursor",
    home: ({ userHome }) => join(userHome, ".cursor"),
    user: { servers: ["mcp.json"], unread: ["hooks.json"] },
    project: {
      guides: [".cursorrules"],
      rules: [".cursor/rules"],
      servers: [".cursor/mcp.json"],
      unread: [".cursor/hooks.json", ".cursor/commands", ".cursorignore"],
    },
    isFallback: true,
  },
  vscode: {
    label: "VS Code",
    home: (place) => join(editorFolder(place), "Code", "User"),
    user: { servers: ["mcp.json"] },
    project: { servers: [".vscode/mcp.json"] },
  },
} satisfies Record<string, OtherAgent>;

export type AgentName = keyof typeof TABLE;
export const OTHER_AGENTS: Record<AgentName, OtherAgent> = TABLE;
const AGENT_NAMES = Object.keys(TABLE) as AgentName[];

/** A file or folder of another agent's that exists. */
export interface OtherFile {
  agent: AgentName;
  kind: FileKind;
  path: string;
}

function present(agent: AgentName, folder: string, files: Files, kinds: FileKind[]): OtherFile[] {
  return kinds.flatMap((kind) => files[kind]?.map((name) => ({ agent, kind, path: join(folder, name) })) ?? [])
    .filter(({ path }) => existsSync(path));
}

// Every launch comes here, and a look for each name would cost it a twentieth of its time. So one look settles
// whether an agent has a home, and one listing whether a folder has anything of its.
const installed = new WeakMap<Place, AgentName[]>();
const SIGNS = /^(\.?(agents|claude|codex|opencode|gemini|cursor|vscode)|\.mcp\.json)/i;

export function usersFiles(place: Place, ...kinds: FileKind[]): OtherFile[] {
  if (!installed.has(place)) installed.set(place, AGENT_NAMES.filter((agent) => existsSync(TABLE[agent].home(place))));
  return installed.get(place)!.flatMap((agent) => present(agent, TABLE[agent].home(place), TABLE[agent].user, kinds));
}

export function projectFiles(folder: string, ...kinds: FileKind[]): OtherFile[] {
  if (attempt(() => readdirSync(folder))?.some((name) => SIGNS.test(name)) === false) return [];
  return AGENT_NAMES.flatMap((agent) => present(agent, folder, TABLE[agent].project, kinds));
}

/** The one file that Claude Code keeps beside its home, unless that was moved. It lists the user's MCP servers. */
export const claudeState = ({ env, userHome }: Place) => join(env.CLAUDE_CONFIG_DIR || userHome, ".claude.json");
