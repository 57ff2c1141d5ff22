// Counted before parsing, since the parser reads a substitution's text again at every level.

export const MAX_SUBSTITUTION_DEPTH = 256;

const MARKS = /\\[^]|[$<>]\(|\$\{|[(){}"']|\bcase(?= \S+ in\s)|\besac\b/g;

interface Level {
  closer: string;
  isSubstitution: boolean;
}

const OPENERS: Record<string, Level> = {
  "$(": { closer: ")", isSubstitution: true },
  "<(": { closer: ")", isSubstitution: true },
  ">(": { closer: ")", isSubstitution: true },
  "${": { closer: "}", isSubstitution: true },
  "(": { closer: ")", isSubstitution: false },
  "{": { closer: "}", isSubstitution: false },
  "case": { closer: "esac", isSubstitution: false },
  "\"": { closer: "\"", isSubstitution: false },
  "'": { closer: "'", isSubstitution: false },
};

const isQuote = (level: Level | undefined) => level?.closer === "\"" || level?.closer === "'";

/** A bracket that is quoted or escaped, or that ends a `case` pattern, does not close its substitution. */
export function nestsTooDeeply(command: string): boolean {
  const levels: Level[] = [];
  let depth = 0;
  for (const [mark] of command.matchAll(MARKS)) {
    const inner = levels.at(-1);
    const opened = OPENERS[mark];
    if (mark === inner?.closer) {
      if (levels.pop()!.isSubstitution) depth--;
    } else if (opened?.isSubstitution) {
      levels.push(opened);
      if (++depth > MAX_SUBSTITUTION_DEPTH) return true;
    } else if (opened && inner && !isQuote(inner)) {
      levels.push(opened);
    }
  }
  return false;
}

/** Bash takes 16 on a line. The rest is room for lines of code that shift bits, which this count cannot tell apart. */
export const MAX_HEREDOCS = 2000;

/** Whether one line opens too many here-documents: for each, the parser goes through all whose text is still to come. */
export function opensTooManyHeredocs(script: string): boolean {
  let count = 0;
  for (const [mark] of script.matchAll(/\\[^]|<<+|\n/g)) {
    if (mark === "\n") count = 0;
    else if (mark === "<<" && ++count > MAX_HEREDOCS) return true;
  }
  return false;
}
