import { resolve } from "node:path";
import { chooseExtension, type Context } from "../../lib/features/extensions/context.ts";
import { describeManifest } from "../../lib/features/extensions/describe-manifest.ts";
import { withoutCredentials } from "../../lib/features/extensions/fetch-source.ts";
import { inspect } from "../../lib/features/extensions/inspect.ts";
import { install, type Prepare, rollBack, trust, uninstall, update } from "../../lib/features/extensions/install.ts";
import {
  describeExtension,
  type Extension,
  type Found,
  inventory,
  isProjects,
} from "../../lib/features/extensions/inventory.ts";
import { installedRecords, partsOfId } from "../../lib/features/extensions/layout.ts";
import { type Manifest, readManifest } from "../../lib/features/extensions/manifest.ts";
import { optionsOf } from "../../lib/features/extensions/needs.ts";
import { scaffold } from "../../lib/features/extensions/scaffold.ts";
import * as sources from "../../lib/features/extensions/sources.ts";
import * as switches from "../../lib/features/extensions/switches.ts";
import { MercuryError, messageOf, UsageError } from "../../lib/protocol/errors.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import type { Launch, Verb } from "../command.ts";
import { print, printJson, warn } from "../output.ts";
import { askLine, canAsk, confirm } from "../prompt.ts";

const JSON_FLAG = ["--json", "print JSON"] as const;
const YES = ["-y, --yes", "do not ask"] as const;
const PROJECT = ["--project", "for this project alone"] as const;
const OPTION = ["--option <key[=value]>", "set an option; a key alone asks for its value"] as const;
const FENCED = "an extension's id, a source's label, an address or a host";

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

interface Choices {
  project?: true;
  option?: string[];
}

export default function extensions(verb: Verb, launch: Launch): void {
  const { place } = launch;
  const command = (name: string, summary: string) => verb.command(name).description(summary);
  const open = ({ yes }: { yes?: true } = {}): Context => ({
    place,
    settings: openSettings(place, { warn }),
    async confirm(details, question) {
      warn(details);
      if (!yes && !await confirm(question)) throw new MercuryError("Nothing was changed");
    },
  });

  verb.command("list", { isDefault: true }).description("list your extensions, or what a source offers")
    .option("--source <label>", "list what this source offers").option(...JSON_FLAG)
    .action(({ source, json }) => (source ? listOffers(open(), source, json) : list(open(), json)));
  command("sources", "list the sources").option(...JSON_FLAG)
    .action(({ json }) => listSources(open(), json));
  command("add", "add a source: a git address, owner/repository, a folder or an archive").argument("<source>")
    .option("--label <label>", "what to call it, in place of its own name")
    .option("-y, --yes", "if it offers one extension, approve and install that")
    .action((source, flags) => add(open(), source, flags));
  command("remove", "remove a source").argument("<label>")
    .option("--and-extensions", "also uninstall what came from it")
    .action((label, { andExtensions }) => remove(open(), label, andExtensions));
  command("refresh", "fetch a source again, or all of them").argument("[label]")
    .action((label) => refresh(open(), launch, label));

  command("install", "approve and install an extension").argument("<name[@label]>")
    .option(...YES).option(...PROJECT).option(...OPTION, repeated)
    .action(async (name, flags) => {
      const context = open(flags);
      await showState(context, await install(context, name, preparing(context, flags)));
    });
  command("trust", "approve an extension as it now is").argument("<id>")
    .option(...YES).option(...PROJECT).option(...OPTION, repeated)
    .action(async (id, flags) => {
      const context = open(flags);
      const found = chooseExtension(context, id, "trust");
      await trust(context, found, preparing(context, flags));
      await showState(context, found.id);
    });
  command("enable", "turn an extension on").argument("<id>").option(...PROJECT).option(...OPTION, repeated)
    .action((id, flags) => turn(open(), launch, id, true, flags));
  command("disable", "turn an extension off").argument("<id>").option(...PROJECT)
    .action((id, flags) => turn(open(), launch, id, false, flags));
  command("update", "fetch and approve a newer version").argument("[id]")
    .option("--all", "every installed extension").option("--previous", "go back to the version before").option(...YES)
    .action((id, flags) => updateSome(open(flags), launch, id, flags));
  command("uninstall", "remove an extension").argument("<id>")
    .option("--keep-data", "keep its data and options").option(...YES)
    .action((id, flags) => uninstallOne(open(flags), id, flags.keepData));

  command("fence", "never install or load from this").argument("<what>", FENCED)
    .action((entry) => switches.fence(open(), entry).then(() => print(`Fenced "${entry}"`)));
  command("unfence", "take a fence down").argument("<what>", FENCED)
    .action((entry) => switches.unfence(open(), entry).then(() => print(`Unfenced "${entry}"`)));
  command("inspect", "check an extension or a source, and run none of it").argument("<path>").option(...JSON_FLAG)
    .action((path, { json }) => showInspection(launch, path, json));
  command("scaffold", "write a new extension").argument("<name>")
    .option("--source", "write a source that lists it").option("--dir <folder>", "where to put it", ".")
    .action((name, { source = false, dir }) => {
      print(
        `Wrote "${scaffold(name, resolve(place.cwd, dir), source)}". To try it, add it as a source and install it.`,
      );
    });
}

