// The five tools, as one client gets them.
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { leaveReport } from "../../features/inbox/inbox.ts";
import { searchMemory } from "../../features/memory/search.ts";
import { MercuryError } from "../../protocol/errors.ts";
import type { Effort } from "../../protocol/modes.ts";
import { VERSION } from "../../protocol/version.ts";
import { openSettings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { type Client, readRuleFor, type Role } from "./clients.ts";
import { pageOfRows } from "./page-of-rows.ts";
import { Reach } from "./reach.ts";
import { CLIENT_MODES, type ClientMode, runTask } from "./run-task.ts";
import { digestOf } from "./secrets.ts";

/** What every client of one server shares. */
export interface Service {
  place: Place;
  options: Partial<Record<Role, string>> & {
    model?: string;
    effort?: Effort;
    maxMode?: ClientMode;
    tokenFile?: string;
  };
  /** The calls under way, which the server waits for as it ends. */
  calls: Set<Promise<unknown>>;
  signal: AbortSignal;
  warn(text: string): void;
}

interface Call extends Service {
  client: Client;
  reach: Reach;
}

function tool<Entries extends v.ObjectEntries>(
  description: string,
  entries: Entries,
  run: (input: v.InferOutput<v.StrictObjectSchema<Entries, undefined>>, call: Call) => object | Promise<object>,
) {
  return { description, inputSchema: toStandardJsonSchema(v.strictObject(entries) as v.GenericSchema), run };
}

const text = (most: number) => v.pipe(v.string(), v.regex(/\S/, "Must not be empty"), v.maxLength(most));
const between = (least: number, most: number) => v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
const name = text(200);

/** Settings are read for each call, so that a server stops serving a folder whose trust is revoked. */
export function trustedSettings({ place, warn }: Pick<Service, "place" | "warn">) {
  const settings = openSettings(place, { warn });
  if (settings.trusted) return settings;
  throw new MercuryError(`Cannot serve "${place.cwd}": the folder is not trusted; run mercury trust in it first`);
}

function modeWithin(most: ClientMode, asked: ClientMode | undefined): ClientMode {
  const allowed = CLIENT_MODES.slice(0, CLIENT_MODES.indexOf(most) + 1);
  if (!asked) return allowed.includes("default") ? "default" : most;
  if (allowed.includes(asked)) return asked;
  throw new MercuryError(`Cannot use the mode "${asked}": this server allows ${allowed.join(", ")}`);
}

const TOOLS = {
  mercury_run: tool(
    "Give Mercury a task, in a new session or one that you opened, and wait for its answer. "
      + "Calls that would need approval are denied, and listed in denials.",
    {
      prompt: text(1_000_000),
      session_id: v.optional(name),
      title: v.optional(name),
      model: v.optional(name),
      mode: v.optional(v.picklist(CLIENT_MODES)),
    },
    ({ prompt, session_id, title, model, mode }, { place, options, client, reach, signal, warn }) => {
      if (!client.run) {
        throw new MercuryError("Cannot run: you lack the grant; it takes --max-mode, or run: true in the token file");
      }
      const id = session_id === undefined ? crypto.randomUUID() : reach.own(session_id).id;
      const session = session_id === undefined
        ? { sessionId: id, model: model ?? options.model, effort: options.effort }
        : { resume: id, model };
      // The answer goes to one client, and the file holds the tokens of all.
      const deny = options.tokenFile ? [readRuleFor(options.tokenFile, place)] : [];
      const launch = { ...session, title, deny, mode: modeWithin(options.maxMode ?? "default", mode) };
      return runTask(place, launch, {
        sender: client.name,
        words: prompt,
        signal,
        warn,
        onOpen: () => reach.claim(id),
      });
    },
  ),

  mercury_send: tool(
    "Leave a report for a session. Its model reads it at its next step; an idle session is not woken. "
      + "Sending the same message_id again changes nothing.",
    { session_id: name, sender: name, message: text(100_000), message_id: v.optional(name) },
    ({ session_id, sender, message, message_id = crypto.randomUUID() }, { client, reach }) => {
      if (sender !== client.name) throw new MercuryError(`Cannot send as "${sender}": you are "${client.name}"`);
      const { id, file, live } = reach.addressable(session_id);
      const key = digestOf(`${sender} ${message_id}`).toString("hex", 0, 16);
      const isNew = leaveReport(file, key, { sender, content: message });
      return { session_id: id, message_id, status: isNew ? "queued" : "duplicate", live };
    },
  ),

  mercury_sessions: tool(
    "List the sessions that you can reach, newest first.",
    {},
    (_input, { client, reach }) => ({ client: client.name, sessions: reach.list() }),
  ),

  mercury_session_rows: tool(
    "Read a session's latest rows. For those ahead of them, pass next_before as before.",
    { session_id: name, limit: v.optional(between(1, 200), 50), before: v.optional(between(1, 2 ** 31)) },
    ({ session_id, limit, before }, { reach }) => pageOfRows(reach.readable(session_id), limit, before),
  ),

  mercury_recall: tool(
    "Search what Mercury remembers of this project.",
    { query: text(2000), limit: v.optional(between(1, 20), 12) },
    ({ query, limit }, call) => ({ matches: searchMemory({ ...call, settings: trustedSettings(call) }, query, limit) }),
  ),
};

const WRITERS = ["mercury_run", "mercury_send"];

/** A server for one client. `gone` aborts when that client hangs up. */
export function serverFor(client: Client, service: Service, gone?: AbortSignal): McpServer {
  const server = new McpServer(
    { name: "mercury", version: VERSION },
    {
      instructions: `To Mercury you are "${client.name}". Give that as sender.`,
      jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
    },
  );
  const reach = new Reach(service.place, client, service.options);
  for (const [name, { run, ...config }] of Object.entries(TOOLS)) {
    const annotations = { readOnlyHint: !WRITERS.includes(name) };
    server.registerTool(name, { ...config, annotations }, async (input, { mcpReq }): Promise<CallToolResult> => {
      trustedSettings({ ...service, warn() {} });
      const signal = AbortSignal.any([service.signal, mcpReq.signal, ...gone ? [gone] : []]);
      const call = Promise.resolve(run(input as never, { ...service, client, reach, signal }));
      service.calls.add(call);
      const result: Record<string, unknown> = { ...await call.finally(() => service.calls.delete(call)) };
      const content = [{ type: "text", text: JSON.stringify(result) } as const];
      return { content, structuredContent: result, isError: result.error !== undefined };
    });
  }
  return server;
}
