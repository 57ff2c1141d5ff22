// What a terminal can show, told from its environment. This file is light: it loads no decoder.
import type { Env } from "../../workspace/place.ts";

export const IMAGE_PROTOCOLS = ["iterm", "kitty", "sixel", "cells"] as const;
export type ImageProtocol = (typeof IMAGE_PROTOCOLS)[number];

/** The first match wins. A multiplexer, or a terminal started from another, inherits the outer one's variables. */
const SIGNS: [variable: string, value: RegExp, protocol: ImageProtocol][] = [
  ["TMUX", /./, "cells"],
  ["STY", /./, "cells"],
  ["ZELLIJ", /./, "cells"],
  ["TERM", /^(tmux|screen|dumb|alacritty)/, "cells"],
  ["TERM_PROGRAM", /^(vscode|Apple_Terminal|zed)$/, "cells"],
  ["TERM", /^xterm-(kitty|ghostty)/, "kitty"],
  ["TERM", /^(foot|mlterm|contour)|sixel/, "sixel"],
  ["TERM_PROGRAM", /^(ghostty|WarpTerminal)$/, "kitty"],
  ["TERM_PROGRAM", /^(iTerm\.app|WezTerm|mintty)$/, "iterm"],
  ["LC_TERMINAL", /^iTerm2$/, "iterm"],
  ["KITTY_WINDOW_ID", /./, "kitty"],
];

/** The best way to show a picture in the terminal that has this environment. */
export function imageProtocolOf(env: Env): ImageProtocol {
  return SIGNS.find(([variable, value]) => value.test(env[variable] ?? ""))?.[2] ?? "cells";
}

/** Whether the terminal is one of the few that garble 24-bit colours. */
export function has256ColorsOnly(env: Env): boolean {
  return Boolean(env.STY) || (env.TERM_PROGRAM === "Apple_Terminal" && env.COLORTERM !== "truecolor");
}