function show<Item>(items: Item[], json: true | undefined, describe: (item: Item) => string, none: string): void {
  if (json) printJson(items);
  else if (items.length > 0) print(items.map(describe).join("\n"));
  else warn(none);
}

/** Goes on past a failure, which sets the exit code. */
async function forEach(names: string[], { exitWith }: Launch, work: (name: string) => Promise<string>): Promise<void> {
  for (const name of names) {
    await work(name).then(print, (error) => {
      warn(messageOf(error));
      exitWith(error instanceof UsageError ? 2 : 1);
    });
  }
}

function jsonOf({ id, manifest, state, reasons, notes, root }: Extension) {
  const [name, source] = partsOfId(id);
  const { version = null, description = null } = manifest ?? {};
  return { id, name, source, version, description, state, reasons, notes, path: root };
}

async function list({ place, settings }: Context, json?: true): Promise<void> {
  const all = await inventory(place, settings);
  if (json) printJson(all.map(jsonOf));
  else show(all, json, describeExtension, "No extensions are installed; add a source, then install from it");
}

function listOffers(context: Context, label: string, json?: true, catalogue = sources.catalogueOf(context, label)) {
  const installed = installedRecords(context.place).read();
  const offers = catalogue.offers.map(({ name, version, description }) => {
    const id = `${name}@${label}`;
    return { id, name, version, description, installed: installed[id]?.version ?? null };
  });
  const describe = ({ id, version, description, installed }: (typeof offers)[number]) =>
    `${id}  ${version}  ${description}${installed ? `  (${installed} is installed)` : ""}`;
  show(offers, json, describe, `${label} offers nothing`);
}

function listSources({ place }: Context, json?: true): void {
  const all = sources.sourceLabels(place).map((label) => {
    const { kind, location, ref = null } = sources.sourceNamed(place, label);
    return { label, kind, location: withoutCredentials(location), ref };
  });
  const describe = ({ label, kind, location, ref }: (typeof all)[number]) =>
    `${label}  ${kind}  ${location}${ref ? `#${ref}` : ""}`;
  show(all, json, describe, "There are no sources; see mercury extensions add");
}

/** A Claude Code plugin that is alone in its source is installed as well, and so is any lone extension with `--yes`. */
async function add(context: Context, source: string, flags: { label?: string; yes?: true }): Promise<void> {
  const label = await sources.addSource(context, source, flags.label);
  const catalogue = sources.catalogueOf(context, label);
  const [offer, ...others] = catalogue.offers;
  if (offer && others.length + catalogue.faults.length === 0 && (catalogue.hasPlugins || flags.yes)) {
    print(`Added the source ${label}`);
    return await installAdded(context, `${offer.name}@${label}`, flags.yes);
  }
  print(`Added the source ${label}, which offers:`);
  listOffers(context, label, undefined, catalogue);
  if (canAsk() || flags.yes) warn("Next: mercury extensions install <name>");
}

/** To add it was to ask for it, so only what runs code needs a yes. Without one, the source stays. */
async function installAdded(context: Context, id: string, yes?: true): Promise<void> {
  const declined = new MercuryError(`${id} is not installed; to approve it, run mercury extensions install ${id}`);
  async function approve(details: string, question: string, runsNothing?: boolean): Promise<void> {
    warn(details);
    if (!yes && !runsNothing && !(canAsk() && await confirm(question))) throw declined;
  }
  try {
    await showState(context, await install({ ...context, confirm: approve }, id, preparing(context, {})));
  } catch (error) {
    if (error !== declined) throw error;
    warn(declined.message);
  }
}

