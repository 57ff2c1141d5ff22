// Every recipe on offer: the user's own, the table's, and the Bank's models.
import { basename, join } from "node:path";
import * as v from "valibot";
import { messageOf, UsageError } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { parseJsonc } from "../../settings/jsonc.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { type BankModel, listBank, MODEL_KEY, subfolderOf } from "../bank/bank.ts";
import { staysInside } from "../bank/sums.ts";
import type { Survey } from "./machine.ts";
import { GB, type Recipe, RECIPES } from "./recipe-table.ts";

/** A Bank model states no memory figure, so it is taken to need its weights, a fifth more, and a gigabyte. */
const memoryFor = (bytes: number) => Math.ceil(bytes * 1.2 / GB + 1);

const SHARD = /-\d{5}-of-\d{5}(?=\.gguf$)/i;

const name = v.pipe(v.string(), v.regex(MODEL_KEY, "expected letters, digits, and . - _ : /"));
const gigabytes = v.pipe(v.number(), v.minValue(0));
const common = {
  model: name,
  memoryGb: gigabytes,
  downloadGb: v.optional(gigabytes),
  contextWindow: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
};
const file = v.pipe(v.string(), v.check(staysInside, "expected a file inside the repository"));
const OwnRecipes = v.record(
  name,
  v.variant("engine", [
    v.strictObject({ engine: v.literal("ollama"), ...common }),
    v.strictObject({
      engine: v.literal("llamacpp"),
      ...common,
      files: v.pipe(v.array(file), v.nonEmpty("expected at least one GGUF file")),
      flags: v.optional(v.array(v.string())),
    }),
  ]),
);

function ownRecipes({ configHome }: Place): Recipe[] {
  const path = join(configHome, "recipes.json");
  const written = parseJsonc(readText(path) ?? "{}", path);
  try {
    return Object.entries(checked(OwnRecipes, written)).map(([name, recipe]) => ({ name, ...recipe }));
  } catch (error) {
    throw new UsageError(`Cannot use the recipes in "${path}": ${messageOf(error)}`);
  }
}

/** One recipe for each GGUF in a model's folder. Shards count as one, and a vision projector as none. */
function recipesOf({ key, path, files: sizes }: BankModel): Recipe[] {
  const ggufs = [...sizes.keys()].filter((file) => /\.gguf$/i.test(file) && !/mmproj/i.test(file)).sort();
  const wholes = [...new Set(ggufs.map((file) => file.replace(SHARD, "")))];
  return wholes.map((whole) => {
    const files = ggufs.filter((file) => file.replace(SHARD, "") === whole);
    const name = (wholes.length === 1 ? key : `${key}/${whole.slice(0, -".gguf".length)}`).replace(/[\s,]+/g, "-");
    const memoryGb = memoryFor(files.reduce((sum, file) => sum + (sizes.get(file) ?? 0), 0));
    return { name, engine: "llamacpp", model: name, files, memoryGb, folder: path };
  });
}

/** Best first. Of two with one name, the earlier stands. `bank` is a folder of this computer's. */
export async function allRecipes(place: Place, warn: (text: string) => void, bank?: string): Promise<Recipe[]> {
  const known = [...ownRecipes(place), ...RECIPES];
  const isKnown = ({ folder = "", files }: Recipe) =>
    known.some((recipe) => subfolderOf(recipe.model) === basename(folder) && recipe.files?.[0] === files?.[0]);
  const banked = (await listBank(place, warn, bank)).flatMap(recipesOf).filter((recipe) => !isKnown(recipe));
  const all = [...known, ...banked];
  return all.filter((recipe) => all.find(({ name }) => name === recipe.name) === recipe);
}

export const fits = (recipe: Recipe, { memory }: Survey) => recipe.memoryGb * GB <= memory;

/** Ollama cannot ask for a key, so every user of its computer can reach it. */
export const isKeyless = ({ engine }: Recipe) => engine === "ollama";

/** Those that fit, best first. Nothing is known of how well a Bank model works, so those follow the others. */
export function fittingRecipes(recipes: readonly Recipe[], survey: Survey): Recipe[] {
  const rank = (recipe: Recipe) => (isKeyless(recipe) ? 2 : recipe.folder ? 1 : 0);
  return recipes.filter((recipe) => fits(recipe, survey)).sort((a, b) => rank(a) - rank(b));
}

/** What is served when the user names nothing. It is never a keyless one. */
export const bestRecipe = (recipes: readonly Recipe[], survey: Survey) =>
  fittingRecipes(recipes, survey).find((recipe) => !isKeyless(recipe));
