import { join } from "node:path";
import type { Effect } from "../../permissions/effects.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { BASH } from "../../tools/shell/bash.ts";
import { commandEffects, folderOf } from "../../tools/shell/shell-tool.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import type { Place } from "../../workspace/place.ts";
import { projectStore } from "../../workspace/project.ts";
import { shellQuote } from "../../workspace/shell-quote.ts";
import { checkEffects } from "./readiness.ts";
import { ServiceFolder } from "./service-folder.ts";
import type { Definition, ServiceInput } from "./service-input.ts";

/** The folder that holds a folder for each of the project's services. */
export const projectServices = (place: Place): string => join(projectStore(place), "services");

export function required<Field extends "name" | "command" | "text">(input: ServiceInput, field: Field): string {
  const value = input[field];
  if (value === undefined) throw new MercuryError(`Cannot do the Service op "${input.op}" without ${field}: give one`);
  return value;
}

/** The service that a call is about: a new one for `start`, else the first of that name under `roots`. */
export function definitionFor(input: ServiceInput, toolEnv: ToolEnv, roots: string[]): Definition | undefined {
  if (input.op === "list") return undefined;
  const name = required(input, "name");
  if (input.op !== "start") return findService(name, roots)?.written()?.definition;
  const { args = [], env = {}, lifecycle = "session", restart = "never", readinessMode = "all" } = input;
  const cwd = folderOf(input.cwd, toolEnv);
  const readiness = (input.readiness ?? []).map((check) =>
    check.kind === "file" ? { ...check, path: absolutePath(check.path, toolEnv.place, cwd) } : check
  );
  return { name, command: required(input, "command"), args, cwd, env, lifecycle, restart, readinessMode, readiness };
}

/** A running service of that name, or else one that has ended. */
export function findService(name: string, roots: string[]): ServiceFolder | undefined {
  const known = roots.map((root) => new ServiceFolder(join(root, name))).filter((folder) => folder.written());
  return known.find((folder) => folder.state()?.status === "running") ?? known[0];
}

const word = (text: string) => (/^[\w@%+:,./-][\w@%+:,./=-]*$/.test(text) ? text : shellQuote(text));

/** The shell line that would do what starting the service does. */
export function commandLine({ command, args, env }: Definition): string {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${word(value)}`);
  return [...assignments, command.includes("=") ? shellQuote(command) : word(command), ...args.map(word)].join(" ");
}

/** A line always ends, so that no command can be typed in halves that are each harmless. */
export const inputLine = (text: string): string => (text.endsWith("\n") ? text : `${text}\n`);

export async function serviceEffects(input: ServiceInput, definition: Definition | undefined, toolEnv: ToolEnv) {
  const looking: Effect = { kind: "use", harmless: true };
  if (!definition) return [looking];
  const probes = definition.readiness.flatMap(checkEffects);
  if (input.op === "wait") return [looking, ...probes];
  if (input.op !== "start" && input.op !== "restart" && input.op !== "input") return [looking];

  const line = commandLine(definition);
  // A service may be a shell, for which input is a script.
  const judged = input.op === "input" ? `${line} <<< ${shellQuote(required(input, "text"))}` : line;
  // One ask stands for running it. The commands are listed so that deny and ask rules see them.
  const deeds = (await commandEffects(BASH, judged, definition.cwd, toolEnv))
    .map((effect): Effect => (effect.kind === "command" ? { ...effect, readOnly: true } : effect));
  const using: Effect = { kind: "use", subject: line };
  return [using, ...deeds, ...(input.op === "input" ? [] : probes)];
}
