// What is done to a box once it has been started.
import type { Place } from "../../workspace/place.ts";
import { boxNamed } from "./boxes.ts";
import type { HostContext } from "./guide.ts";
import { changingBox, Hosting } from "./hosting.ts";
import { startHost } from "./start.ts";

const LOG_LINES = 100;

/** Stops the engine and its tunnel until the next start, logins included. */
export function stopHost(name: string, { place, settings, guide }: HostContext): Promise<void> {
  return changingBox(name, place, async (box) => {
    const hosting = Hosting.of(box, "stop", place);
    await hosting.stop(settings, "stopped");
    guide.say(`Stopped ${hosting.serving.recipe} on ${name}.`);
    if (settings.values.engine?.model === hosting.modelId) {
      guide.say("It is still your engine.model, so sessions need --model until it is started again.");
    }
  });
}

/** Starts the same recipe again, after checking its weights again. */
export function restartHost(name: string, context: HostContext): Promise<string | undefined> {
  const { recipe, bank } = Hosting.of(boxNamed(name, context.place), "restart", context.place).serving;
  return startHost(name, { recipe, folder: bank }, context);
}

/** Removes the services, their logs, the endpoint and its key. The weights and the saved box stay. */
export function uninstallHost(name: string, { place, settings, guide }: HostContext): Promise<void> {
  return changingBox(name, place, async (box) => {
    const hosting = Hosting.of(box, "uninstall", place);
    await hosting.stop(settings, "stopped");
    await hosting.tunnel?.remove();
    await hosting.service.remove();
    await hosting.forgetKey();
    if (settings.values.engine?.model === hosting.modelId) {
      await settings.edit("user", ["engine", "model"], () => undefined);
    }
    await hosting.record("uninstalled");
    guide.say(`Uninstalled the service on ${name}. The weights stay in "${hosting.serving.bank}".`);
  });
}

/** The end of the engine's log. */
export function hostLogs(name: string, place: Place): Promise<string> {
  return Hosting.of(boxNamed(name, place), "read the log of", place).service.logTail(LOG_LINES);
}
