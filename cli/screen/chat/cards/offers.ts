// What the permission card and Apollo's review card say, and what each of their rows answers.
import { formatRule } from "../../../../lib/permissions/rules/syntax.ts";
import type { Ask } from "../../../../lib/protocol/asks.ts";
import { shownPath } from "../../../../lib/tools/paths.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { theme } from "../../theme.ts";
import { beside, clean, hang, literal, oneLine, wrapExactly } from "../../widgets/layout.ts";
import { diffLines } from "../log/diff-lines.ts";
import { markdownLines } from "../log/markdown.ts";
import { describeCall, stringsIn } from "../log/tool-looks.ts";
import type { Offer } from "./choice-card.ts";

export const exactly = (text: string, width: number) =>
  literal(text).split("\n").flatMap((line) => wrapExactly(line, width));

/** Every field, whole: what is approved is what was shown. */
function fieldLines(fields: object, width: number): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    const label = `${oneLine(name).slice(0, 24)}: `;
    return hang(
      theme.muted(label),
      exactly(typeof value === "string" ? value : JSON.stringify(value), width - label.length),
    );
  });
}

function bodyOf({ input, diff, cwd }: Ask, place: Place, width: number): string[] {
  if (diff) return diffLines(diff, width);
  const { command, ...others } = input;
  if (typeof command !== "string") return fieldLines(input, width);
  const folder = cwd && cwd !== place.cwd && { in: shownPath(cwd, place) };
  return [...hang(theme.muted("$ "), exactly(command, width - 2)), ...fieldLines({ ...folder, ...others }, width)];
}

function standingYes({ suggestions = [] }: Ask): Offer["yeses"] {
  const rules = suggestions.flatMap((update) => update.type === "addRules" ? update.rules.map(formatRule) : []);
  if (rules.length === 0) return [];
  const label = `Yes, and don't ask again for ${oneLine(rules.join(", "))}`;
  return [{ label, answer: { outcome: "allow", rules: suggestions } }];
}

export function permissionOffer(ask: Ask, asker: string | undefined, place: Place): Offer {
  const { label, subject } = describeCall(ask.tool_name, ask.input, place);
  const reason = oneLine(literal(ask.reason ?? "")).replace(`${place.cwd}/`, "./");
  const from = asker ? ` · asked by ${oneLine(asker)}` : "";
  return {
    title: (ask.diff ? `${label} ${subject}` : label) + from,
    edge: theme.warning,
    body: (width) => bodyOf(ask, place, width),
    question: `${theme.muted(reason.slice(0, 400))} ${theme.bold("Allow it?")}`,
    yeses: [{ label: "Yes", answer: { outcome: "allow" } }, ...standingYes(ask)],
    no: {
      label: "No",
      verb: "declines",
      answer: { outcome: "deny" },
      withWords: (message) => ({ outcome: "deny", message }),
    },
    escape: { outcome: "deny", stop: true },
  };
}

export function reviewOffer({ input }: Ask, place: Place): Offer {
  const deciding = (decision: string, refineNote?: string) =>
    ({ outcome: "allow", input: { ...input, decision, refineNote } }) as const;
  const files = stringsIn(input.specFiles).map((path) => shownPath(path, place)).join(", ");
  const notes = [["Files  ", files], ["To run ", String(input.runNote ?? "")]].filter(([, text]) => text);
  return {
    title: "Apollo review",
    edge: theme.special,
    body: (width) => [
      ...markdownLines(clean(String(input.summary ?? "")), width),
      ...notes.length > 0 ? [""] : [],
      ...notes.flatMap(([name, text]) => beside(theme.muted(name!), clean(text!), width)),
    ],
    question: theme.bold("Build the prototype from this specification?"),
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
    escape: { outcome: "deny", stop: true },
  };
}
