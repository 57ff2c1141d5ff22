/** Something on a page that is not text. Its sides are fractions of the page, from the top left. */
export interface Mark {
  left: number;
  top: number;
  right: number;
  bottom: number;
  /** How much drawing it stands for: a straight line is 1, and a picture is enough for a figure. */
  weight: number;
}

/** Less than this is a rule, a frame or an underline. */
export const FIGURE_WEIGHT = 8;
/** Marks that are this near belong together. */
const GAP = 0.02;
/** Anything smaller is an icon. */
const LEAST_SIDE = 0.06;
const MOST_NAMED = 6;

const touches = (a: Mark, b: Mark) =>
  a.left < b.right + GAP && b.left < a.right + GAP && a.top < b.bottom + GAP && b.top < a.bottom + GAP;

const joined = (a: Mark, b: Mark): Mark => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
  weight: a.weight + b.weight,
});

function placeOf({ left, top, right, bottom }: Mark): string {
  const percent = (fraction: number) => Math.round(100 * Math.min(1, Math.max(0, fraction)));
  const side = right < 0.6 ? " on the left" : left > 0.4 ? " on the right" : "";
  return `${percent(top)}–${percent(bottom)}% down the page${side}`;
}

/** Where a page's figures are, in words. */
export function figurePlaces(marks: Mark[]): string[] {
  let groups: Mark[] = [];
  for (const mark of marks) {
    const isBackground = mark.weight < FIGURE_WEIGHT && (mark.right - mark.left) * (mark.bottom - mark.top) > 0.9;
    if (isBackground) continue;
    const near = groups.filter((group) => touches(group, mark));
    groups = [...groups.filter((group) => !near.includes(group)), near.reduce(joined, mark)];
  }
  return groups
    .filter(({ left, top, right, bottom, weight }) =>
      weight >= FIGURE_WEIGHT && Math.min(right - left, bottom - top) >= LEAST_SIDE
    )
    .sort((a, b) => a.top - b.top).slice(0, MOST_NAMED).map(placeOf);
}
