import type { Sandbox } from "../permissions/sandbox/confinement.ts";
import type { Env, Place } from "../workspace/place.ts";
import type { Child } from "../workspace/processes.ts";
import { worktreeEnv } from "../workspace/worktree-paths.ts";
import type { Buffers } from "./files/buffers.ts";
import { SeenFiles } from "./files/seen-files.ts";
import { Foreground } from "./foreground.ts";
import { mask } from "./secrets.ts";

export interface ToolEnvOptions {
  place: Place;
  /** The environment of the agent's child processes, as it is now. */
  childEnv(): Env;
  /** Values that must never reach the model or the journal, by the name that their mask shows. Features add to it. */
  secrets: Map<string, string>;
  /** A folder for throw-away files. It may not exist yet. */
  scratch: string;
  /** Where the whole of a long output is saved. It may not exist yet. */
  spillFolder: string;
  /** How long a saved output is kept; 30 days when absent or zero. */
  retentionDays?: number;
  /** Whether the rules let the agent see this file, for filtering what a search found. */
  mayRead(path: string): boolean;
  /** Whether a search may also print its lines, though nobody was asked about that file. */
  mayQuote(path: string): boolean;
  /** The most characters that one result should have, given the window of the model that reads it. */
  outputRoom?(): number;
  /** Text that Read serves by address, such as `mercury://models`. */
  references: ReadonlyMap<string, () => Promise<string>>;
  /** The unsaved text of the files that are open in an editor, when one holds the session. */
  buffers?: Buffers;
  /** Under `--sandbox`, what holds every program. A call goes by its own `confinement`. */
  sandbox?: Sandbox;
  /** The folders that /add-dir has opened to confined programs. */
  laterDirs?: string[];
  /** Whether the user has agreed to run the folder's code. */
  trustsCode?: boolean;
  /** Flow's sandbox, which is tried out at first use. Nothing, where it does not work. */
  flowSandbox?(): Promise<Sandbox | undefined>;
}

/** What the tools of one agent share. */
export interface ToolEnv extends ToolEnvOptions {
  /** Variables that hooks have set for commands. All of a session's agents share them. */
  variables: Record<string, string>;
  /** Real paths of folders that a session's agents read without asking. Features add to it. */
  readable: string[];
  /** Where the next shell command starts. */
  shellFolder: string;
  /** What the agent has read, which decides what it may replace. */
  seen: SeenFiles;
  foreground: Foreground;
  /** Has `close` end this child and all that it started. */
  adopt(child: Child): void;
  /** The process groups of those children that may still be running. */
  childGroups(): number[];
  /** The children that began at a moment or later, have exited, and left something running, as `job &` does. */
  straysSince(moment: number): Child[];
  /** Replaces every secret in a text by its mask. */
  mask(text: string): string;
  /** Ends every process that the agent's tools left running. */
  close(): Promise<void>;
}

export function openToolEnv(options: ToolEnvOptions & Partial<Pick<ToolEnv, "variables" | "readable">>): ToolEnv {
  const { variables = {}, readable = [] } = options;
  let children: Child[] = [];
  /** When each child that has exited began. */
  const exitedStarts = new WeakMap<Child, number>();
  return {
    ...options,
    variables,
    readable,
    childEnv: () => ({ ...worktreeEnv(options.childEnv(), options.place.cwd), ...variables }),
    shellFolder: options.place.cwd,
    seen: new SeenFiles(),
    foreground: new Foreground(),
    mask: (text) => mask(text, options.secrets),
    adopt(child) {
      children = [...children.filter((other) => other.alive()), child];
      const start = Date.now();
      child.exited.then(() => exitedStarts.set(child, start), () => {});
    },
    childGroups: () => children.filter((child) => child.alive()).map(({ pid }) => pid),
    straysSince: (moment) => children.filter((child) => (exitedStarts.get(child) ?? -1) >= moment && child.alive()),
    async close() {
      await Promise.all(children.splice(0).map((child) => child.end()));
    },
  };
}
