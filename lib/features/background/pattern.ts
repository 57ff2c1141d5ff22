import { attempt } from "../../protocol/errors.ts";

/** A test for a regular expression, or for its very text: `Continue? [y/N]` is meant as it stands. */
export function patternOf(source: string): (text: string) => boolean {
  const regex = attempt(() => new RegExp(source, "m"));
  return (text) => text.includes(source) || (regex?.test(text) ?? false);
}
