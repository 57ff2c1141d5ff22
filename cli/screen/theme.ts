import type { THEMES } from "../../lib/settings/groups/view.ts";
import type { Env } from "../../lib/workspace/place.ts";

type Scheme = "dark" | "light" | "none";
export type ThemeName = (typeof THEMES)[number];
export type Style = (text: string) => string;

let background: Scheme = "dark";
let chosen: ThemeName = "auto";
let hasTrueColor = false;

/** The scheme that the environment asks for, until the terminal says what its background is. */
export function schemeOf(env: Env): Scheme {
  if (env.NO_COLOR) return "none";
  return /;(7|15)$/.test(env.COLORFGBG ?? "") ? "light" : "dark";
}

export function setScheme(scheme: Scheme, env: Env): void {
  background = scheme;
  hasTrueColor = env.COLORTERM === "truecolor" || env.COLORTERM === "24bit";
}

export function setTheme(name: ThemeName = "auto"): void {
  chosen = name;
}

/** Differs whenever the colours do, for whoever keeps drawn lines. */
export const paletteKey = (): string => `${chosen} ${background}`;

const isDark = () => chosen === "dark" || (chosen !== "light" && background === "dark");

/** A style that opens again after an inner one has closed, so that styles nest. */
function wrap(text: string, open: string, close: string): string {
  const [start, end] = [`\x1b[${open}m`, `\x1b[${close}m`];
  return start + text.replaceAll(end, end + start) + end;
}

const attribute = (open: number, close: number): Style => (text) => wrap(text, `${open}`, `${close}`);
const unstyled: Style = (text) => text;
const underline = attribute(4, 24);

/** Numbers in the 256-colour table, which every terminal of today has. */
interface Shades {
  dark: number;
  light: number;
  /** The table's colours are loud behind text, so these are used where the terminal can show them. */
  quiet?: [dark: string, light: string];
}

/** `own` draws with the terminal's sixteen colours. `safe` replaces red and green by orange and blue. */
const layer = (code: number) => (usual: Shades, own: Style, safe = usual): Style => (text) => {
  if (background === "none") return text;
  if (chosen === "terminal") return own(text);
  const { dark, light, quiet } = chosen === "colorblind" ? safe : usual;
  const color = quiet && hasTrueColor ? `2;${quiet[isDark() ? 0 : 1]}` : `5;${isDark() ? dark : light}`;
  return wrap(text, `${code};${color}`, `${code + 1}`);
};
const ink = layer(38);
const paper = layer(48);
const ansi = (code: number) => attribute(code, 39);

/** Every style that the screen uses, named for its purpose. */
export const theme = {
  accent: ink({ dark: 117, light: 25 }, ansi(36)),
  muted: ink({ dark: 246, light: 242 }, ansi(90)),
  border: ink({ dark: 240, light: 249 }, ansi(90)),
  success: ink({ dark: 114, light: 28 }, ansi(32), { dark: 75, light: 26 }),
  /** Amber. */
  warning: ink({ dark: 214, light: 130 }, ansi(33), { dark: 227, light: 94 }),
  error: ink({ dark: 203, light: 160 }, ansi(31), { dark: 208, light: 166 }),
  special: ink({ dark: 183, light: 91 }, ansi(35)),
  literal: ink({ dark: 216, light: 94 }, ansi(33)),
  userBand: paper({ dark: 236, light: 254, quiet: ["44;46;52", "240;240;242"] }, attribute(1, 22)),
  addedBand: paper({ dark: 22, light: 194, quiet: ["24;50;34", "228;250;230"] }, unstyled, {
    dark: 17,
    light: 195,
    quiet: ["20;44;70", "226;240;255"],
  }),
  addedWords: paper({ dark: 28, light: 157, quiet: ["32;82;48", "178;236;188"] }, underline, {
    dark: 25,
    light: 153,
    quiet: ["26;64;108", "184;214;255"],
  }),
  removedBand: paper({ dark: 52, light: 224, quiet: ["64;30;34", "255;232;230"] }, unstyled, {
    dark: 58,
    light: 230,
    quiet: ["62;40;16", "255;240;220"],
  }),
  removedWords: paper({ dark: 88, light: 217, quiet: ["112;42;48", "255;192;190"] }, underline, {
    dark: 94,
    light: 223,
    quiet: ["100;60;14", "255;212;160"],
  }),
  bold: attribute(1, 22),
  italic: attribute(3, 23),
  underline,
  inverse: attribute(7, 27),
  strikethrough: attribute(9, 29),
};
