// What a tool call would do. A tool declares these, and permission is decided on them alone.

/** Flow's asks, other than the user's own rules. */
export type Hazard = "privilege" | "git" | "publish" | "outside";

interface Sourced {
  /** The piece of a shell line that causes it, as written. */
  part?: string;
}

interface Located extends Sourced {
  /** Absolute and normalised. A tool leaves links unfollowed; the guard follows them. */
  path: string;
  /** Set by the guard: the path as the tool gave it, when a link leads elsewhere. */
  via?: string;
  /** Set by the guard: it has looked on disk, and what matters under the path or its wildcards is an effect too. */
  surveyed?: boolean;
}

export interface ReadEffect extends Located {
  kind: "read";
  /** `file` reads its content; `tree` the content of everything beneath it; `names` only names and sizes. */
  reach: "file" | "tree" | "names";
  /** Whether it was found by reading code. Only deny and ask rules then apply. */
  inferred?: boolean;
  /** For a command that picks its own files, as `git diff` does: those that it prints. Nothing, if it cannot tell. */
  prints?(): string[] | undefined;
  /** For one that prints from all over a folder: the `.env` files there. Nothing, if it cannot tell. */
  envFiles?(): string[] | undefined;
}

export interface WriteEffect extends Located {
  kind: "write";
  /** `add` can only make something new (mkdir, touch); `change` edits, appends to or replaces; `delete` removes. */
  how: "add" | "change" | "delete";
  /** Whether it also reaches everything beneath the path. */
  recursive?: boolean;
  /** Whether it stands for entries at any depth beneath a folder, as `find` picks them. */
  scattered?: boolean;
}

/** What is known of the programs that a command starts, which decides whether Flow confines it. */
export interface ProgramFacts {
  /** It runs code that nobody has read: an interpreter, a script, a build or an unknown program. */
  opaque?: boolean;
  /** It is understood, and would not work confined. */
  needsOutside?: boolean;
  /** The folder's own files can make it run a program, though it seems only to look. */
  runsFolderCode?: boolean;
  /** It may change git's settings, in a way that names no program. */
  setsGit?: boolean;
  /** Folders outside the project that are its to write, such as a virtual environment. */
  opens?: string[];
  /** Where the program's name starts in the bash line. Absent when the shell itself would have to be confined. */
  at?: number;
}

/** One simple command of a shell line. */
export interface CommandEffect extends Sourced {
  kind: "command";
  /** The command as rules see it, without redirections. An allow rule must match this. */
  text: string;
  /** Other spellings that deny and ask rules also match: without assignments, folder, wrappers or global flags. */
  spellings: string[];
  /** Whether it does nothing beyond the read and write effects listed beside it. */
  readOnly: boolean;
  /** Whether it is written with a redirection to or from a file, which a rule for the command does not cover. */
  redirected?: boolean;
  /** Whether another command feeds it through a pipe. */
  piped?: boolean;
  /** The content of a reusable rule that would allow it, such as `git commit *`. */
  rule?: string;
  /** The checker that found it, for judging the words of a rule as a line of their own. */
  effectsOf?(line: string, folder: string): Effect[];
  facts?: ProgramFacts;
}

/** Something that Flow asks about, with the sentence that names it. What cannot be known is `outside`. */
export interface HazardEffect extends Sourced {
  kind: "hazard";
  hazard: Hazard;
  reason: string;
  /** Whether it asks only because a path or a command cannot be known before it runs. */
  unknown?: true;
  /** Whether it was found by reading code that the command runs. That code can change, so no wildcard answers it. */
  inferred?: boolean;
  /** For a write found that way: its real path. It is a hazard only if that is outside the project. */
  target?: string;
}

/** A read whose path cannot be known. Free in Flow, like every read, unless a rule denies some file. */
interface UnknownReadEffect extends Sourced {
  kind: "unknown-read";
  /** Whether it reads what a file holds, and not only its name. */
  ofContent?: boolean;
}

/** A catastrophe, refused in every mode. */
interface ForbiddenEffect extends Sourced {
  kind: "forbidden";
  reason: string;
}

export interface FetchEffect extends Sourced {
  kind: "fetch";
  url: string;
  /** Whether a program that this session started is what listens there. */
  isOwnServer?: boolean;
}

/** Use of a tool that we cannot see inside, such as an MCP tool. `subject` is what `Tool(subject)` rules match. */
interface UseEffect extends Sourced {
  kind: "use";
  subject?: string;
  /** Whether it runs without asking in the modes that ask first. */
  harmless?: boolean;
  /** Whether it runs code that nobody has read, which Flow confines. */
  opaque?: boolean;
}

/** A question for the user: it asks in every mode but dontAsk, and no allow rule answers it. */
interface QuestionEffect extends Sourced {
  kind: "question";
  text: string;
}

export type PathEffect = ReadEffect | WriteEffect;

export type Effect =
  | ReadEffect
  | WriteEffect
  | CommandEffect
  | HazardEffect
  | UnknownReadEffect
  | ForbiddenEffect
  | FetchEffect
  | UseEffect
  | QuestionEffect;

/** Whether an effect runs code that nobody has read. So do a trusted folder's hooks, which confined code can rewrite. */
export function isOpaque(effect: Effect): boolean {
  if (effect.kind !== "command") return effect.kind === "use" && effect.opaque === true;
  return Boolean(effect.facts?.opaque || effect.facts?.runsFolderCode);
}

export const mayStartPrograms = (effects: readonly Effect[]): boolean =>
  effects.some((effect) => effect.kind === "command" || (effect.kind === "use" && effect.opaque));

/** Whether a call changes nothing, so that it may run beside its neighbours. */
export function isReadOnly(effects: readonly Effect[]): boolean {
  return effects.every((effect) =>
    effect.kind === "command" ? effect.readOnly : ["read", "unknown-read", "fetch"].includes(effect.kind)
  );
}
