import type { Agent, Command, Feature } from "../../agent/agent.ts";
import type { HookHost, Hooks } from "../../agent/hooks.ts";
import { contributionsOf } from "../extensions/contributions.ts";

/** The command /hooks. The hooks themselves are a part of the agent, which `openHooks` makes. */
export function hooksCommand(agent: Agent): Feature {
  const command: Command = {
    name: "hooks",
    summary: "list the hooks in force, and where each comes from",
    async run() {
      const { describeHooks } = await import("./describe-hooks.ts");
      return { output: describeHooks(agent, await contributionsOf(agent.place, agent.settings)) };
    },
  };
  return { commands: () => [command] };
}

/** Nothing, and nothing loaded, when no hook is configured and nobody is there who could accept one in mid-session. */
export async function openHooks(host: HookHost): Promise<Hooks | undefined> {
  const { place, settings, attended } = host;
  const contributions = await contributionsOf(place, settings);
  const isConfigured = settings.values.events?.hooks !== undefined
    || contributions.some(({ hooks }) => Object.keys(hooks).length > 0);
  if (isConfigured || attended) return (await import("./session-hooks.ts")).sessionHooks(host, contributions);
}
