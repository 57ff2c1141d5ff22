/** How one call's programs are held by the operating system. */
export interface Confinement {
  /**
   * The words that run `argv` confined, starting in `cwd`. A program that serves many calls, as a kernel does, is
   * `lasting`.
   */
  confine(argv: string[], cwd: string, options?: { lasting?: boolean }): string[];
  /**
   * For a bash line that also holds commands which must stay outside: the same line with each other command confined
   * by itself, to be run with no further confinement.
   */
  confineEach?(line: string): string | undefined;
  /** A note for the model when output shows that the sandbox stopped something. For work that outlives its call. */
  explain(output: string): string | undefined;
}
