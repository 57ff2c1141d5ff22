// What people type out of habit from `claude -p` and `codex exec`, and how Mercury spells it.
import { distance } from "../lib/protocol/distance.ts";
import { UsageError } from "../lib/protocol/errors.ts";
import { VERBS } from "./verbs.ts";

const RUN = "mercury run \"<prompt>\"";

const FLAGS: Record<string, string> = {
  "-p --print --prompt": RUN,
  "--output-format": "mercury run --format text, json or rows (for stream-json)",
  "--json": "mercury run --format rows",
  "--input-format": "mercury run --input rows",
  "--include-partial-messages": "mercury run --partial",
  "--verbose": "mercury run --format rows, or --debug",
  "-o --output-last-message": "mercury run \"<prompt>\" > file",
  "--json-schema --output-schema": "--schema",
  "--permission-mode --approval-mode -a --ask-for-approval":
    "--mode default, implement (for acceptEdits), flow or dontAsk",
  "--full-auto --approve-for-me": "--mode flow",
  "--dangerously-skip-permissions --dangerously-bypass-approvals-and-sandbox --yolo": "--sovereign",
  "--allow-dangerously-skip-permissions": "--allow-sovereign",
  "--allowedTools": "--allowed-tools",
  "--disallowedTools --disallowed-tools": "--block-tools",
  "--tools": "--toolset",
  "-s": "--sandbox, which takes no value",
  "-m": "--model",
  "--fallback-model": "--backup-model",
  "--max-budget-usd": "--budget",
  "--system-prompt": "--brief",
  "--system-prompt-file": "--brief-file",
  "--append-system-prompt": "--brief-add",
  "--append-system-prompt-file": "--brief-add-file",
  "--agents": "--agent-defs",
  "--mcp-config": "--mcp",
  "--strict-mcp-config": "--only-mcp",
  "--settings": "--config",
  "--setting-sources": "--config-layers",
  "--bare": "--lean",
  "--fork-session": "--fork",
  "--last": "-c",
  "-n --name": "--title",
  "--no-session-persistence": "--ephemeral",
  "-C --cd": "mercury --project <dir>, ahead of the command word",
  "--skip-git-repo-check": "nothing, since it works outside git too",
  "--plugin-dir": "mercury extensions add <folder>",
};

const WORDS: Record<string, string> = {
  exec: RUN,
  resume: "mercury -r, or mercury -c for the latest",
  login: "mercury auth login",
  logout: "mercury auth logout",
  doctor: "mercury health",
  "plugin plugins": "mercury extensions",
  completion: "mercury completions",
};

/** These are commands only when they stand alone: `mercury uninstall lodash` is a prompt. */
const LONE_WORDS: Record<string, string> = {
  version: "mercury --version",
  uninstall: "mercury install --uninstall",
  init: "mercury /init",
  "config settings": "mercury /config",
  "undo rewind": "mercury sessions rewind",
};

const MODES: Record<string, string> = {
  plan: "the prompt \"/plan <task>\"",
  acceptEdits: "--mode implement",
  auto: "--mode flow",
  "bypassPermissions yolo": "--sovereign",
};

const AS_PROMPT = "To send these words as a prompt, put -- ahead of them";

const lookUp = (table: Record<string, string>, word: string) =>
  Object.entries(table).find(([theirs]) => theirs.split(" ").includes(word))?.[1];

/** A line for each of another agent's spellings in a command line. */
export function otherSpellings(words: string[]): string[] {
  const parts = words.slice(0, words.includes("--") ? words.indexOf("--") : undefined)
    .flatMap((word) => (word.startsWith("--mode=") ? word.split("=") : word.split("=")[0]!));
  const lines = parts.flatMap((word, index) => {
    const ours = lookUp(FLAGS, word)
      ?? (index === 0 ? lookUp(words.length === 1 ? { ...WORDS, ...LONE_WORDS } : WORDS, word) : undefined)
      ?? (/^--(permission-)?mode$/.test(parts[index - 1] ?? "") ? lookUp(MODES, word) : undefined);
    return ours ? `For ${word}, Mercury has ${ours}` : [];
  });
  return [...new Set(lines)];
}

/**
 * Whether a line without a command word of ours opens with another agent's. `mercury login fails on Safari` is a
 * prompt, and `mercury exec "fix it"` is not.
 */
function opensWithOtherWord([first = "", second, third]: string[]): boolean {
  if (!lookUp(WORDS, first)) return second === undefined && !!lookUp(LONE_WORDS, first);
  return second === undefined || second.startsWith("-") || third === undefined
    || (first === "exec" && (/\s/.test(second) || second === "resume")) || /^(install|marketplace)$/.test(second);
}

/** The command word that a short line misspells. A longer line is a prompt, whatever it opens with. */
function misspelledVerb([first = "", second, third]: string[]): string | undefined {
  if (third !== undefined && !second?.startsWith("-") && !third.startsWith("-")) return undefined;
  return Object.keys(VERBS).find((verb) =>
    verb[0] === first[0] && distance(first, verb) < (first.length + verb.length) / 5
  );
}

/** Answers another agent's command word, or a slip in one of ours, so that it is not sent as a prompt. */
export function refuseOtherWord(words: string[]): void {
  if (opensWithOtherWord(words)) throw new UsageError([...otherSpellings(words), AS_PROMPT].join("\n"));
  const verb = misspelledVerb(words);
  if (!verb) return;
  const asPrompt = `mercury run -- "${words.join(" ")}"`;
  throw new UsageError(`Unknown command "${words[0]}": use mercury ${verb}, or send it as a prompt: ${asPrompt}`);
}
