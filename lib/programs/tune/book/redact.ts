import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { KEY_VARIABLES } from "../../../providers/families.ts";
import { storedCredentials } from "../../../settings/credentials.ts";
import { maskShapes } from "../../../tools/secret-shapes.ts";
import { mask, type Secrets, secretsIn } from "../../../tools/secrets.ts";
import { projectRoot } from "../../../workspace/project.ts";
import { readText } from "../../../workspace/read-text.ts";
import type { Workshop } from "../workshop.ts";

/** The secrets of the environment, the settings, the project's `.env` files and the stored sign-ins. */
export function knownSecrets({ place, settings }: Workshop): Secrets[] {
  const root = projectRoot(place);
  const envFiles = readdirSync(root, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^\.env(?!.*(example|sample|template))/.test(entry.name))
    .map(({ name }) => parseEnv(readText(join(root, name)) ?? ""));
  const signIns = Object.values(storedCredentials(place).read()).map((stored) =>
    stored?.kind === "key"
      ? { API_KEY: stored.key }
      : { TOKEN: stored?.accessToken, REFRESH_TOKEN: stored?.refreshToken }
  );
  const sources = [place.env, settings.values.environment?.values ?? {}, ...envFiles, ...signIns];
  return sources.map((variables) => secretsIn(variables, KEY_VARIABLES));
}

/** A copy with every string changed. `name` is the key that a string is under. */
function mapStrings<T>(data: T, change: (text: string, name: string) => string): T {
  return JSON.parse(JSON.stringify(data), (name, value) => (typeof value === "string" ? change(value, name) : value));
}

/**
 * Masks secrets by value and by shape. One that is known by its shape in one place is masked wherever else it stands,
 * as when a reply repeats a password. Half a character, which Python would refuse, is replaced too.
 */
export function redact<T>(data: T, known: Secrets[]): T {
  const kinds = new Map<string, string>();
  const note = (secret: string, kind: string) => kinds.set(secret, kind);
  const masked = mapStrings(data, (text, name) => {
    // A call's argument is judged with its name beside it.
    const label = `"${name}": "`;
    const labelled = maskShapes(label + known.reduce(mask, text.toWellFormed()), note);
    return labelled.slice(labelled.indexOf("\": \"") + 4);
  });
  const found = [...kinds].sort(([a], [b]) => b.length - a.length)
    .map(([secret, kind]) => secretsIn({ [kind]: secret }, [kind]));
  return found.length > 0 ? mapStrings(masked, (text) => found.reduce(mask, text)) : masked;
}
