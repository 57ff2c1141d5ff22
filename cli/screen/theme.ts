import type { Env } from "../../lib/workspace/place.ts";

type Scheme = "dark" | "light" | "none";
export type Style = (text: string) => string;

let scheme: Scheme = "dark";
let hasTrueColor = false;

/** The scheme that the environment asks for, until the terminal says what its background is. */
export function schemeOf(env: Env): Scheme {
  if (env.NO_COLOR) return "none";
  return /;(7|15)$/.test(env.COLORFGBG ?? "") ? "light" : "dark";
}

export function setScheme(chosen: Scheme, env: Env): void {
  scheme = chosen;
  hasTrueColor = env.COLORTERM === "truecolor" || env.COLORTERM === "24bit";
}

/** A style that opens again after an inner one has closed, so that styles nest. */
function wrap(text: string, open: string, close: string): string {
  const [start, end] = [`\x1b[${open}m`, `\x1b[${close}m`];
  return start + text.replaceAll(end, end + start) + end;
}

const attribute = (open: number, close: number): Style => (text) => wrap(text, `${open}`, `${close}`);

/** Colours are numbers in the 256-colour table, which every terminal of today has. */
const layer = (code: number) => (dark: number, light: number): Style => (text) =>
  scheme === "none" ? text : wrap(text, `${code};5;${scheme === "dark" ? dark : light}`, `${code + 1}`);
const ink = layer(38);
const paper = layer(48);

/** The table's dark colours are loud behind text, so a quieter one is used where the terminal can show it. */
const band = (quiet: string, usual: Style): Style => (text) =>
  hasTrueColor && scheme === "dark" ? wrap(text, `48;2;${quiet}`, "49") : usual(text);

/** Every style that the screen uses, named for its purpose. */
export const theme = {
  accent: ink(117, 25),
  muted: ink(246, 242),
  border: ink(240, 249),
  success: ink(114, 28),
  /** Amber. */
  warning: ink(214, 130),
  error: ink(203, 160),
  special: ink(183, 91),
  literal: ink(216, 94),
  userBand: paper(236, 254),
  addedBand: band("26;60;38", paper(22, 194)),
  removedBand: band("74;32;36", paper(52, 224)),
  bold: attribute(1, 22),
  italic: attribute(3, 23),
  underline: attribute(4, 24),
  inverse: attribute(7, 27),
  strikethrough: attribute(9, 29),
};
