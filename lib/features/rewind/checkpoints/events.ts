// The two things that can happen to a path. A call's doings and a rewind's steps are both lists of them.
import * as v from "valibot";

const state = v.variant("kind", [
  v.object({ kind: v.literal("absent") }),
  v.object({ kind: v.literal("file"), content: v.string(), mode: v.number(), stamp: v.optional(v.string()) }),
  v.object({ kind: v.literal("link"), target: v.string() }),
  v.object({ kind: v.literal("folder"), mode: v.number() }),
]);
const flag = v.optional(v.boolean());

const change = v.object({
  /** Absolute, with no link among its folders. */
  path: v.string(),
  before: state,
  after: state,
  /**
   * Where the new content came from, when that is known: the `agent` made it, or it is older than the call and so came
   * from `outside`. With `anyone`, it came while no call was being watched.
   */
  origin: v.optional(v.picklist(["agent", "outside", "anyone"])),
  /** Whether the path became another name for some other file, which must not be written through. */
  isHardLinked: flag,
  /** Whether a folder came or went with all that it holds, which is not listed. */
  isWhole: flag,
  /** Whether a folder lost or changed contents of which there is no copy. */
  isLost: flag,
  /** Where a rewind put what it removed, where an undo fetched it from, or where a deleted repository is kept. */
  aside: v.optional(v.string()),
});

const move = v.object({
  from: v.string(),
  to: v.string(),
  /** What was moved. A file is known by this, and a folder by its `identity` at `to`. */
  state,
  identity: v.optional(v.string()),
  /** For each half of a move that needs a stop on the way, as a swap does: the two ends of the whole. */
  ends: v.optional(v.array(v.string())),
});

export const EventSchema = v.union([change, move]);

export type Change = v.InferOutput<typeof change>;
export type Move = v.InferOutput<typeof move>;
export type FileEvent = Change | Move;

export const isMove = (event: FileEvent): event is Move => "from" in event;

export function inverseOf(event: FileEvent): FileEvent {
  if (isMove(event)) return { ...event, from: event.to, to: event.from };
  return { ...event, before: event.after, after: event.before };
}

/** The paths that the user knows an event by. */
export const pathsOf = (event: FileEvent): string[] =>
  isMove(event) ? event.ends ?? [event.from, event.to] : [event.path];

/** Whether an event concerns content, and not an empty folder or a folder's mode. */
export const isOfFile = (event: FileEvent): boolean =>
  isMove(event) || !!event.isWhole || !!event.isLost
  || [event.before, event.after].some(({ kind }) => kind === "file" || kind === "link");

export const filesIn = (events: FileEvent[]): string[] => [...new Set(events.filter(isOfFile).flatMap(pathsOf))].sort();
