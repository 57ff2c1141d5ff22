// The hooks in force: those of every layer of settings and of every extension, each once.
import { join } from "node:path";
import { attempt, messageOf } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import {
  holdsGuard,
  HOOK_EVENTS,
  HOOK_KINDS,
  type HookEntry,
  hookEntry,
  type HookEvent,
  hookEvent,
} from "../../settings/groups/events.ts";
import { isProjects } from "../../settings/keys.ts";
import type { Settings } from "../../settings/settings.ts";
import { valueAt } from "../../settings/tree.ts";
import type { Contribution } from "../extensions/contribution.ts";
import { MANIFEST } from "../extensions/layout.ts";
import { filterOf } from "../import/hooks/their-runs.ts";
import { EVENTS } from "./answer.ts";
import { type Matcher, matcherOf } from "./matcher.ts";

const LABEL_LENGTH = 60;

export interface Hook {
  event: HookEvent;
  entry: HookEntry;
  kind: (typeof HOOK_KINDS)[number];
  /** Its command, question or task. */
  text: string;
  /** The same for identical hooks, wherever they are written. */
  key: string;
  label: string;
  file: string;
  extension?: Contribution;
  matches: Matcher;
  /** What is wrong with its entry. It then fails in place of running. */
  fault?: string;
}

/** Why only managed hooks, or none, are in force. */
export function restrictionOf({ layers, values }: Settings) {
  const policy = layers.findLast(({ source, values }) => source === "managed" && values.events?.disabled !== undefined);
  if (policy?.values.events?.disabled) return { setting: "events.disabled", sparesManaged: false };
  if (values.events?.managedOnly) return { setting: "events.managedOnly", sparesManaged: true };
  const own = layers.findLast(({ source, values }) => !isProjects(source) && values.events?.disabled !== undefined);
  return own?.values.events?.disabled ? { setting: "events.disabled", sparesManaged: true } : undefined;
}

export function listHooks(settings: Settings, extensions: Contribution[], warn: (text: string) => void): Hook[] {
  const restriction = restrictionOf(settings);
  // A project can turn off its own hooks, and never the user's, which may be guards.
  const layers = settings.layers.filter(({ source }) =>
    restriction
      ? restriction.sparesManaged && source === "managed"
      : !(isProjects(source) && settings.values.events?.disabled)
  );
  const all = [
    ...(restriction ? [] : extensions).flatMap((extension) =>
      hooksIn(extension.hooks, join(extension.root, MANIFEST), warn, extension)
    ),
    ...layers.flatMap(({ file, values }) => hooksIn(values.events?.hooks ?? {}, file, warn)),
  ];
  return [...new Map(all.map((hook) => [hook.key, hook])).values()];
}

/** The hooks of one file's table. A broken one is named, and dropped alone unless it was to fail closed. */
export function hooksIn(table: object, file: string, warn: (text: string) => void, extension?: Contribution): Hook[] {
  return Object.entries(table).flatMap(([event, entries]) =>
    [entries].flat().flatMap((given, index) => {
      try {
        const [moment, entry] = [checked(hookEvent(), event), checked(hookEntry(), given)];
        // Nothing that runs in the background can block, so a guard is waited for.
        const mustWait = entry.failClosed && EVENTS[moment].reads.includes("block");
        return {
          ...hookOf(moment, mustWait && entry.background ? { ...entry, background: false } : entry, extension),
          file,
        };
      } catch (error) {
        const [name, fault] = [`${event}[${index}]`, messageOf(error)];
        const guard = holdsGuard(given) ? brokenGuard(event, given, name, fault) : undefined;
        warn(`"${file}": the hook ${name} ${guard ? "blocks until it is corrected" : "is ignored"}: ${fault}`);
        return guard ? { ...guard, file } : [];
      }
    })
  );
}

/** Stands in for a `failClosed` hook. What cannot be told of its event or its match is taken to be every call. */
function brokenGuard(written: string, given: unknown, name: string, fault: string): Omit<Hook, "file"> | undefined {
  const event = HOOK_EVENTS.find((known) => known === written) ?? "tool.before";
  if (!EVENTS[event].reads.includes("block")) return undefined;
  const match = event === written && valueAt(given, ["match"]);
  const standIn = (match?: string) => hookOf(event, { run: name, match, failClosed: true });
  const narrowed = typeof match === "string" ? attempt(() => standIn(match)) : undefined;
  return { ...narrowed ?? standIn(), fault: `the user must correct its entry: ${fault}` };
}

function hookOf(event: HookEvent, entry: HookEntry, extension?: Contribution): Omit<Hook, "file"> {
  const kind = HOOK_KINDS.find((kind) => entry[kind] !== undefined)!;
  const text = entry[kind]!;
  // Parsing has put the entry's keys in one order.
  const key = JSON.stringify([event, entry, extension?.id]);
  const label = entry.name ?? text.replace(/\s+/g, " ").slice(0, LABEL_LENGTH);
  const own = matcherOf(entry.match, event);
  const theirs = entry.origin && filterOf(entry.origin, event);
  const matches: Matcher = theirs ? (value, ...rest) => theirs(value) && own(value, ...rest) : own;
  return { event, entry, kind, text, key, label, extension, matches };
}
