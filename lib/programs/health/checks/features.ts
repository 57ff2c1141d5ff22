// What the user has plugged in. All is read as a session would read it, and nothing is started.
import { resolve } from "node:path";
import { loadRoster } from "../../../features/crew/roster.ts";
import { contributionsOf } from "../../../features/extensions/contributions.ts";
import { type Extension, inventory } from "../../../features/extensions/inventory.ts";
import { listHooks, restrictionOf } from "../../../features/hooks/list-hooks.ts";
import { agentsOf, offerCounts } from "../../../features/import/describe.ts";
import { readInPlace } from "../../../features/import/in-place.ts";
import { survey } from "../../../features/import/survey.ts";
import { knownServers, programOf } from "../../../features/lsp/known-servers.ts";
import { whyOff } from "../../../features/lsp/language-servers.ts";
import { approvalBar, chooseDefinitions, policyBar } from "../../../features/mcp/admission.ts";
import { type Definition, readDefinitions } from "../../../features/mcp/definitions.ts";
import { expand, withHome } from "../../../features/mcp/entry.ts";
import { serverFiles } from "../../../features/mcp/scopes.ts";
import { findSkills } from "../../../features/skills/find-skills.ts";
import { skillFolders } from "../../../features/skills/skills.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { findProgram } from "../../../workspace/find-program.ts";
import { type Check, type Finding, info, named, off, type Readiness, stocktake, warn } from "../check.ts";
import type { HealthContext } from "../context.ts";

const labelsOf = (rows: Readiness[]) => rows.filter(({ state }) => state === "configured").map(({ label }) => label);

const faultsOf = (rows: Readiness[]) =>
  rows.filter(({ state }) => state === "degraded" || state === "unavailable")
    .map(({ label, detail }) => `${label}: ${detail}`);

async function checkAgents({ place, settings }: HealthContext): Promise<Finding> {
  const { active, invalid } = await loadRoster(place, settings, {});
  const faults = invalid.map(({ where, problem }) => `"${where}": ${problem}`);
  return stocktake("definition", [...active.keys()], faults, "Correct or remove each file; see mercury roster");
}

function standingOfServer(definition: Definition, context: HealthContext): Pick<Readiness, "state" | "detail"> {
  const { place, settings, childEnv } = context;
  const unapproved = approvalBar(definition, settings);
  if (unapproved) return { state: unapproved.kind === "off" ? "disabled" : "unavailable", detail: unapproved.reason };
  try {
    const written = expand(definition.entry, { ...place.env, ...childEnv });
    const entry = withHome(written, place.userHome);
    const forbidden = policyBar({ ...definition, entry: written }, settings);
    if (forbidden) return { state: "disabled", detail: forbidden.reason };
    if (entry.type === "stdio") {
      const program = /[\\/]/.test(entry.command) ? resolve(place.cwd, entry.command) : entry.command;
      const isFound = findProgram(program, { ...place, env: { ...childEnv, ...entry.env } });
      if (!isFound) return { state: "unavailable", detail: "its command cannot be found" };
    }
    return { state: "configured", detail: `${entry.type}, in "${definition.file}"` };
  } catch (error) {
    return { state: "unavailable", detail: messageOf(error) };
  }
}

async function checkMcp(context: HealthContext): Promise<Finding> {
  const { place, settings } = context;
  const files = serverFiles(place, settings).filter(({ scope }) => scope !== "project" || settings.trusted);
  const definitions = readDefinitions(
    { files, extensions: await contributionsOf(place, settings) },
    place,
    settings.warn,
  );
  const readiness = chooseDefinitions(definitions, settings)
    .map((definition): Readiness => ({
      kind: "mcp",
      label: definition.name,
      ...standingOfServer(definition, context),
    }));
  const faults = [...context.warningsOf("Skipping ").map((text) => `skipping ${text}`), ...faultsOf(readiness)];
  const remedy = "Mend each, or take it out with mercury mcp remove";
  return { ...stocktake("server", labelsOf(readiness), faults, remedy), readiness };
}

