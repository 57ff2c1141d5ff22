// /localsetup: from nothing to a local model that has answered once, asking before each step.
import { MercuryError } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { discoverServers, rootOf } from "../../providers/local/discover.ts";
import { spelledId } from "../../providers/model-id.ts";
import { openModel } from "../../providers/open-model.ts";
import { listBoxes, THIS_COMPUTER } from "./boxes.ts";
import { ENGINES } from "./engines/engines.ts";
import type { Choice, HostContext } from "./guide.ts";
import { Machine } from "./machine.ts";
import type { Recipe } from "./recipe-table.ts";
import { allRecipes, bestRecipe, fittingRecipes, isKeyless } from "./recipes.ts";
import { DEFAULT_WINDOW, startHost } from "./start.ts";
import { hostStatus } from "./status.ts";

const WINDOWS = [16_384, 32_768, 65_536, 131_072];

/** A model that is being served already, or a recipe to start. */
type Candidate = { id: string; isResizable: boolean } | { recipe: Recipe };

async function servedModels(context: HostContext): Promise<Choice<Candidate>[]> {
  const { place, guide } = context;
  const [servers, boxes] = await Promise.all([
    discoverServers(context),
    Promise.all(listBoxes(place).map((box) => hostStatus(box, place))),
  ]);
  for (const { account } of servers) guide.say(`Found ${account.family.label} at ${rootOf(account.baseUrl)}.`);
  const served = (id: string, isResizable: boolean) => ({ label: `${id} (running)`, value: { id, isResizable } });
  return [
    ...servers.flatMap(({ account: { family }, models }) =>
      models.map(({ id }) => served(spelledId(family, id), family.server === "ollama"))
    ),
    ...boxes.flatMap(({ state, model }) => (state === "running" && model ? served(model, false) : [])),
  ];
}

async function startableModels({ place, guide, signal }: HostContext): Promise<Choice<Candidate>[]> {
  const machine = Machine.here(place, signal);
  const [recipes, survey] = await Promise.all([allRecipes(place, (text) => guide.say(text)), machine.survey()]);
  // The first choice is the one that `--yes` takes, so a keyless recipe never leads.
  if (!bestRecipe(recipes, survey)) return [];
  return fittingRecipes(recipes, survey).map((recipe) => {
    const source = recipe.folder ? "in your Bank" : recipe.downloadGb && `${recipe.downloadGb} GB`;
    const facts = [ENGINES[recipe.engine].label, isKeyless(recipe) && "no key", source].filter(Boolean).join(", ");
    return { label: `${recipe.name} (${facts})`, value: { recipe } };
  });
}

function chooseWindow(suggested: number, { guide }: HostContext): Promise<number | undefined> {
  const choices = [...new Set([suggested, ...WINDOWS])].map((value) => ({ label: `${value} tokens`, value }));
  return guide.choose("How large a window? A larger one takes more memory.", choices);
}

/** Gets a candidate served, with a window of the user's choice where it has one. Gives the model's id. */
async function ready(candidate: Candidate, context: HostContext): Promise<string | undefined> {
  if ("recipe" in candidate) {
    const { name, contextWindow: suggested = DEFAULT_WINDOW } = candidate.recipe;
    const contextWindow = await chooseWindow(suggested, context);
    if (!contextWindow || !await context.guide.confirm(`Serve ${name} in the background from now on?`)) {
      return undefined;
    }
    return startHost(THIS_COMPUTER, { recipe: name, contextWindow }, context);
  }
  const { id, isResizable } = candidate;
  if (!isResizable) return id;
  const { facts } = await openModel(id, context);
  const contextWindow = await chooseWindow(facts.contextWindow, context);
  if (!contextWindow) return undefined;
  await context.settings.edit("user", ["models", id, "contextWindow"], () => contextWindow);
  return id;
}

async function proveReply(id: string, context: HostContext): Promise<void> {
  const { guide, signal } = context;
  const model = await openModel(id, context);
  const { message } = await model.reply(
    {
      system: "Answer in one short sentence.",
      tools: [],
      messages: [{ role: "user", content: [textPart("Say hello.")] }],
      sessionId: crypto.randomUUID(),
      signal,
    },
    {},
  );
  signal.throwIfAborted();
  const text = message.content.map((block) => (block.type === "text" ? block.text : "")).join("").trim();
  if (!text) throw new MercuryError(`Cannot use ${id}: its reply was empty; choose another model`);
  guide.say(`${id} has a window of ${model.facts.contextWindow} tokens, and replied: ${text}`);
}

/** Gives the id of the model that is now ready, for the caller to switch to, or undefined when the user backed out. */
export async function localSetup(context: HostContext): Promise<string | undefined> {
  const { guide, settings } = context;
  if (!await guide.confirm("Look for model servers on this computer?")) return undefined;
  const [served, startable] = await Promise.all([servedModels(context), startableModels(context)]);
  if (served.length === 0) guide.say("No running server has a model.");
  if (served.length + startable.length === 0) {
    throw new MercuryError("Cannot set up a model: no recipe fits this computer; see mercury host recipes");
  }
  const candidate = await guide.choose("Which model?", [...served, ...startable]);
  const id = candidate && await ready(candidate, context);
  if (!id) return undefined;
  if (await guide.confirm(`Ask ${id} for one reply?`)) await proveReply(id, context);
  if (await guide.confirm("Use it for new sessions?")) await settings.edit("user", ["engine", "model"], () => id);
  return id;
}
