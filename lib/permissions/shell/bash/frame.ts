import type { AndOr, CompoundList, ParsedScript, PipelineNode } from "unbash";
import type { ProgramFacts } from "../../effects.ts";
import type { Input } from "../call.ts";
import type { Findings } from "../findings.ts";
import type { Outcome, Scope, Scopes } from "./scope.ts";

/** The ways into the walk that commands and expansions need. */
export interface Walker {
  readonly findings: Findings;
  /** The line as the tool was given it. */
  readonly line: string;
  readonly functions: { call(argv: readonly string[], scope: Scope, frame: Frame): Outcome | undefined };
  /** Judges a piece of the syntax tree in each of the given states. */
  node(node: Body, scopes: Scopes, frame: Frame): Outcome;
  /** Judges shell text that runs in the given state. */
  text(script: string, scope: Scope, frame: Frame, part: string): Outcome;
  /** Reads shell text that is not part of the line, and gives what it finds apart from the line's own findings. */
  aside(script: string, scope: Scope, frame: Frame): Findings;
  /** Judges a substitution and returns what it prints. */
  substitution(script: ParsedScript | undefined, scope: Scope, frame: Frame): string;
  /** Judges a trap's text in every state that the shell passes through from here on. */
  trap(script: string, scope: Scope, frame: Frame, part: string): void;
  /** The value to give a variable that is not set. */
  unset(): string;
  /** Counts work, and throws when the line has taken too much. */
  spend(steps: number): void;
}

/** What surrounds a node of the syntax tree. */
export interface Frame {
  readonly walker: Walker;
  /** The text that the node's positions refer to. */
  readonly source: string;
  readonly input: Input;
  /** Collects what each command prints. */
  readonly outputs: string[];
  /** Collects the states in which `break` and `continue` leave a loop's body. */
  readonly breaks?: Scope[];
  /** The running function: the states in which it returns, and the names that it made local. */
  readonly call?: { returns: Scope[]; locals: Set<string> };
  /** Whether the exit status is being tested, so that `set -e` does not apply. */
  readonly tested?: boolean;
  /** Whether the node runs beside its parent, in a pipeline or in the background. */
  readonly forked?: boolean;
  readonly remote?: boolean;
  /** In a shell that another program has started: the facts of the command that started it. */
  readonly facts?: ProgramFacts;
  /** The traps set in this shell. */
  readonly traps: Trap[];
}

export interface Trap {
  script: string;
  part: string;
  /** The states in which it has been judged. */
  seen: Scope[];
}

export type Body = PipelineNode | AndOr | CompoundList;

/** A frame for a subshell, which no `break` or `return` can leave. */
export const subshellOf = (frame: Frame): Frame => ({ ...frame, breaks: undefined, call: undefined, traps: [] });
