import { bringOver, withUsableModels } from "../../../lib/features/import/bring-over.ts";
import { agentsOf, leftoverLines, offerCounts, offerLines } from "../../../lib/features/import/describe.ts";
import type { Origin } from "../../../lib/features/import/findings.ts";
import { survey } from "../../../lib/features/import/survey.ts";
import { markTold } from "../../../lib/features/import/unread-notice.ts";
import { literal, wrapIndented } from "../widgets/layout.ts";
import { showPage } from "../widgets/pager.ts";
import type { DialogContext } from "./dialog-context.ts";

/** More than this would push the question off the window. */
const MOST_LINES = 6;
const MOST_CHARACTERS = 140;

function showAll({ screen }: DialogContext, lines: string[]) {
  const pieces = (width: number) => [lines.flatMap((line) => wrapIndented(`  ${literal(line)}`, width - 1))];
  return showPage(screen, { title: "To bring over", pieces, at: "start" });
}

/** Offers what `mercury import` would bring over, if anything. It calls `beforeAsking` ahead of its dialog. */
export async function offerImport(
  context: DialogContext,
  scopes: Origin["scope"][],
  beforeAsking?: () => Promise<void>,
): Promise<void> {
  const { place, settings, dialogs } = context;
  const all = survey(place, settings);
  const found = { ...all, offers: all.offers.filter(({ scope }) => scopes.includes(scope)) };
  const { offers, leftovers } = await withUsableModels(found, place, settings);
  if (offers.length === 0) return void await markTold({ offers, leftovers: [] }, place, settings, { isOffered: true });
  await beforeAsking?.();
  const lines = offerLines(offers, place);
  const isWhole = lines.length <= MOST_LINES && lines.every((line) => line.length <= MOST_CHARACTERS);
  const summary = `Found ${offerCounts(offers)}. Hooks and servers run as you, and allow rules skip the ask.`;
  const ask = () =>
    dialogs.choose({
      title: `Bring over your set-up from ${agentsOf(offers)}?`,
      text: [summary, ...isWhole ? ["", ...lines.map(literal)] : []].join("\n"),
      choices: [
        { value: "show", label: "Show it all" },
        { value: "yes", label: "Yes, bring it over" },
        { value: "no", label: "Not now", detail: "mercury import does it later" },
      ],
      // Enter out of habit must not start a stranger's programs.
      current: "show",
    });
  let answer = await ask();
  for (; answer === "show"; answer = await ask()) {
    const left = leftovers.length > 0 ? ["", "Left behind:", ...leftoverLines(leftovers, place)] : [];
    await showAll(context, [...lines, ...left]);
  }
  await markTold(found, place, settings, { isOffered: true });
  if (answer !== "yes") return;
  await bringOver(offers, place, settings);
  context.print(`Brought over ${offerCounts(offers)}.`);
}
