import { resolve } from "node:path";
import { addBox, boxNamed, listBoxes, THIS_COMPUTER } from "../../lib/programs/host/boxes.ts";
import { hostLogs, restartHost, stopHost, uninstallHost } from "../../lib/programs/host/control.ts";
import type { HostContext } from "../../lib/programs/host/guide.ts";
import { Machine } from "../../lib/programs/host/machine.ts";
import { gigabytes } from "../../lib/programs/host/recipe-table.ts";
import { allRecipes, bestRecipe, fits } from "../../lib/programs/host/recipes.ts";
import { startHost } from "../../lib/programs/host/start.ts";
import { describeStatus, hostStatus } from "../../lib/programs/host/status.ts";
import { MercuryError } from "../../lib/protocol/errors.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { print, printJson, warn } from "../output.ts";
import { endingSignal } from "../signals.ts";

const BOX = "a saved box, or this-computer";
const YES = "agree to installs and downloads without being asked";

export default function host(verb: Verb, { place, exitWith }: Launch): void {
  async function guided(work: (context: HostContext) => Promise<void>, yes?: true): Promise<void> {
    const signal = endingSignal();
    const guide = (await import("../terminal-guide.ts")).terminalGuide(place, signal, yes);
    try {
      await work({ place, settings: openSettings(place, { warn }), guide, signal });
    } catch (error) {
      guide.endProgress();
      if (!signal.aborted) throw error;
      exitWith(signal.reason);
    }
  }

  verb.command("status", { isDefault: true })
    .description("show what each box is serving")
    .argument("[box]", BOX)
    .option("--json", "print JSON")
    .action(async (name, { json }) => {
      const boxes = name === undefined ? listBoxes(place) : [boxNamed(name, place)];
      const statuses = await Promise.all(boxes.map((box) => hostStatus(box, place)));
      if (json) printJson({ boxes: statuses });
      else print(statuses.map(describeStatus).join("\n"));
    });

  verb.command("start")
    .description("serve a model, now and at each login")
    .argument("[box]", `${BOX}, which is the default`)
    .argument("[recipe]", "by default, the one last served there, or the best that fits")
    .addOption(new Option("--bank <folder>", "take the weights from this folder on the box").conflicts("download"))
    .option("--download <folder>", "download the weights into this folder on the box")
    .option("-y, --yes", YES)
    .action((first = THIS_COMPUTER, second, { bank, download, yes }) => {
      const namesBox = second !== undefined || listBoxes(place).some(({ name }) => name === first);
      const [box, recipe] = namesBox ? [first, second] : [THIS_COMPUTER, first];
      const folder = bank ?? download;
      const wish = folder ? { recipe, folder, source: bank ? "bank" as const : "download" as const } : { recipe };
      return guided((context) => startHost(box, wish, context).then(requireConsent), yes);
    });

  const onBox = (name: string, description: string) =>
    verb.command(name).description(description).argument("[box]", BOX, THIS_COMPUTER);

  onBox("stop", "stop serving until the next start").action((box) => guided((context) => stopHost(box, context)));
  onBox("restart", "check the weights, and start the engine again")
    .option("-y, --yes", YES)
    .action((box, { yes }) => guided((context) => restartHost(box, context).then(requireConsent), yes));
  onBox("logs", "print the last 100 lines of the engine's log").action(async (box) =>
    print(await hostLogs(box, place))
  );
  onBox("uninstall", "remove the service, and keep the weights")
    .action((box) => guided((context) => uninstallHost(box, context)));
  onBox("recipes", "list the models on offer, and which of them fit").action((box) => printRecipes(box, place));

  verb.command("add")
    .description("save a computer that SSH reaches")
    .argument("<name>", "1 to 28 of a-z, 0-9 and -")
    .requiredOption("--ssh <host>", "its name, address or SSH alias, or user@host")
    .addOption(new Option("--os <os>", "its system").choices(["darwin", "linux", "windows"]).makeOptionMandatory())
    .option("--user <user>", "who to log in as")
    .option("--port <port>", "its SSH port", Number)
    .option("--key <path>", "a private key")
    .action(async (name, { ssh, os, user, port, key }) => {
      const [, named, host = ssh] = /^(.+)@(.+)$/.exec(ssh) ?? [];
      await addBox(name, { host, os, user: user ?? named, port, key: key && resolve(place.cwd, key) }, place);
      print(`Saved ${name}. Serve a model there with mercury host start ${name}`);
    });

  verb.command("setup")
    .description("find or start a local model step by step")
    .option("-y, --yes", "take the suggested answer to every question")
    .action(async ({ yes }) => {
      const { localSetup } = await import("../../lib/programs/host/local-setup.ts");
      await guided((context) => localSetup(context).then(requireConsent), yes);
    });
}

function requireConsent(modelId: string | undefined): void {
  if (!modelId) throw new MercuryError("Nothing was started.");
}

async function printRecipes(name: string, place: Place): Promise<void> {
  const machine = new Machine(boxNamed(name, place), place);
  const [recipes, survey] = await Promise.all([allRecipes(place, warn), machine.survey()]);
  const best = bestRecipe(recipes, survey);
  const rows = [
    ["RECIPE", "ENGINE", "MODEL", "MEMORY", "DOWNLOAD", "FITS"],
    ...recipes.map((recipe) => [
      recipe.name,
      recipe.engine,
      recipe.model,
      `${recipe.memoryGb} GB`,
      recipe.folder ? "in the Bank" : `${recipe.downloadGb ?? "?"} GB`,
      (fits(recipe, survey) ? "yes" : "no") + (recipe === best ? ", best" : ""),
    ]),
  ];
  const width = (column: number) => Math.max(...rows.map((row) => row[column]!.length));
  print(`${name} has ${gigabytes(survey.memory)} of memory.`);
  for (const row of rows) print(row.map((cell, column) => cell.padEnd(width(column))).join("  ").trimEnd());
}
