import { MercuryError } from "../../protocol/errors.ts";
import { runProgram } from "../../workspace/processes.ts";
import { registerModel, rememberBank } from "../bank/bank.ts";
import type { Box, Serving } from "./boxes.ts";
import type { Remedy } from "./engines/engine.ts";
import { ENGINES } from "./engines/engines.ts";
import type { HostContext } from "./guide.ts";
import { changingBox, Hosting } from "./hosting.ts";
import { Machine, type Survey } from "./machine.ts";
import { type Plan, planStart, questionFor, type Wish } from "./plan.ts";
import { anyPort, freePort } from "./ports.ts";
import { isKeyless } from "./recipes.ts";
import { MANAGERS } from "./services/service.ts";
import { tunnelCommand } from "./ssh.ts";
import { untilReady } from "./until-ready.ts";

export const DEFAULT_WINDOW = 32_768;

/** Serves a recipe on a box, in place of what it served. Gives the model's id, or undefined when the user said no. */
export function startHost(name: string, wish: Wish, context: HostContext): Promise<string | undefined> {
  const { place, guide, settings } = context;
  return changingBox(name, place, async (box) => {
    const plan = await planStart(box, wish, context);
    const { recipe } = plan.weights;
    if (isKeyless(recipe)) guide.say(`Ollama takes no key, so every user of ${name} can reach this model.`);
    const question = questionFor(plan);
    if (question && !await guide.confirm(question)) return undefined;
    const engine = ENGINES[recipe.engine];
    if (plan.install) plan.survey = await install(plan, plan.install, context);
    if (plan.download) await engine.fetch?.(plan.weights, context);

    if (box.serving) await new Hosting(box, box.serving, place).stop(settings, "stopped");
    const here = box.ssh && await Machine.here(place).survey();
    const hosting = new Hosting(box, await servingOf(box, plan, wish, here), place);
    guide.say(`Starting ${engine.label} on ${name}.`);
    try {
      await launch(hosting, plan, here, context);
    } catch (error) {
      // The first fault is the one to report, and a box that cannot be stopped is recorded as failed.
      await hosting.stop(settings, "failed").catch(() => {});
      throw error;
    }
    if (!box.ssh && wish.source) await rememberBank(place, plan.weights.bank);
    guide.say(`It runs as ${MANAGERS[plan.survey.manager].description}.`);
    if (here) guide.say(`Its tunnel runs as ${MANAGERS[here.manager].description}.`);
    guide.say(`Serving ${hosting.modelId}`);
    return hosting.modelId;
  });
}

/** Runs the remedy, and gives the survey that shows the engine. */
async function install({ weights }: Plan, { line }: Remedy, { guide, place, signal }: HostContext): Promise<Survey> {
  const { machine, recipe } = weights;
  const { program, label } = ENGINES[recipe.engine];
  const argv = machine.commandFor(line, guide.lendTerminal !== undefined);
  guide.say(`Installing ${label}.`);
  const { code, stderr = "" } = guide.lendTerminal
    ? { code: await guide.lendTerminal(argv) }
    : await runProgram(argv, { cwd: place.userHome, env: place.env, signal });
  const survey = await machine.survey();
  if (survey.programs[program]) return survey;
  const cause = stderr.trim().split("\n").at(-1) || `it exited ${code} and left no ${program} on PATH`;
  throw new MercuryError(`Cannot install ${label} on ${machine.box.name}: ${cause}; run \`${line}\` there yourself`);
}

async function servingOf(box: Box, { weights, survey }: Plan, wish: Wish, here: Survey | undefined): Promise<Serving> {
  const { name, engine, model, contextWindow } = weights.recipe;
  const port = await freePort(box.serving?.port);
  const wished = wish.contextWindow ?? (box.serving?.recipe === name ? box.serving.wishedWindow : undefined);
  const siteOf = ({ home, manager }: Survey) => ({ home, manager });
  return {
    state: "starting",
    recipe: name,
    engine,
    model,
    contextWindow: wished ?? contextWindow ?? DEFAULT_WINDOW,
    wishedWindow: wished,
    bank: weights.bank,
    port,
    enginePort: box.ssh ? anyPort() : port,
    site: siteOf(survey),
    tunnel: here && siteOf(here),
  };
}

async function launch(hosting: Hosting, plan: Plan, here: Survey | undefined, context: HostContext): Promise<void> {
  const { box: { ssh }, engine, serving, address } = hosting;
  const { place, settings, signal } = context;
  const { weights, survey } = plan;
  await hosting.record("starting");
  if (ssh) {
    const [program, ...words] = tunnelCommand(ssh, serving.port, serving.enginePort);
    // launchd gives its agents the address of the SSH agent, and systemd does not.
    const agent = here?.manager === "systemd" && place.env.SSH_AUTH_SOCK;
    const env: Record<string, string> = agent ? { SSH_AUTH_SOCK: agent } : {};
    await hosting.tunnel?.start({ argv: [here?.programs.ssh ?? program!, ...words], env, forever: true });
  }
  const program = survey.programs[engine.program]!;
  const job = engine.job(program, weights, serving.enginePort, serving.contextWindow);
  await hosting.service.start({ ...job, env: { ...job.env, ...await hosting.keyEnv() } });
  await untilReady(hosting, signal);
  if (plan.download) await engine.pull?.(weights, address, context);
  await engine.load?.(serving.model, address, signal);
  if (!ssh && !weights.recipe.folder) await registerModel(place, serving.model, weights.folder);
  await hosting.publish(settings);
}
