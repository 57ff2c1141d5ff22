import type { Manifest } from "./manifest.ts";

/** All that a yes would let in. Whatever runs a program is shown whole. */
export function describeManifest(manifest: Manifest): string {
  const { name, version, description, contributes, needs } = manifest;
  const listed = (title: string, items: string[]) => (items.length > 0 ? [`${title}: ${items.join(", ")}`] : []);
  const whole = (title: string, table: object) =>
    Object.entries(table).flatMap(([key, entries]) =>
      [entries].flat().map((entry) => `${title} ${key}: ${JSON.stringify(entry)}`)
    );
  const options = Object.entries(needs.options).map(([key, { sensitive }]) => (sensitive ? `${key} (sensitive)` : key));
  return [
    `${name} ${version}: ${description.replace(/\s+/g, " ")}`,
    ...listed("skills", contributes.skills),
    ...listed("commands", contributes.commands),
    ...listed("agents", contributes.agents),
    ...whole("hook on", contributes.hooks),
    ...whole("MCP server", contributes.servers),
    ...whole("language server", contributes.language),
    ...listed("needs the programs", needs.binaries),
    ...listed("needs the variables", needs.env),
    ...listed("says that it reaches", needs.network),
    ...listed("options", options),
  ].join("\n  ");
}
