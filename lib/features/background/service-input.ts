import * as v from "valibot";
import { attempt } from "../../protocol/errors.ts";
import { urlHost } from "../../workspace/loopback.ts";

const whole = (least: number, most: number) => v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));

const isRegex = (source: string) => attempt(() => new RegExp(source)) !== undefined;

const regex = v.pipe(v.string(), v.check(isRegex, "Give a JavaScript regular expression"));

/** A check is judged by its address, so a host must mean the same there as it does to a socket. Empty is left out. */
const isHost = (name: string) => name === "" || urlHost(name) !== "";

const host = v.pipe(v.string(), v.check(isHost, "Give a bare name or address, such as localhost or ::1"));

const check = v.variant("kind", [
  v.object({ kind: v.literal("log"), regex }),
  v.object({ kind: v.literal("tcp"), port: whole(1, 65535), host: v.optional(host) }),
  v.object({
    kind: v.literal("http"),
    url: v.pipe(v.string(), v.url(), v.regex(/^https?:/i)),
    status: v.optional(whole(100, 599)),
    bodyRegex: v.optional(regex),
  }),
  v.object({ kind: v.literal("file"), path: v.string(), contentRegex: v.optional(regex) }),
  v.object({ kind: v.literal("stable"), ms: whole(0, 600_000) }),
]);

export const serviceInput = v.object({
  op: v.picklist(["start", "list", "describe", "wait", "logs", "input", "stop", "restart"]),
  name: v.optional(v.pipe(v.string(), v.regex(/^\w[\w.-]{0,63}$/, "Use up to 64 letters, digits, _, . and -"))),
  command: v.optional(v.string()),
  args: v.optional(v.array(v.string())),
  cwd: v.optional(v.string()),
  env: v.optional(v.record(v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/)), v.string())),
  lifecycle: v.optional(v.picklist(["session", "project"])),
  restart: v.optional(v.picklist(["never", "on-failure"])),
  readinessMode: v.optional(v.picklist(["all", "any"])),
  readiness: v.optional(v.array(check)),
  timeout: v.optional(whole(0, 600_000), 30_000),
  cursor: v.optional(whole(0, Number.MAX_SAFE_INTEGER)),
  limitLines: v.optional(whole(1, 10_000), 100),
  filterRegex: v.optional(regex),
  text: v.optional(v.string()),
});

export type ServiceInput = v.InferOutput<typeof serviceInput>;

/** One sign that a service is ready. */
export type Check = v.InferOutput<typeof check>;

/** All that starting a service again takes. */
export type Definition = Required<
  Pick<
    ServiceInput,
    "name" | "command" | "args" | "cwd" | "env" | "lifecycle" | "restart" | "readinessMode" | "readiness"
  >
>;
