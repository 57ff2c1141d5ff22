// The chat's keys, as `view.keys` has changed them.
import { getKeybindings, type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { KEYS } from "../../lib/settings/groups/view.ts";

export type Action = keyof typeof KEYS;

const NAMES: Record<string, string> = { escape: "Esc", left: "←", right: "→", up: "↑", down: "↓" };

let bound: Record<Action, readonly string[]> = KEYS;

/** A key that the user gives to one action is taken from any other that has it by default. */
export function bindKeys(chosen: Partial<Record<Action, string | string[]>> = {}): void {
  const taken = Object.values(chosen).flat();
  const keysOf = (action: Action) => [chosen[action] ?? KEYS[action].filter((key) => !taken.includes(key))].flat();
  bound = Object.fromEntries(Object.keys(KEYS).map((action) => [action, keysOf(action as Action)])) as never;
  getKeybindings().setUserBindings({
    "tui.input.submit": bound.send as KeyId[],
    "tui.input.newLine": bound.newLine as KeyId[],
  });
}

export const isKey = (data: string, action: Action): boolean =>
  bound[action].some((key) => matchesKey(data, key as KeyId));

/** An action's first key, as hints spell it. */
export const keyName = (action: Action): string =>
  bound[action][0]?.split("+").map((part) => NAMES[part] ?? part.charAt(0).toUpperCase() + part.slice(1)).join("+")
    ?? "(no key)";
