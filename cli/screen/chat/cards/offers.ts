// What a permission card says, and what each of its rows answers.
import { formatRule } from "../../../../lib/permissions/rules/syntax.ts";
import type { Ask } from "../../../../lib/protocol/asks.ts";
import { shownPath } from "../../../../lib/tools/paths.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { theme } from "../../theme.ts";
import { hang, literal, oneLine, wrapExactly } from "../../widgets/layout.ts";
import { diffLines } from "../log/diff-lines.ts";
import { describeCall } from "../log/tool-looks.ts";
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
  const named = oneLine(rules.join(", "));
  const unsaved = suggestions.map((update) => ({ ...update, destination: "session" as const }));
  return [{
    label: `Yes, and don't ask again for ${named} ${theme.muted("· Tab: for this session only")}`,
    answer: { outcome: "allow", rules: suggestions },
    other: {
      label: `Yes, and allow ${named} for this session ${theme.muted("· Tab: save the rule")}`,
      answer: { outcome: "allow", rules: unsaved },
    },
  }];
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
