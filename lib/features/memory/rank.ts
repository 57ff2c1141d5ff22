import MiniSearch from "minisearch";

/** Indexing every fact for one query would take several times as long as reading them. */
const SHORTLIST = 100;
const MAX_QUERY_CHARS = 4000;
const MAX_TERMS = 48;
/** A term this long also matches the words that it begins, as "deploy" does "deployment". */
const PREFIX_LENGTH = 5;
const ENDINGS = "(?:ing|ed|es|s|e)";
const ENDING = new RegExp(`(?<=[a-z]{3})${ENDINGS}$`);

/** Thai, kana and Han are written without spaces, so their terms are pairs of characters. */
const UNSPACED = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+/g;

const STOP_WORDS = new Set(
  ("a about all an and any are as at be but by can could did do does for from had has have how i if in into is it its "
    + "me my no not of on or our please s should so t than that the their them then there these they this to us was we "
    + "were what when where which who why will with would you your").split(" "),
);

const pairsOf = (run: string) => [...run.slice(1)].map((last, index) => run[index] + last).join(" ") || run;

function termsOf(text: string): string[] {
  const spaced = text.toLowerCase().replace(UNSPACED, (run) => ` ${pairsOf(run)} `);
  const words = spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word)).map((word) => word.replace(ENDING, ""));
}

/** Finds a term wherever `termsOf` would yield it. */
function patternOf(term: string): RegExp {
  if (!/^[a-z0-9]+$/.test(term)) return new RegExp(term);
  return new RegExp(`(?<![a-z0-9])${term}${term.length < PREFIX_LENGTH ? `${ENDINGS}?(?![a-z0-9])` : ""}`);
}

/** The indexes of the texts that hold the rarest terms, later ones first on a tie, and how rare each term is. */
function shortlist(texts: string[], terms: string[]) {
  const scores = new Float64Array(texts.length);
  const rarity = new Map<string, number>();
  for (const term of terms) {
    const pattern = patternOf(term);
    const holders: number[] = [];
    texts.forEach((text, index) => text.includes(term) && pattern.test(text) && holders.push(index));
    const weight = Math.log(1 + texts.length / (holders.length + 0.5));
    for (const index of holders) scores[index]! += weight;
    rarity.set(term, weight);
  }
  const matching = [...scores.keys()].filter((index) => scores[index]! > 0);
  return { indexes: matching.sort((a, b) => scores[b]! - scores[a]! || b - a).slice(0, SHORTLIST), rarity };
}

/** The facts that match a query, best first, by BM25 over their words and topics. */
export function rank<Fact extends { text: string; topic?: string }>(facts: Fact[], query: string): Fact[] {
  const terms = [...new Set(termsOf(query.slice(0, MAX_QUERY_CHARS)))].slice(0, MAX_TERMS);
  const texts = facts.map(({ text, topic = "" }) => (topic === "general" ? text : `${text} ${topic}`).toLowerCase());
  const { indexes, rarity } = shortlist(texts, terms);
  const index = new MiniSearch({ fields: ["text"], tokenize: termsOf });
  index.addAll(indexes.map((id) => ({ id, text: texts[id] })));
  const results = index.search(terms.join(" "), {
    tokenize: () => terms,
    prefix: (term) => term.length >= PREFIX_LENGTH,
    boostTerm: (term) => rarity.get(term) ?? 1,
  });
  return results.map(({ id }) => facts[id]!);
}
