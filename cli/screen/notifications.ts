import type { Env } from "../../lib/workspace/place.ts";
import { oneLine } from "./widgets/layout.ts";

export type Notifications = "auto" | "bell" | "off";

const BELL = "\x07";
const osc = (body: string) => `\x1b]${body}\x1b\\`;

/** What makes a terminal tell its user of something: a desktop notification where it has those, and else the bell. */
export function notification(text: string, env: Env, way: Notifications = "auto"): string {
  const { TERM = "", TERM_PROGRAM = "", LC_TERMINAL, TMUX, STY } = env;
  if (way === "off") return "";
  // A multiplexer drops the sequences, and passes the bell on.
  if (way === "bell" || TMUX || STY) return BELL;
  const words = oneLine(text.slice(0, 200)).replaceAll(";", ",");
  if (TERM === "xterm-kitty") return osc(`99;;Mercury: ${words}`);
  if (TERM_PROGRAM === "iTerm.app" || LC_TERMINAL === "iTerm2") return osc(`9;Mercury: ${words}`);
  const hasNotify = /^(ghostty|WezTerm|WarpTerminal)$/.test(TERM_PROGRAM) || /^(xterm-ghostty|wezterm|foot)/.test(TERM);
  return hasNotify ? osc(`777;notify;Mercury;${words}`) : BELL;
}
