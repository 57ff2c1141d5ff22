// Everything that plugs into a session.
import type { Agent } from "../agent/agent.ts";
import type { Command, Feature } from "../agent/feature.ts";
import type { Frontend } from "../agent/frontend.ts";
import { advisor } from "../features/advisor/advisor.ts";
import { apollo } from "../features/apollo/apollo.ts";
import { background } from "../features/background/background.ts";
import { situation } from "../features/basics/situation.ts";
import { codeCells } from "../features/cells/code-cells.ts";
import { coreCommands } from "../features/commands/commands.ts";
import { crew } from "../features/crew/crew.ts";
import { debugging } from "../features/debug/debugging.ts";
import { extensions } from "../features/extensions/extensions.ts";
import { guides } from "../features/guides/guides.ts";
import { hooks } from "../features/hooks/hooks.ts";
import { inbox } from "../features/inbox/inbox.ts";
import { languageServers } from "../features/lsp/language-servers.ts";
import { mcp } from "../features/mcp/mcp.ts";
import { memory } from "../features/memory/memory.ts";
import { powershell } from "../features/powershell/powershell.ts";
import { skills } from "../features/skills/skills.ts";
import { web } from "../features/web/web.ts";
import { builtinTools } from "../tools/builtin.ts";
import type { LaunchOptions } from "./launch-options.ts";

/** Gives nothing when the session has no use for the feature. Each is on the path of every run, and so is light. */
type Plug = (
  agent: Agent,
  options: LaunchOptions,
  frontend: Frontend,
) => Feature | undefined | Promise<Feature | undefined>;

/** The tools that need only a tool environment, and what the model must know to use them. */
function basics(agent: Agent, options: LaunchOptions): Feature {
  const { lean = false } = options;
  const sandboxed = agent.toolEnv.sandbox !== undefined;
  return {
    ...situation(agent),
    tools: () => builtinTools({ lean, sandboxed, editsByPatch: agent.model.facts.editsByPatch }),
    forCrewmate: (crewmate) => basics(crewmate as Agent, options),
  };
}

async function rewinding(
  agent: Agent,
  _options: LaunchOptions,
  { checkpoints }: Frontend,
): Promise<Feature | undefined> {
  if (!checkpoints) return undefined;
  const feature = (await import("../features/rewind/rewind.ts")).checkpoints(agent, checkpoints);
  return {
    ...feature,
    methods: { "session/rewind": feature.rewind, "session/file_restore": feature.restoreFile },
    forCrewmate: () => ({ aroundCall: feature.aroundCall }),
  };
}

function health(agent: Agent, options: LaunchOptions): Feature {
  const command: Command = {
    name: "health",
    summary: "check that Mercury can do its job; add deep, or the id of one check",
    run: async (args) => (await import("../programs/health/in-session.ts")).healthInSession(agent, options, args),
  };
  return { commands: () => [command] };
}

/** All that a `--lean` session has. */
const LEAN: Plug[] = [basics, coreCommands, rewinding, apollo, inbox];

const FULL: Plug[] = [
  ...LEAN,
  guides,
  extensions,
  hooks,
  skills,
  mcp,
  languageServers,
  debugging,
  background,
  codeCells,
  powershell,
  web,
  memory,
  advisor,
  crew,
  health,
];

export async function featuresFor(agent: Agent, options: LaunchOptions, frontend: Frontend): Promise<Feature[]> {
  const features = await Promise.all(
    (options.lean ? LEAN : FULL).map(async (plug) => await plug(agent, options, frontend)),
  );
  return features.filter((feature) => feature !== undefined);
}
