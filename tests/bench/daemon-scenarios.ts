// Many sessions under one daemon, and the screen beside them.
import { type Deed, group, hosted, hostWords, screen, TYPING, within } from "./scenario.ts";

const AT_WORK = 8;

/** The board is opened last, to show that the others were still at work. */
const BOARD = [{ keys: ["C-u", "/concourse"], draws: "/concourse" }, { keys: ["Enter"], draws: `${AT_WORK} working` }];

/** A host sets the sessions going and exits, and the screen takes its place. */
const besideWork: Deed = {
  ...screen([], [...TYPING, ...BOARD], "% context"),
  through: () => ["sh", "-c", `"$@" daemon-at-work ${AT_WORK} >/dev/null && exec "$3"`, "sh", ...hostWords()],
};

export const DAEMON_SCENARIOS = group(
  "daemon",
  {},
  {
    "2-sessions": hosted("daemon 2"),
    "50-sessions": within({ pssMb: 200 }, hosted("daemon 50")),
    "new-session": within({ eachMs: 10 }, hosted("daemon-open 50")),
    "500-parked": hosted("daemon-parking 500"),
    "typing-beside-work": within({ eachMs: 16 }, besideWork),
  },
);
