import { distance } from "../../protocol/distance.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { ALIASES, SCREEN_COMMANDS } from "../../protocol/screen-commands.ts";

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
