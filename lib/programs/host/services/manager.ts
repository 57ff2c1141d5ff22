/** The names and paths of one service. */
export interface Layout {
  label: string;
  home: string;
  script: string;
  log: string;
}

/** One way to keep a script running. Its members are pure, and those that give text give a script to run. */
export interface Manager {
  /** Follows "It runs as". */
  description: string;
  /** The file that makes it start at login. It is there from `start` until `stop`. */
  definition?(layout: Layout): { path: string; text: string };
  start(layout: Layout): string;
  /** Returns once it has ended. Stopping what is not there succeeds. */
  stop(layout: Layout): string;
  /** Exits as `ABSENT` when it is not running. */
  check(layout: Layout): string;
}
