/** By first letter, but for milliseconds. */
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const lengthOf = (unit: string) => /^(ms|milli)/.test(unit) ? 1 : UNIT_MS[unit[0]!]!;

/** The milliseconds that some matches add up to. Each has a count and then a unit, as `1h` and `30 min` do. */
export const sumOfSpans = (spans: RegExpMatchArray[]): number =>
  spans.reduce((sum, [, count, unit]) => sum + Number(count) * lengthOf(unit!.toLowerCase()), 0);
