// Everything that plugs into a session. Each of these is on the path of every run, and so is light.
import type { Agent, Command, Feature, Plug } from "../agent/agent.ts";
import type { AgentOptions } from "../agent/open-agent.ts";
import { advisor } from "../features/advisor/advisor.ts";
import { apollo } from "../features/apollo/apollo.ts";
import { background, startInBackground } from "../features/background/background.ts";
import { basics } from "../features/basics/basics.ts";
import { browser } from "../features/browser/browser.ts";
import { codeCells } from "../features/cells/code-cells.ts";
import { coreCommands } from "../features/commands/commands.ts";
import { crew, runChecker } from "../features/crew/crew.ts";
import { debugging } from "../features/debug/debugging.ts";
import { extensions } from "../features/extensions/extensions.ts";
import { guides } from "../features/guides/guides.ts";
import { hooksCommand, openHooks } from "../features/hooks/hooks.ts";
import { unreadNotice } from "../features/import/unread-notice.ts";
import { inbox } from "../features/inbox/inbox.ts";
import { languageServers } from "../features/lsp/language-servers.ts";
import { mcp } from "../features/mcp/mcp.ts";
import { memory } from "../features/memory/memory.ts";
import { plan } from "../features/plan/plan.ts";
import { powershell } from "../features/powershell/powershell.ts";
import { rewinding } from "../features/rewind/rewinding.ts";
import { ephemeral } from "../features/sessions/ephemeral.ts";
import { skills } from "../features/skills/skills.ts";
import { terminal } from "../features/terminal/terminal.ts";
import { until } from "../features/until/until.ts";
import { web } from "../features/web/web.ts";
import { waitForPackages } from "../features/worktrees/installing.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";

function health(agent: Agent): Feature {
  const command: Command = {
    name: "health",
    summary: "check that Mercury can do its job; add deep, or the id of one check",
    run: async (args) => (await import("../programs/health/in-session.ts")).healthInSession(agent, agent.launch, args),
  };
  return { commands: () => [command] };
}

/** All that a `--lean` session has. */
const LEAN: Plug[] = [basics, coreCommands, waitForPackages, rewinding, ephemeral, apollo, plan, inbox, until];

const FULL: Plug[] = [
  ...LEAN,
  unreadNotice,
  guides,
  extensions,
  hooksCommand,
  skills,
  mcp,
  languageServers,
  debugging,
  background,
  terminal,
  codeCells,
  powershell,
  web,
  browser,
  memory,
  advisor,
  crew,
  health,
];

/** The parts of a session's own agent. */
export function partsFor({ lean }: LaunchOptions): Pick<AgentOptions, "plugs" | "services" | "hooks"> {
  if (lean) return { plugs: LEAN, services: {} };
  return { plugs: FULL, services: { startInBackground, runChecker }, hooks: openHooks };
}