async function checkHooks(context: HealthContext): Promise<Finding> {
  const { place, settings } = context;
  const faults = context.warningsOf("settings: ").filter((text) => text.includes("events.hooks"));
  const hooks = listHooks(settings, await contributionsOf(place, settings), (text) => faults.push(text));
  const restriction = restrictionOf(settings);
  if (restriction && hooks.length === 0) return off(`${restriction.setting} turns them off`);
  return stocktake("hook", hooks.map(({ event }) => event), faults, "Correct each; it does not run as it is");
}

async function checkSkills(context: HealthContext): Promise<Finding> {
  const faults: string[] = [];
  const found = await findSkills(await skillFolders(context), (text) => faults.push(text));
  const readiness = found.filter(({ kind }) => kind === "skill")
    .map(({ name, description }): Readiness => ({
      kind: "skill",
      label: name,
      state: "configured",
      detail: description,
    }));
  const remedy = "Correct or remove each file";
  return { ...stocktake("skill", labelsOf(readiness), faults, remedy), readiness };
}

function readinessOf({ id, state, reasons, isSurprising }: Extension): Readiness {
  const states = { on: "configured", partial: "degraded", broken: "unavailable", off: "disabled" } as const;
  const isLapsed = state === "off" && isSurprising;
  return { kind: "extension", label: id, state: isLapsed ? "unavailable" : states[state], detail: reasons.join("; ") };
}

async function checkExtensions({ place, settings }: HealthContext): Promise<Finding> {
  const remedy = "Mend each, or take it out with mercury extensions uninstall";
  try {
    const readiness = (await inventory(place, settings)).map(readinessOf);
    return { ...stocktake("extension", labelsOf(readiness), faultsOf(readiness), remedy), readiness };
  } catch (error) {
    return warn(`none is loaded: ${messageOf(error)}`, "Repair that file");
  }
}

async function checkLanguageServers(context: HealthContext): Promise<Finding> {
  const { settings, providers: { place } } = context;
  const reason = whyOff({ place, settings });
  if (reason) return off(reason);
  const servers = await knownServers(place, settings);
  const found = servers.filter((server) => programOf(server, place));
  const missing = servers.filter((server) => server.id.startsWith("ext:") && !found.includes(server));
  const faults = [...context.warningsOf("lsp: "), ...missing.map(({ id }) => `${id}: its command cannot be found`)];
  if (found.length + faults.length === 0) return info("none is installed; see mercury lsp list");
  return stocktake("server", found.map(({ id }) => id), faults, "Install or correct each; see mercury lsp list");
}

async function checkOtherAgents({ place, settings }: HealthContext): Promise<Finding> {
  const { offers, leftovers } = survey(place, settings);
  const inPlace = await readInPlace(place, settings);
  const left = [...leftovers, ...inPlace.leftovers].map(({ file, text }) => `"${file}": ${text}`);
  const lines = [
    inPlace.counts.length > 0 && `read in place: ${inPlace.counts.join(", ")}`,
    offers.length > 0 && `not in use from ${agentsOf(offers)}: ${offerCounts(offers)}; run mercury import`,
    left.length > 0 && `without effect here:\n${named(left, "\n")}`,
  ].filter(Boolean);
  return lines.length > 0 ? info(lines.join("\n")) : off("none");
}

export const CREW: Check[] = [{ id: "agents", label: "Agent definitions", probe: "configuration", run: checkAgents }];

export const KIT: Check[] = [
  { id: "mcp", label: "MCP servers", probe: "configuration", run: checkMcp },
  { id: "hooks", label: "Hooks", probe: "configuration", run: checkHooks },
  { id: "skills", label: "Skills", probe: "configuration", run: checkSkills },
  { id: "extensions", label: "Extensions", probe: "configuration", run: checkExtensions },
  { id: "language-servers", label: "Language servers", probe: "configuration", run: checkLanguageServers },
  { id: "other-agents", label: "Other agents' set-up", probe: "configuration", run: checkOtherAgents },
];
