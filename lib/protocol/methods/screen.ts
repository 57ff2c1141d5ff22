// What the screen's dialogs ask of a live session.
import * as v from "valibot";
import { PermissionUpdateSchema } from "../asks.ts";
import { AT_ONCE } from "../screen-commands.ts";

const held = v.object({ file: v.string(), key: v.string(), in_force: v.unknown(), on_disk: v.unknown() });

export const SCREEN_METHODS = {
  /** Runs a slash command without waiting for the turn. What it prints is not saved. */
  "session/command": {
    params: v.object({ name: v.picklist(AT_ONCE), args: v.string() }),
    result: v.object({ output: v.string() }),
  },
  /** Adds, replaces or removes rules. */
  "session/update_permissions": {
    params: v.object({ updates: v.array(PermissionUpdateSchema) }),
    result: v.object({}),
  },
  /** Reads the settings files again, and lists the loosenings in them that wait for the user's yes. */
  "settings/held": {
    params: v.object({}),
    result: v.object({ held: v.array(held) }),
  },
  /** Puts those loosenings in force, unless they are no longer the ones that the user was shown. */
  "settings/accept_held": {
    params: v.object({ held: v.array(held) }),
    result: v.object({ accepted: v.boolean() }),
  },
};

export const SCREEN_FACTS = {
  /** Whether /plan keeps the agent from changing anything. */
  planning: v.optional(v.boolean()),
};
