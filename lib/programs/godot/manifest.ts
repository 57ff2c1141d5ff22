// `.mercury/engine-suites.json`, and the request files that stand in for part of a tour.
import { join } from "node:path";
import * as v from "valibot";
import { messageOf, UsageError } from "../../protocol/errors.ts";
import { LONGEST_TIMER_MS } from "../../protocol/waiting.ts";
import { lineOf, parseJsonc } from "../../settings/jsonc.ts";
import { readText } from "../../workspace/read-text.ts";
import { markerTest } from "./judge.ts";
import type { Project } from "./project.ts";

export const MANIFEST = ".mercury/engine-suites.json";

const text = v.pipe(v.string(), v.nonEmpty());
const count = (least: number, most = 100_000) => v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
const timeoutMs = v.optional(count(1, LONGEST_TIMER_MS), 240_000);
const entry = { script: v.optional(text), scene: v.optional(text) };

const marker = v.pipe(
  text,
  v.rawCheck(({ dataset, addIssue }) => {
    try {
      if (dataset.typed) markerTest(dataset.value);
    } catch (error) {
      addIssue({ message: messageOf(error) });
    }
  }),
);

const Suite = v.object({
  name: text,
  marker,
  ...entry,
  userArgs: v.optional(v.array(v.string()), []),
  quitAfter: v.optional(count(0, LONGEST_TIMER_MS), 15_000),
  timeoutMs,
  nativeOnly: v.optional(v.boolean(), false),
});

/** A step may have keys of the project's own, for its hooks to read. */
const Step = v.looseObject({ name: text, camera: v.optional(v.unknown()), frames: v.optional(count(1), 1) });

const Request = v.object({
  steps: v.optional(v.pipe(v.array(Step), v.nonEmpty())),
  settleFrames: v.optional(count(1)),
  sampleFrames: v.optional(count(1)),
});

const Tour = v.pipe(
  v.object({ ...entry, ...Request.entries, timeoutMs }),
  v.check(({ script, scene }) => !script !== !scene, "give either a script or a scene"),
);

const Manifest = v.object({
  version: v.literal(1),
  executable: v.optional(text),
  suites: v.pipe(
    v.optional(v.array(Suite), []),
    v.check((suites) => new Set(suites.map(({ name }) => name)).size === suites.length, "two suites share a name"),
  ),
  tours: v.optional(v.record(v.string(), Tour), {}),
});

export type Suite = v.InferOutput<typeof Suite>;
export type Step = v.InferOutput<typeof Step>;
export type Manifest = v.InferOutput<typeof Manifest>;

/** The working copy's manifest, whatever tree a job runs. A project without one has no suites or tours. */
export function readManifest({ root }: Project): Manifest {
  const file = join(root, MANIFEST);
  return parse(Manifest, readText(file) ?? `{"version": 1}`, file);
}

export function readRequest(file: string): v.InferOutput<typeof Request> {
  const content = readText(file);
  if (content === undefined) throw new UsageError(`Cannot read the request "${file}": there is no such file`);
  return parse(Request, content, file);
}

function parse<Schema extends v.GenericSchema>(schema: Schema, content: string, file: string): v.InferOutput<Schema> {
  const result = v.safeParse(schema, parseJsonc(content, file));
  if (result.success) return result.output;
  const [{ path = [], message, input }] = result.issues;
  const keys = path.map(({ key }) => key as string | number);
  const isMissing = input === undefined;
  const line = lineOf(content, isMissing ? keys.slice(0, -1) : keys);
  throw new UsageError(
    `Cannot read "${file}", line ${line}: ${keys.join(".")}: ${isMissing ? "it is required" : message}`,
  );
}

/** The refusal of a name that the manifest does not have. */
export function notListed(kind: "suite" | "tour", name: string, known: string[]): UsageError {
  const remedy = known.length > 0 ? `choose from ${known.join(", ")}, or add it to` : "add it to";
  return new UsageError(`Cannot find the ${kind} "${name}": ${remedy} ${MANIFEST}`);
}
