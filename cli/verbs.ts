import type { ProcessKind } from "../lib/workspace/registry.ts";
import type { DefineVerb } from "./command.ts";

export interface VerbEntry {
  summary: string;
  aliases?: string[];
  /** Whether it runs even when no variable names the user's home. */
  needsNoHome?: true;
  load(): Promise<{ default: DefineVerb }>;
}

/** Every command word. Only the one that is called gets loaded. */
export const VERBS: Record<string, VerbEntry> = {
  run: { summary: "carry out one prompt, without the screen", load: () => import("./verbs/run.ts") },
  runner: { summary: "serve a session to a program, over JSON-RPC", load: () => import("./verbs/runner.ts") },
  sessions: { summary: "list, search, export and delete saved sessions", load: () => import("./verbs/sessions.ts") },
  auth: { summary: "sign in to a provider, or out", load: () => import("./verbs/auth.ts") },
  models: { summary: "list the models that your accounts reach", load: () => import("./verbs/models.ts") },
  usage: { summary: "show quota, credit and past spending", load: () => import("./verbs/usage.ts") },
  permissions: { summary: "ask what a tool call would need", load: () => import("./verbs/permissions.ts") },
  trust: { summary: "trust a folder's instructions and configuration", load: () => import("./verbs/trust.ts") },
  import: { summary: "bring over your set-up from another coding agent", load: () => import("./verbs/import.ts") },
  image: { summary: "show a picture in the terminal", load: () => import("./verbs/image.ts") },
  godot: { summary: "test, check, capture and profile a Godot project", load: () => import("./verbs/godot.ts") },
  host: { summary: "serve a model from this computer or another", load: () => import("./verbs/host.ts") },
  tune: { summary: "train a model on this project's sessions", load: () => import("./verbs/tune.ts") },
  daemon: {
    summary: "run, stop or look at the daemon that hosts the screen's sessions",
    load: () => import("./verbs/daemon.ts"),
  },
  roster: { summary: "list the agent definitions", load: () => import("./verbs/roster.ts") },
  mcp: { summary: "manage MCP servers", load: () => import("./verbs/mcp.ts") },
  extensions: { summary: "install and manage extensions", load: () => import("./verbs/extensions.ts") },
  lsp: { summary: "list and install language servers", load: () => import("./verbs/lsp.ts") },
  acp: { summary: "serve an editor over the Agent Client Protocol", load: () => import("./verbs/acp.ts") },
  bridge: { summary: "install, check or remove the VS Code extension", load: () => import("./verbs/bridge.ts") },
  "mcp-server": {
    summary: "let other agents reach your sessions over MCP",
    load: () => import("./verbs/mcp-server.ts"),
  },
  health: {
    summary: "check that Mercury can do its job, and mend what it can",
    needsNoHome: true,
    load: () => import("./verbs/health.ts"),
  },
  install: { summary: "install this release, and put it on PATH", load: () => import("./verbs/install.ts") },
  update: {
    summary: "move to the latest release, or back",
    aliases: ["upgrade"],
    load: () => import("./verbs/update.ts"),
  },
  completions: { summary: "print a shell's completion script", load: () => import("./verbs/completions.ts") },
};

/** Command words that only Mercury itself uses, and that no help or completion lists. */
export const INNER_VERBS: Record<string, VerbEntry> = {
  "keep-service": { summary: "look after one project service", load: () => import("./verbs/keep-service.ts") },
};

/** The commands that can last, each with the kind of process that `health processes` lists it as. */
export const LASTING: Record<string, ProcessKind> = {
  "mercury": "screen",
  "mercury run": "run",
  "mercury runner": "runner",
  "mercury daemon run": "daemon",
  "mercury acp": "acp",
  "mercury mcp-server": "mcp-server",
  "mercury mcp serve": "mcp-server",
  "mercury keep-service": "service",
};
