import { join } from "node:path";
import { parseRule } from "../../../lib/permissions/rules/syntax.ts";
import type { PermissionUpdate } from "../../../lib/protocol/asks.ts";
import { MercuryError, messageOf } from "../../../lib/protocol/errors.ts";
import type { Facts } from "../../../lib/protocol/facts.ts";
import { type Mode, MODES } from "../../../lib/protocol/modes.ts";
import { grantFolder } from "../../../lib/settings/trust.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { shortPath } from "../phrases.ts";
import type { Choice } from "../widgets/choice-list.ts";
import type { ChatContext } from "./dialog-context.ts";
import { consentsToSovereign, describePosture } from "./sovereign.ts";
import { type Switch, switchboard } from "./switchboard.ts";

type Rule = Facts["rules"][number];
type Behavior = Rule["behavior"];
type Destination = PermissionUpdate["destination"];

const MODE_DETAILS: Record<Mode, string> = {
  default: "asks before edits and commands",
  implement: "edits in this folder without asking",
  apollo: "interviews you, then builds from a specification",
  flow: "asks only for the five risky kinds of action",
  sovereign: "never asks",
  dontAsk: "refuses whatever would have asked",
};

const BEHAVIORS: Record<Behavior, { label: string; about: string }> = {
  allow: { label: "Allow", about: "Calls that run without asking." },
  ask: { label: "Ask", about: "Calls that ask first, in Flow too." },
  deny: { label: "Deny", about: "Calls that are refused in every mode." },
};

const DESTINATIONS: Choice<Destination>[] = [
  { value: "localSettings", label: "This project, for me", detail: ".mercury/settings.local.json" },
  { value: "projectSettings", label: "This project, for everyone", detail: ".mercury/settings.json" },
  { value: "userSettings", label: "All my projects", detail: "your user settings" },
  { value: "session", label: "This chat only" },
];

/** These are read only at a launch, so a live session has nothing to accept. */
const LAUNCH_KEYS = ["guardrails.mode", "guardrails.sovereignConsentSeen"];

export const modeChoices = (modes: readonly Mode[]): Choice<Mode>[] =>
  modes.map((value) => ({ value, label: value, detail: MODE_DETAILS[value] }));

/** Moves the session to a mode: the one named, or one from a list. */
export async function switchMode(context: ChatContext, named?: string): Promise<void> {
  const { session, dialogs } = context;
  const wanted = MODES.find((mode) => mode === named);
  if (named && !wanted) throw new MercuryError(`Cannot use the mode "${named}": give one of ${MODES.join(", ")}`);
  const { permission_mode: current, available_modes: modes } = await session.facts();
  const mode = wanted ?? await dialogs.choose({ title: "Permission mode", choices: modeChoices(modes), current });
  if (!mode || (mode === "sovereign" && modes.includes(mode) && !await consentsToSovereign(context))) return;
  await session.setMode(mode);
}

/** Where a rule's source is written to, if it is one that we write. */
function destinationOf(source: string, place: Place): Destination | undefined {
  const folder = join(grantFolder(place, place.cwd), ".mercury");
  const destinations: Record<string, Destination> = {
    [join(folder, "settings.local.json")]: "localSettings",
    [join(folder, "settings.json")]: "projectSettings",
    [join(place.configHome, "settings.json")]: "userSettings",
    session: "session",
    "--allowed-tools": "cliArg",
    "--block-tools": "cliArg",
  };
  return destinations[source];
}

function faultIn(rule: string): string | undefined {
  try {
    parseRule(rule);
  } catch (error) {
    return messageOf(error);
  }
}

async function additionOf({ dialogs }: ChatContext, behavior: Behavior): Promise<PermissionUpdate | undefined> {
  const text = "A tool, or a tool and a pattern: Bash(npm test *), Edit(src/**), WebFetch(domain:example.com)";
  const rule = await dialogs.input({ title: `New ${behavior} rule`, text, check: faultIn });
  const destination = rule && await dialogs.choose({ title: `Keep ${rule} for`, choices: DESTINATIONS });
  if (destination) return { type: "addRules", rules: [parseRule(rule)], behavior, destination };
}

async function removalOf({ dialogs, place }: ChatContext, entry: Rule): Promise<PermissionUpdate | undefined> {
  const { behavior, rule, source } = entry;
  const destination = destinationOf(source, place);
  if (!destination) throw new MercuryError(`Cannot remove ${rule} from here: it comes from ${source}; change it there`);
  if (await dialogs.confirm({ title: `Remove this ${behavior} rule?`, text: rule })) {
    return { type: "removeRules", rules: [parseRule(rule)], behavior, destination };
  }
}

function rulesSwitch(context: ChatContext, behavior: Behavior, all: Rule[]): Switch {
  const rules = all.filter((rule) => rule.behavior === behavior);
  const { label, about } = BEHAVIORS[behavior];
  const choices: Choice<Rule | "add">[] = [
    { value: "add", label: "Add a rule…" },
    ...rules.map((value) => ({ value, label: value.rule, detail: shortPath(value.source, context.place) })),
  ];
  return {
    label,
    about,
    value: rules.map(({ rule }) => rule).join(", ") || "none",
    async change() {
      const text = "Choose a rule to remove it.";
      const chosen = rules.length > 0 ? await context.dialogs.choose({ title: label, text, choices }) : "add";
      const update = chosen && await (chosen === "add" ? additionOf(context, behavior) : removalOf(context, chosen));
      if (update) await context.session.request("session/update_permissions", { updates: [update] });
    },
  };
}

/** The row for loosenings that appeared on disk in mid-session, when there are any. */
export async function heldSwitch({ session, dialogs, place }: ChatContext): Promise<Switch | undefined> {
  const { held } = await session.request("settings/held", {});
  if (held.every(({ key }) => LAUNCH_KEYS.includes(key))) return undefined;
  const changes = held.map(({ file, key, in_force, on_disk }) =>
    `${key} in ${shortPath(file, place)}\n  in force: ${JSON.stringify(in_force)}\n  on disk:  ${
      JSON.stringify(on_disk)
    }`
  );
  return {
    label: "Held changes",
    value: `${held.length} waiting`,
    about: "A command that the model ran could have written them, so they wait for your yes.",
    warning: "Settings were loosened on disk since this chat began.",
    async change() {
      if (!await dialogs.confirm({ title: "Put these in force?", text: changes.join("\n\n"), warning: true })) return;
      const { accepted } = await session.request("settings/accept_held", { held });
      if (!accepted) await dialogs.choose({ title: "They have changed again", choices: [{ value: 1, label: "Back" }] });
    },
  };
}

/** The session's mode and rules, to see and to change. */
export function permissions(context: ChatContext): Promise<void> {
  return switchboard(context, "Permissions", async () => {
    const { permission_mode: mode, posture, rules } = await context.session.facts();
    const about = `It ${MODE_DETAILS[mode]}. This chat began in ${describePosture(posture)}.`;
    return [
      { label: "Mode", value: mode, about, change: () => switchMode(context) },
      ...(["allow", "ask", "deny"] as const).map((behavior) => rulesSwitch(context, behavior, rules)),
      await heldSwitch(context),
    ];
  });
}
