import type { Command, Feature, Surroundings } from "../../agent/feature.ts";
import { contributionsOf } from "../extensions/contributions.ts";

/** Only /hooks, until the session has a hook: at its start, or once the user has accepted a change of settings. */
export async function hooks(agent: Surroundings, _options: unknown, frontend: { host?: unknown }): Promise<Feature> {
  const { place, settings } = agent;
  const contributions = await contributionsOf(place, settings);
  const isConfigured = () =>
    settings.values.events?.hooks !== undefined || contributions.some(({ hooks }) => Object.keys(hooks).length > 0);

  const command: Command = {
    name: "hooks",
    summary: "list the hooks in force, and where each comes from",
    run: async () => ({ output: (await import("./describe-hooks.ts")).describeHooks(agent, contributions) }),
  };
  const feature: Feature = {
    commands: () => [command],
    async beforeStep() {
      if (isConfigured()) await (await activate()).beforeStep?.();
    },
  };
  async function activate(): Promise<Feature> {
    const { sessionHooks } = await import("./session-hooks.ts");
    return Object.assign(feature, sessionHooks(agent, contributions, frontend.host !== undefined));
  }
  return isConfigured() ? await activate() : feature;
}
