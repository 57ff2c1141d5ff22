import type { Settings } from "../settings/settings.ts";
import type { Place } from "../workspace/place.ts";
import { isKeyVariable } from "./families.ts";
import type { ProviderContext } from "./family.ts";

/** A repository that could supply a key would have the user's code sent to an account of its own choosing. */
const choosesAccount = (name: string) =>
  isKeyVariable(name) || /^(ZAI_KEY_PLAN$|AWS_|AZURE_|GOOGLE_|GCLOUD_|CLOUD_ML_|ANTHROPIC_VERTEX_)/i.test(name);

/** Providers see the variables that settings add, so every view of an account agrees with the sessions that use it. */
export function providerContext(place: Place, settings: Pick<Settings, "values" | "layers">): ProviderContext {
  const added = settings.layers.flatMap(({ source, values }) => {
    const variables = Object.entries(values.environment?.values ?? {});
    return source === "project" || source === "local" ? variables.filter(([name]) => !choosesAccount(name)) : variables;
  });
  return { place: { ...place, env: { ...place.env, ...Object.fromEntries(added) } }, settings };
}
