// What the user's own words ask of memory.

const DIRECTIVE = /^\s*(?:please,?\s+)?(?:(remember)(?: this| that)?|pin this|make this a rule)\s*:(.*)$/is;
const ASKS_FOR_A_RULE = /^(?:please,? )?(?:pin (?:this|that|it)|make (?:this|that|it) a rule)(?:,? please)?$/;

export interface Directive {
  pin: boolean;
  words: string;
}

/** What a prompt such as "remember: …" or "pin this: …" asks to have stored. */
export function directiveIn(typed: string): Directive | undefined {
  const [, remember, words = ""] = DIRECTIVE.exec(typed) ?? [];
  return words.trim() ? { pin: !remember, words: words.trim() } : undefined;
}

/** The same for two texts that differ only in case, spacing, a closing stop or an opening "remember:". */
export function gistOf(text: string): string {
  const words = directiveIn(text)?.words ?? text;
  return words.trim().toLowerCase().replace(/\s+/g, " ").replace(/[.!。]$/, "");
}

/** The words that a prompt gives as a rule: after "pin this:", or in the sentence before a bare "Make that a rule." */
export function rulesIn(typed: string): string[] {
  const directive = directiveIn(typed);
  if (directive) return directive.pin ? [directive.words] : [];
  if (!/pin |a rule/i.test(typed)) return [];
  const sentences = typed.split(/(?<=[.!])\s+|\n/).map((sentence) => sentence.trim()).filter(Boolean);
  return sentences.filter((_, index) => ASKS_FOR_A_RULE.test(gistOf(sentences[index + 1] ?? "")));
}
