import { MercuryError } from "../../protocol/errors.ts";
import { homebrewUpdater } from "./channels/homebrew.ts";
import { managedUpdater } from "./channels/managed.ts";
import { npmUpdater } from "./channels/npm.ts";
import type { UpdateContext, Updater } from "./channels/updater.ts";
import type { Channel } from "./origin.ts";

/** For a copy that nothing manages: each action says what to do in its place. */
function byHand(folder: string, { update, rollBack }: { update: string; rollBack: string }): Updater {
  const refuse = (action: string, advice: string) => () =>
    Promise.reject(new MercuryError(`Cannot ${action} "${folder}": ${advice}`));
  return {
    previous: () => undefined,
    latest: refuse("update", update),
    update: refuse("update", update),
    rollBack: refuse("roll back", rollBack),
  };
}

const UNPACKED = {
  update: "it is an unpacked archive; run its mercury install first",
  rollBack: "it is an unpacked archive; unpack the older one",
};
const CHECKOUT = {
  update: "it is a source build; in its checkout, run git pull && npm run build",
  rollBack: "it is a source build; in its checkout, run git checkout v<version> && npm run build",
};
const GIT_PACKAGE = {
  update: "npm built it from source; run npm install -g <git URL> again",
  rollBack: "npm built it from source; run npm install -g <git URL>#v<version>",
};

const UPDATERS: Record<Channel, (context: UpdateContext) => Updater> = {
  managed: managedUpdater,
  homebrew: homebrewUpdater,
  npm: npmUpdater,
  archive: ({ folder }) => byHand(folder, UNPACKED),
  source: ({ folder }) => byHand(folder, /[/\\]node_modules[/\\]/.test(folder) ? GIT_PACKAGE : CHECKOUT),
};

/** The way to update a copy that came by some channel. */
export const updaterFor = (channel: Channel, context: UpdateContext): Updater => UPDATERS[channel](context);
