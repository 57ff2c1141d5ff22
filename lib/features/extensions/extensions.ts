import type { Agent, Command, Feature } from "../../agent/agent.ts";
import { secretsIn } from "../../tools/secrets.ts";
import { contributionsOf } from "./contributions.ts";

/** Names the session's extensions. What they add is loaded by the feature that it belongs to. */
export async function extensions({ place, settings, toolEnv }: Agent): Promise<Feature> {
  const loaded = await contributionsOf(place, settings);
  for (const { id, secrets } of loaded) {
    const named = secretsIn(Object.fromEntries(secrets), secrets.keys());
    for (const [name, value] of named) toolEnv.secrets.set(`${name} of ${id}`, value);
  }

  const command: Command = {
    name: "extensions",
    summary: "list the extensions, and the state of each",
    async run() {
      const { describeExtension, inventory, isLoaded } = await import("./inventory.ts");
      const lines = (await inventory(place, settings)).map((extension) => {
        const isInSession = loaded.some(({ root }) => root === extension.root);
        const lag = isInSession === isLoaded(extension) ? "" : "\n  this takes effect in the next session";
        return describeExtension(extension) + lag;
      });
      return { output: lines.join("\n") || "No extensions are installed; see mercury extensions --help." };
    },
  };
  return {
    commands: () => [command],
    describe: () => ({ extensions: loaded.map(({ name, root, id }) => ({ name, path: root, id })) }),
  };
}
