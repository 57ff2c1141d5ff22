// What a window and the daemon say to each other. A window has one connection for these messages, and one more for
// each session that it shows, which opens with `session/join` and then speaks the runner's protocol.
import * as v from "valibot";
import { LAUNCH_OPTIONS, type LaunchOptions } from "./launch-options.ts";
import type { Mode } from "./modes.ts";

/** Set in a hosted session's environment, to its id. */
export const HOSTED_VARIABLE = "MERCURY_HOSTED_SESSION";

const text = v.string();
const nothing = v.object({});
const oneSession = v.object({ id: text });
/** The words that start a build of Mercury. */
const command = v.pipe(v.array(text), v.minLength(1));

/** Where the daemon listens, in a file that only its user can read. A window shows `key`, and is shown `proof`. */
export const AddressSchema = v.object({ socket: text, key: text, proof: text });
export type Address = v.InferOutput<typeof AddressSchema>;

export const JoinSchema = v.object({ key: text, id: text });

/** Options that this daemon does not know are passed on, since the runner may be of a later build. */
const options: v.GenericSchema<LaunchOptions> = v.looseObject(LAUNCH_OPTIONS);
const launch = v.object({ cwd: text, options });
export type SessionLaunch = v.InferOutput<typeof launch>;

const limit = v.pipe(text, v.regex(/^(\d+|unlimited)$/));
/** A terminal's soft and hard `ulimit`s, by letter. */
const limits = v.record(v.pipe(text, v.regex(/^[a-z]$/)), v.tuple([limit, limit]));

export const DAEMON_PARAMS = {
  /** Comes first. A `window` keeps sessions from being parked; a verb that only asks something is not one. */
  "daemon/hello": v.object({ key: text, window: v.boolean() }),
  "daemon/status": nothing,
  "daemon/stop": nothing,
  "daemon/restart": v.object({ command }),
  "window/close": nothing,
  "board/watch": v.object({ cwd: text }),
  "board/remove": oneSession,
  /** With `returning`, it brings back the session of that id, which had this launch when its daemon went. */
  "session/open": v.object({
    ...launch.entries,
    command,
    env: v.record(text, text),
    umask: v.optional(v.number()),
    limits: v.optional(limits),
    returning: v.optional(text),
  }),
  "session/stop": oneSession,
  /** Parks it after its handoff note, and answers without waiting for either. */
  "session/leave": oneSession,
  "session/park": oneSession,
  /** Parks it now if it is only writing its handoff note. */
  "session/release": oneSession,
  "credentials/changed": nothing,
};

export type DaemonMethod = keyof typeof DAEMON_PARAMS;
export type DaemonParams<Name extends DaemonMethod> = v.InferOutput<(typeof DAEMON_PARAMS)[Name]>;

interface Results {
  "daemon/hello": { proof: string; build: string };
  "daemon/status": DaemonStatus;
  /** The number of sessions that it waits for. */
  "daemon/restart": { busy: number };
  "session/open": SessionLaunch & { id: string };
}

export type DaemonResult<Name extends DaemonMethod> = Name extends keyof Results ? Results[Name] : unknown;

export interface DaemonStatus {
  pid: number;
  build: string;
  folder: string;
  socket: string;
  windows: number;
  /** Whether it waits to become idle, and then to hand over to another build. */
  restarting: boolean;
  sessions: (BoardRow & { pid: number })[];
}

/** One session on a project's board. Its texts come from users and models: strip them for a terminal. */
export interface BoardRow {
  id: string;
  /** Its title, or how its first prompt begins. Empty before it has either. */
  title: string;
  /** Its folder, which may be a worktree. */
  cwd: string;
  state: "working" | "needs-you" | "idle" | "parked";
  /** What it is doing, or how its last answer began. */
  activity?: string;
  /** Why it needs the user. */
  needs?: string;
  /** These two are known while it is live. */
  mode?: Mode;
  model?: string;
  /** When its state last changed, in milliseconds. */
  updatedAt: number;
}

/**
 * Why a window no longer has a session: it `left`, the session was `parked`, another window has `taken` it, its
 * runner has `failed`, or the connection or a shared runner was `lost`, in which case attaching again brings it back.
 */
export type Parting = "left" | "parked" | "taken" | "failed" | "lost";

/** What the daemon tells a window unasked. */
export interface DaemonNews {
  "board/changed": { rows: BoardRow[] };
  "session/warning": { text: string };
  "session/parted": { id: string; why: Parting; message: string };
  /** It is being stopped on purpose, so nobody should start another. */
  "daemon/stopping": Record<string, never>;
}