async function remove(context: Context, label: string, andExtensions = false): Promise<void> {
  await sources.removeSource(context.place, label);
  print(`Removed the source ${label}`);
  for (const id of Object.keys(installedRecords(context.place).read()).filter((id) => partsOfId(id)[1] === label)) {
    if (andExtensions) await uninstall(context, chooseExtension(context, id, "uninstall"), false);
    print(andExtensions ? `Uninstalled ${id}` : `${id} stays installed, and cannot be updated`);
  }
}

function refresh(context: Context, launch: Launch, label?: string): Promise<void> {
  const labels = label ? [label] : sources.sourceLabels(context.place);
  if (labels.length === 0) warn("There are no sources to refresh");
  return forEach(labels, launch, (each) => sources.refreshSource(context, each).then(() => `Refreshed ${each}`));
}

function preparing(context: Context, { project, option }: Choices): Prepare {
  if (project) switches.requireTrust(context);
  return async (found, manifest) => {
    await chooseOptions(context, found, manifest, option);
    if (project) await switches.enableOnlyHere(context, found.id);
  };
}

/** Asks for the keys given without a value and, at a terminal, for required options that have none. */
async function chooseOptions(
  context: Context,
  found: Pick<Found, "id" | "owner">,
  manifest: Manifest,
  given: string[] = [],
) {
  const present = optionsOf(found, manifest, context.place, context.settings);
  const missing = Object.keys(manifest.needs.options)
    .filter((key) => canAsk() && manifest.needs.options[key]!.required && !present.has(key));
  const wanted = new Map([...missing, ...given].map((word) => word.split(/=(.*)/s, 2) as [string, string | undefined]));
  const values = new Map<string, string>();
  for (const [key, value] of wanted) {
    const { description, sensitive } = switches.optionNamed(manifest, key);
    values.set(key, value ?? await askLine(`${key}${description ? ` (${description})` : ""}: `, { hidden: sensitive }));
  }
  await switches.setOptions(context, found, manifest, values);
}

async function showState({ place, settings }: Context, id: string): Promise<Extension> {
  const extension = (await inventory(place, settings)).find((each) => each.id === id)!;
  print(describeExtension(extension));
  return extension;
}

async function turn(context: Context, { exitWith }: Launch, given: string, on: boolean, { project, option }: Choices) {
  if (project) switches.requireTrust(context);
  const found = chooseExtension(context, given, on ? "enable" : "disable");
  if (on) await chooseOptions(context, found, readManifest(found.root, context.place.platform), option);
  await switches.setEnabled(context, found.id, on, project);
  const { state } = await showState(context, found.id);
  const deciding = context.settings.layers.findLast(({ values }) =>
    values.extensions?.enabled?.[found.id] !== undefined
  );
  if (deciding?.values.extensions?.enabled?.[found.id] !== on) {
    throw new MercuryError(`"${deciding?.file}" overrides this`);
  }
  if (on && (state === "off" || state === "broken")) exitWith(1);
}

function updateSome(context: Context, launch: Launch, id: string | undefined, flags: { all?: true; previous?: true }) {
  if (Boolean(id) === Boolean(flags.all) || (flags.all && flags.previous)) {
    throw new UsageError("Cannot tell what to update: give one id, with or without --previous, or --all alone");
  }
  const ids = id ? [chooseExtension(context, id, "update").id] : Object.keys(installedRecords(context.place).read());
  if (ids.length === 0) warn("No extensions are installed");
  return forEach(ids, launch, (each) => (flags.previous ? rollBack : update)(context, each));
}

async function uninstallOne(context: Context, given: string, keepData = false): Promise<void> {
  const found = chooseExtension(context, given, "uninstall");
  const files = isProjects(found) ? `its approval (its files stay in "${found.root}")` : "its files";
  await context.confirm(
    `This removes ${files}${keepData ? "" : ", its data and its options"}.`,
    `Uninstall ${found.id}?`,
  );
  await uninstall(context, found, keepData);
  print(`Uninstalled ${found.id}`);
}

async function showInspection({ place, exitWith }: Launch, path: string, json?: true): Promise<void> {
  const report = await inspect(place, path);
  if (!report.ok) exitWith(1);
  if (json) return printJson(report);
  for (const { manifest, items, digest } of report.extensions) {
    print([describeManifest(manifest), ...items.map((name) => `/${name}`), `sha256 ${digest}`].join("\n  "));
  }
  for (const text of report.warnings) print(`warning: ${text}`);
  for (const text of report.errors) print(`error: ${text}`);
}
