import * as v from "valibot";
import { key, NOT_PROJECT, text } from "../keys.ts";

export const THEMES = ["auto", "dark", "light", "colorblind", "terminal"] as const;

/** What `view.keys` can bind, each with the keys that it has by default. */
export const KEYS = {
  send: ["enter"],
  newLine: ["shift+enter", "ctrl+j"],
  queue: ["tab"],
  interrupt: ["escape"],
  // The second is for a Windows console that reports Shift+Tab as Tab.
  nextMode: ["shift+tab", "alt+m"],
  background: ["ctrl+b"],
  transcript: ["ctrl+o"],
  searchHistory: ["ctrl+r"],
  todos: ["ctrl+t"],
  redraw: ["ctrl+l"],
  editOutside: ["ctrl+g"],
  pasteImage: ["ctrl+v", "alt+v"],
  concourse: ["shift+left"],
};

/** A bare letter could no longer be typed, and Ctrl+C, Ctrl+D and Ctrl+Z must stay the ways out. */
const KEY = new RegExp(
  "^(?!ctrl\\+[cdz]$)((shift\\+)?((ctrl|alt|super)\\+)+(shift\\+)?([!-*,-@[-~]|space|backspace|delete)"
    + "|((ctrl|alt|shift|super)\\+)*(enter|tab|escape|up|down|left|right|home|end|pageUp|pageDown|f[1-9]|f1[0-2]))$",
);

function bindings() {
  const name = v.pipe(
    v.string(),
    v.regex(KEY, "expected a key such as ctrl+y, alt+enter or f2, and not ctrl+c, d or z"),
  );
  const keys = v.optional(v.union([name, v.array(name)]));
  return v.strictObject(Object.fromEntries(Object.keys(KEYS).map((action) => [action, keys])));
}

export const view = () =>
  key(
    v.strictObject({
      concourse: key(v.boolean(), "Whether the screen has the Session Concourse. The default is true."),
      theme: key(
        v.picklist(THEMES),
        "The colours. auto and colorblind follow the terminal's background; terminal uses its own sixteen.",
      ),
      vim: key(v.boolean(), "Whether the chat's editor has vim's keys."),
      keys: key(bindings(), "The key, or a list of keys, for each of the chat's actions.", { from: NOT_PROJECT }),
      statusLine: key(
        text(),
        "A shell command that reads the session's state as JSON, and prints what replaces the folder and branch.",
        { from: NOT_PROJECT, loosens: "changing" },
      ),
      notifications: key(
        v.picklist(["auto", "bell", "off"]),
        "How the chat calls you. auto is the terminal's own notification where it has one, and else the bell.",
      ),
    }),
    "The screen.",
  );
