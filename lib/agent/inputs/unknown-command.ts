import { diffChars } from "diff";
import { MercuryError } from "../../protocol/errors.ts";
import { ALIASES, SCREEN_COMMANDS } from "../../protocol/screen-commands.ts";

/** How many letters must be added to one word, or taken from it, to give the other. */
const distance = (one: string, other: string) =>
  diffChars(one, other).reduce((sum, { added, removed, value }) => sum + (added || removed ? value.length : 0), 0);

/** Names the nearest of all commands: the session's `own`, the screen's, and their other names. */
export function unknownCommand(name: string, own: string[]): MercuryError {
  const typed = name.toLowerCase().slice(0, 100);
  const [nearest] = [...own, ...Object.keys(SCREEN_COMMANDS), ...Object.keys(ALIASES)]
    .map((known) => ({
      known,
      apart: known.startsWith(typed) || known.endsWith(`:${typed}`) ? 1 : distance(typed, known),
    }))
    .filter(({ known, apart }) => apart <= (typed.length + known.length) / 3)
    .sort((a, b) => a.apart - b.apart);
  const guess = nearest ? `did you mean /${nearest.known}? ` : "";
  return new MercuryError(`Unknown command /${name}; ${guess}/help lists them all`);
}
