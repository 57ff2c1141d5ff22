// Works out what a start would take, and changes nothing.
import { basename } from "node:path";
import { MercuryError, UsageError } from "../../protocol/errors.ts";
import { untilAborted } from "../../protocol/waiting.ts";
import type { Place } from "../../workspace/place.ts";
import { bankFolder, subfolderOf, USUAL_BANKS } from "../bank/bank.ts";
import { localDisk, readSums, verifyWeights } from "../bank/verify.ts";
import type { Box } from "./boxes.ts";
import type { Remedy, WeightsFolder } from "./engines/engine.ts";
import { ENGINES, remedyFor } from "./engines/engines.ts";
import type { HostContext } from "./guide.ts";
import { Machine, type Survey } from "./machine.ts";
import { GB, gigabytes, type Recipe } from "./recipe-table.ts";
import { allRecipes, bestRecipe, fits, fittingRecipes, isKeyless } from "./recipes.ts";
import { requireRoom } from "./require-room.ts";

export interface Wish {
  /** By default, the one that the box last served, or else the best that fits. */
  recipe?: string;
  /** The Bank on the box, when it is not the usual one. */
  folder?: string;
  /** `bank` never downloads, and `download` also replaces damaged weights. By default, missing ones are downloaded. */
  source?: "bank" | "download";
  contextWindow?: number;
}

export interface Plan {
  weights: WeightsFolder;
  survey: Survey;
  /** Set when the engine is missing. */
  install?: Remedy;
  download: boolean;
}

async function bankOn(machine: Machine, { home }: Survey, typed: string | undefined, place: Place): Promise<string> {
  const { ssh, serving } = machine.box;
  if (typed) return machine.shell.paths.resolve(ssh ? home : place.cwd, typed.replace(/^~(?=$|[\\/])/, () => home));
  if (!ssh) return bankFolder(place);
  if (serving) return serving.bank;
  const usual = USUAL_BANKS.map((name) => machine.join(home, name));
  for (const folder of usual) if (await machine.exists(folder)) return folder;
  return usual[0]!;
}

function chooseRecipe(recipes: Recipe[], name: string | undefined, { box }: Machine, survey: Survey): Recipe {
  const named = (name?: string) => recipes.find((recipe) => recipe.name === name);
  const best = bestRecipe(recipes, survey);
  const last = box.serving?.state === "failed" || box.serving?.state === "uninstalled" ? undefined : box.serving;
  const recipe = name === undefined ? named(last?.recipe) ?? best : named(name);
  const has = `${box.name} has ${gigabytes(survey.memory)}`;
  if (!recipe && name !== undefined) throw new UsageError(`Cannot find the recipe "${name}": see mercury host recipes`);
  if (!recipe) {
    throw new MercuryError(`Cannot pick a recipe: ${has} of memory, too little for any; add or name your own`);
  }
  if (fits(recipe, survey)) return recipe;
  const remedy = best ? `try ${best.name}` : "use another box";
  throw new MercuryError(
    `Cannot start ${recipe.name}: it needs ${recipe.memoryGb} GB of memory, and ${has}; ${remedy}`,
  );
}

function installStep({ recipe, machine }: WeightsFolder, recipes: Recipe[], survey: Survey): Remedy | undefined {
  const engine = ENGINES[recipe.engine];
  if (survey.programs[engine.program]) return undefined;
  const remedy = remedyFor(engine, survey, machine.os);
  if (remedy) return remedy;
  const keyless = !isKeyless(recipe) && fittingRecipes(recipes, survey).find(isKeyless);
  const other = keyless ? `, or name ${keyless.name}, which Ollama serves to every user of that computer` : "";
  throw new MercuryError(
    `Cannot start ${recipe.name}: ${machine.box.name} has no ${engine.program}; install it from ${engine.homepage}${other}`,
  );
}

/** Whether the folder holds the recipe's weights, and they are sound. Throws when they will not be downloaded either. */
async function isStocked(
  weights: WeightsFolder,
  source: Wish["source"],
  { guide, signal }: HostContext,
): Promise<boolean> {
  const { recipe, disk, folder, machine } = weights;
  const sums = await readSums(folder, disk);
  const isListed = ENGINES[recipe.engine].needs(recipe).every((file) => sums.has(file));
  if (!isListed && source !== "bank" && !recipe.folder) return false;
  if (!isListed) {
    const remedy = recipe.folder ? `copy "${recipe.folder}" there` : "write one with sha256sum, or use --download";
    throw new MercuryError(
      `Cannot start ${recipe.name}: "${folder}" on ${machine.box.name} has no SHA256SUMS that lists it; ${remedy}`,
    );
  }
  guide.say(`Checking the weights in "${folder}".`);
  try {
    // Large weights take minutes to read, and an interruption should not wait for that.
    await untilAborted(verifyWeights(folder, recipe.files, disk), signal);
    signal.throwIfAborted();
    return true;
  } catch (error) {
    if (source !== "download" || recipe.folder || !(error instanceof MercuryError)) throw error;
    guide.say(error.message);
    return false;
  }
}

export async function planStart(box: Box, wish: Wish, context: HostContext): Promise<Plan> {
  const { place, guide, signal } = context;
  const machine = new Machine(box, place, signal);
  const survey = await machine.survey();
  const bank = await bankOn(machine, survey, wish.folder, place);
  const recipes = await allRecipes(place, (text) => guide.say(text), box.ssh ? undefined : bank);
  const recipe = chooseRecipe(recipes, wish.recipe, machine, survey);
  const weights = {
    recipe,
    machine,
    bank,
    disk: box.ssh ? machine : localDisk,
    folder: folderOf(recipe, machine, bank),
  };
  const install = installStep(weights, recipes, survey);
  const download = !await isStocked(weights, wish.source, context);
  // The hub states exact sizes, which are checked in their turn.
  if (download && ENGINES[recipe.engine].pull) {
    await requireRoom(weights, weights.folder, (recipe.downloadGb ?? 0) * GB);
  }
  return { weights, survey, install, download };
}

function folderOf({ folder, model }: Recipe, machine: Machine, bank: string): string {
  if (!folder) return machine.join(bank, subfolderOf(model));
  return machine.box.ssh ? machine.join(bank, basename(folder)) : folder;
}

/** The one question that covers all that a plan installs and downloads, when it does either. */
export function questionFor({ weights: { recipe, machine, bank }, install, download }: Plan): string | undefined {
  const size = recipe.downloadGb ? ` (${recipe.downloadGb} GB)` : "";
  const steps = [
    install && `install ${ENGINES[recipe.engine].label} with \`${install.line}\``,
    download && `download ${recipe.model}${size} into "${bank}"`,
  ].filter(Boolean);
  return steps.length > 0 ? `To serve ${recipe.name} on ${machine.box.name}, ${steps.join(" and ")}?` : undefined;
}
