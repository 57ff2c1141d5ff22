// The two cards that stand between planning and building: a plan's review, and Apollo's.
import type { Answer, Ask } from "../../../../lib/protocol/asks.ts";
import type { JsonObject } from "../../../../lib/protocol/messages.ts";
import type { Mode } from "../../../../lib/protocol/modes.ts";
import { shownPath } from "../../../../lib/tools/paths.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { theme } from "../../theme.ts";
import { beside, clean } from "../../widgets/layout.ts";
import { markdownLines } from "../log/markdown.ts";
import { stringsIn } from "../log/tool-looks.ts";
import type { Offer } from "./choice-card.ts";

const allowing = (input: JsonObject): Answer => ({ outcome: "allow", input });

function review(title: string, question: string, text: string, notes: string[][] = []) {
  return {
    title,
    edge: theme.special,
    body: (width: number) => [
      ...text ? markdownLines(clean(text), width) : [],
      ...notes.length > 0 ? [""] : [],
      ...notes.flatMap(([name, note]) => beside(theme.muted(name!), clean(note!), width)),
    ],
    question: theme.bold(question),
    escape: { outcome: "deny", stop: true },
  } satisfies Partial<Offer>;
}

export function apolloOffer({ input }: Ask, place: Place): Offer {
  const deciding = (decision: string, refineNote?: string) =>
    allowing({ ...input, decision, refineNote } as JsonObject);
  const files = stringsIn(input.specFiles).map((path) => shownPath(path, place)).join(", ");
  const notes = [["Files  ", files], ["To run ", String(input.runNote ?? "")]].filter(([, text]) => text);
  return {
    ...review("Apollo review", "Build the prototype from this specification?", String(input.summary ?? ""), notes),
    yeses: [
      { label: "Begin the build", answer: deciding("build") },
      { label: "Ask before each edit", answer: deciding("build-ask-first") },
    ],
    no: {
      label: "Ask more questions",
      verb: "asks more",
      answer: deciding("more-questions"),
      withWords: (words) => deciding("more-questions", words),
    },
  };
}

const BUILDS: Partial<Record<Mode, string>> = {
  default: "ask before edits and commands",
  implement: "edit freely, ask before commands",
  flow: "ask only before what is risky",
  sovereign: "never ask",
  dontAsk: "refuse what would ask",
};

/** The plan stands above the card, as the turn's answer, so the card repeats it only once it has been `edited`. */
export function planOffer({ input, mode: current }: Ask, edited: string | undefined): Offer<Answer | "edit"> {
  const plan = edited ?? String(input.plan);
  // The mode that the user is in comes first, and the two that never ask are offered only to someone who is in them.
  const usual = ["default", "implement", "flow"].filter((mode) => stringsIn(input.modes).includes(mode));
  const modes = [...new Set([current, ...usual] as Mode[])].filter((mode) => BUILDS[mode]);
  return {
    ...review(edited ? "Plan, as you edited it" : "Plan", "Build this plan?", edited ?? ""),
    yeses: [
      ...modes.map((mode) => ({ label: `Build in ${mode} mode: ${BUILDS[mode]}`, answer: allowing({ plan, mode }) })),
      { label: "Edit the plan in $EDITOR", answer: "edit" },
    ],
    no: {
      label: "Keep planning",
      verb: "sends it back",
      answer: { outcome: "deny" },
      withWords: (words) => ({ outcome: "deny", message: edited ? `${words}\n\nMy version:\n\n${edited}` : words }),
    },
  };
}
