import type { Effect } from "../effects.ts";

/** How one call's programs are held by the operating system. */
export interface Confinement {
  /**
   * The words that run `argv` confined, starting in `cwd`. A program that outlives its call, as a kernel or a job
   * does, is `lasting`, and can write none of `.git` unless it `usesGit`.
   */
  confine(argv: string[], cwd: string, options?: { lasting?: boolean; usesGit?: boolean }): string[];
  /** Whether git has replaced its settings since a program that `usesGit` started, so that it could write the new file. */
  hasLapsed?(): boolean;
  /** Called when a call is over. */
  release?(): void;
  /**
   * For a bash line that also holds commands which must stay outside: the same line with each other command confined
   * by itself, to be run with no further confinement.
   */
  confineEach?(line: string, options?: { lasting?: boolean }): string | undefined;
  /** A note for the model when output shows that the sandbox stopped something. For work that outlives its call. */
  explain(output: string): string | undefined;
}

/** Something that the sandbox did not let a program do. */
export interface Stop {
  /** What it tried to write, when its output tells. */
  target?: string;
  /** Git goes on, and reports success, when it cannot save its settings. */
  isGitSettings?: boolean;
}

export interface CallConfinement extends Confinement {
  stopIn(output: string): Stop | undefined;
  /** Called before the call. What it gives is called after, and lists the files in which it switched off a program. */
  watchGit(): () => string[];
  /** Tells the model how to ask for more. */
  advice: string;
  release(): void;
}

/** A session's sandbox. As a `Confinement`, it holds a program that no call has started. */
export interface Sandbox extends Confinement {
  /** With `sparing`, the commands of a line that need to be outside are left there. */
  forCall(effects: readonly Effect[], options: { sparing: boolean; trusted?: boolean }): CallConfinement;
}
