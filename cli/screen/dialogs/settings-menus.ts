// The Boot Menu, /config and /submodels: three lists over the same saved choices.
import { MercuryError } from "../../../lib/protocol/errors.ts";
import { MODES } from "../../../lib/protocol/modes.ts";
import { THEMES } from "../../../lib/settings/groups/view.ts";
import { valueAt } from "../../../lib/settings/tree.ts";
import { setTheme, type ThemeName } from "../theme.ts";
import type { ChatContext, DialogContext } from "./dialog-context.ts";
import { EFFORT_CHOICES, pickModel } from "./models.ts";
import { heldSwitch, modeChoices, switchMode } from "./permissions.ts";
import { askSovereignConsent, consentsToSovereign, SOVEREIGN_WARNING } from "./sovereign.ts";
import { type Switch, switchboard } from "./switchboard.ts";

type Row = (context: DialogContext) => Switch | undefined;

/** Saves to the user's settings, unless a layer above them would make that pointless. */
async function save({ settings }: DialogContext, key: string, value: unknown): Promise<void> {
  const path = key.split(".");
  const above = settings.layers.findLast(({ source, values }) =>
    source !== "user" && valueAt(values, path) !== undefined
  );
  if (above) throw new MercuryError(`Cannot change ${key} here: "${above.file}" sets it; change it there`);
  await settings.edit("user", path, () => value);
}

const toggle = (label: string, key: string, initial: boolean, about: string): Row => (context) => {
  const value = Boolean(valueAt(context.settings.values, key.split(".")) ?? initial);
  return { label, value, about, change: () => save(context, key, !value) };
};

const modelRow = (label: string, key: string, none: string, about: string): Row => (context) => {
  const current = valueAt(context.settings.values, key.split(".")) as string | undefined;
  async function change(): Promise<void> {
    const id = await pickModel(context, { title: label, current, none });
    if (id !== undefined) await save(context, key, id || undefined);
  }
  return { label, value: current ?? none, about, change };
};

const concourse = toggle("Session Concourse", "view.concourse", true, "The live board of this project's sessions.");
const model = modelRow("Model", "engine.model", "automatic", "For new chats. /model changes an open one.");

const crew = toggle("Crewmates", "crew.enabled", true, "Whether new chats may hand work to other agents.");
const advisor = toggle("Advisor", "advisor.enabled", false, "Lets /advise have a second model review a chat's work.");
const advisorModel = modelRow("Advisor", "advisor.model", "none", "Reviews the work. /config turns the advisor on.");

const effort: Row = (context) => {
  const current = context.settings.values.engine?.effort;
  async function change(): Promise<void> {
    const choices = [{ value: "", label: "automatic" }, ...EFFORT_CHOICES];
    const chosen = await context.dialogs.choose({ title: "Effort", choices, current });
    if (chosen !== undefined) await save(context, "engine.effort", chosen || undefined);
  }
  return {
    label: "Effort",
    value: current ?? "automatic",
    about: "For new chats. /effort changes an open one.",
    change,
  };
};

const backup: Row = (context) => {
  const backups = context.settings.values.engine?.backups ?? [];
  async function change(): Promise<void> {
    const id = await pickModel(context, { title: "Backup model", current: backups[0], none: "none" });
    if (id === undefined) return;
    await save(context, "engine.backups", id ? [id, ...backups.slice(1).filter((other) => other !== id)] : undefined);
  }
  return { label: "Backup", value: backups.join(", ") || "none", about: "Answers when the main model cannot.", change };
};

const sovereign: Row = (context) => {
  const { values, layers } = context.settings;
  if (values.guardrails?.disableSovereignMode) return undefined;
  const isOn = layers.some(({ source, values }) => source !== "project" && values.guardrails?.mode === "sovereign");
  return {
    label: "Sovereign mode",
    value: isOn,
    about: "Your standing consent: new chats start in Sovereign mode, in every project.",
    warning: SOVEREIGN_WARNING,
    async change() {
      if (isOn) await save(context, "guardrails.mode", undefined);
      else if (await askSovereignConsent(context, "No, leave it off")) {
        await save(context, "guardrails.mode", "sovereign");
      }
    },
  };
};

async function saveMode(context: DialogContext): Promise<void> {
  const { mode: current, disableFlowMode, disableSovereignMode } = context.settings.values.guardrails ?? {};
  const modes = MODES.filter((mode) =>
    !(mode === "flow" && disableFlowMode || mode === "sovereign" && disableSovereignMode)
  );
  const mode = await context.dialogs.choose({ title: "Mode for new chats", choices: modeChoices(modes), current });
  if (mode && (mode !== "sovereign" || await consentsToSovereign(context))) {
    await save(context, "guardrails.mode", mode);
  }
}

async function modeSwitch(context: ChatContext): Promise<Switch> {
  const { permission_mode: mode } = await context.session.facts();
  const saved = context.settings.values.guardrails?.mode ?? "default";
  const choices = [
    { value: switchMode, label: "This chat", detail: mode },
    { value: saveMode, label: "New chats", detail: saved },
  ];
  return {
    label: "Permission mode",
    value: mode === saved ? mode : `${mode} (saved default: ${saved})`,
    about: "What runs without asking. /permissions has the rules.",
    change: async () => (await context.dialogs.choose({ title: "Permission mode for", choices }))?.(context),
  };
}

const THEME_DETAILS: Record<ThemeName, string> = {
  auto: "dark or light, as the terminal's background is",
  dark: "for a dark background",
  light: "for a light background",
  colorblind: "blue and orange in place of green and red",
  terminal: "the terminal's own sixteen colours",
};

/** Saves a theme and puts it on: the one named, or one from a list. */
export async function chooseTheme(context: DialogContext, named = ""): Promise<void> {
  const wanted = THEMES.find((name) => name === named);
  if (named && !wanted) throw new MercuryError(`Cannot use the theme "${named}": give one of ${THEMES.join(", ")}`);
  const current = context.settings.values.view?.theme ?? "auto";
  const choices = THEMES.map((value) => ({ value, label: value, detail: THEME_DETAILS[value] }));
  const name = wanted ?? await context.dialogs.choose({ title: "Theme", choices, current });
  if (!name) return;
  await save(context, "view.theme", name);
  setTheme(name);
  context.screen.view?.invalidate();
}

export async function toggleVim(context: DialogContext): Promise<void> {
  const isOn = !context.settings.values.view?.vim;
  await save(context, "view.vim", isOn);
  context.print(isOn ? "Vim keys are on: Esc goes to normal mode." : "Vim keys are off.");
}

const colours: Row = (context) => ({
  label: "Theme",
  value: context.settings.values.view?.theme ?? "auto",
  about: "The screen's colours.",
  change: () => chooseTheme(context),
});
const vim = toggle("Vim keys", "view.vim", false, "Whether the editor has vim's normal mode.");

const BOOT_MENU = [sovereign, crew, concourse, model, effort];
const CONFIG = [model, effort, advisor, crew, concourse, colours, vim];
const SUBMODELS = [advisorModel, backup];

export const bootMenu = (context: DialogContext): Promise<void> =>
  switchboard(context, "Boot Menu", () => BOOT_MENU.map((row) => row(context)));

export const submodels = (context: DialogContext): Promise<void> =>
  switchboard(context, "Submodels", () => SUBMODELS.map((row) => row(context)));

export const config = (context: ChatContext): Promise<void> =>
  switchboard(context, "Settings", async () => [
    await modeSwitch(context),
    ...CONFIG.map((row) => row(context)),
    await heldSwitch(context),
  ]);
