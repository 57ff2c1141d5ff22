import process from "node:process";
import { type Client, CLIENT_NAME, NAME_RULE, readTokenFile } from "../../lib/doors/mcp-server/clients.ts";
import { CLIENT_MODES } from "../../lib/doors/mcp-server/run-task.ts";
import { newSecret } from "../../lib/doors/mcp-server/secrets.ts";
import type { Service } from "../../lib/doors/mcp-server/tools.ts";
import { isSessionId } from "../../lib/journal/store.ts";
import { UsageError } from "../../lib/protocol/errors.ts";
import { EFFORTS } from "../../lib/protocol/modes.ts";
import { EVERY_ADDRESS, isLoopback, urlHost } from "../../lib/workspace/loopback.ts";
import { InvalidArgumentError, type Launch, Option, type Verb } from "../command.ts";
import { print, stdout, warn, writeJson } from "../output.ts";
import { about } from "../session-flags.ts";
import { endingSignal } from "../signals.ts";

const HTTP_ONLY = ["port", "bind", "origin"] as const;

const valid = (fits: (text: string) => boolean, remedy: string) => (text: string) => {
  if (fits(text)) return text;
  throw new InvalidArgumentError(remedy);
};

const port = valid((text) => /^\d+$/.test(text) && Number(text) < 65536, "Give a number up to 65535.");
const loopback = valid(
  (text) => isLoopback(urlHost(text)) && !EVERY_ADDRESS.includes(urlHost(text)),
  "Give a loopback address. To serve another machine, put a tunnel in front, and name its address with --origin.",
);
const origin = valid(
  (text) => /^https?:\/\/[^/?#]+\/?$/.test(text) && URL.canParse(text),
  "Give a scheme and a host, such as https://mercury.example.",
);
const sessionId = valid(isSessionId, "Give a session's id; see mercury sessions list.");
const clientName = valid((text) => CLIENT_NAME.test(text), `For a name, ${NAME_RULE}.`);

function withFlags(verb: Verb) {
  return verb
    .addOption(new Option("--transport <kind>", about("how clients connect", "stdio")).choices(["stdio", "http"]))
    .option("--port <n>", about("the port for HTTP", "a free one"), port)
    .option("--bind <address>", about("the loopback address for HTTP", "127.0.0.1"), loopback)
    .option(
      "--origin <url>",
      about("an address that a tunnel serves it at; may be repeated", "none"),
      (text, earlier: string[] = []) => [...earlier, origin(text)],
    )
    .option("--token-file <file>", about("the clients, and what each may do", "one client"))
    .option("--client <name>", about("the one client's name, or its entry in the file", "the transport's"), clientName)
    .option("--lead <id>", about("the session that \"lead\" stands for", "none"), sessionId)
    .option("--coordinator <id>", about("the session that \"coordinator\" stands for", "none"), sessionId)
    .option("--model <id>", about("the model of the sessions that clients open", "as for mercury run"))
    .addOption(new Option("--effort <level>", about("their effort", "engine.effort")).choices(EFFORTS))
    .addOption(
      new Option("--max-mode <mode>", about("the most that a client may ask for; over stdio, lets it run", "default"))
        .choices(CLIENT_MODES),
    );
}

type Flags = ReturnType<ReturnType<typeof withFlags>["opts"]>;

function clientsOf({ transport = "stdio", tokenFile, client, maxMode }: Flags, { place }: Launch): Client[] {
  if (tokenFile === undefined) {
    const name = client ?? transport;
    if (transport === "http") return [{ name, token: newSecret(), run: false, send: [] }];
    return [{ name, run: maxMode !== undefined, send: "project" }];
  }
  const listed = readTokenFile(tokenFile, place, warn);
  if (transport === "http" && client === undefined) return listed;
  const chosen = listed.filter(({ name }) => name === client);
  if (chosen.length > 0) return chosen;
  throw new UsageError(
    `Cannot choose a client of "${tokenFile}": give --client ${listed.map((each) => each.name).join(" or ")}`,
  );
}

async function serve(flags: Flags, clients: Client[], service: Service): Promise<void> {
  if (flags.transport !== "http") {
    const { overStdio } = await import("../../lib/doors/mcp-server/over-stdio.ts");
    return await overStdio(clients[0]!, service, { input: process.stdin, write: writeJson });
  }
  const { overHttp } = await import("../../lib/doors/mcp-server/over-http.ts");
  await overHttp(clients, service, {
    bind: flags.bind ?? "127.0.0.1",
    port: Number(flags.port ?? 0),
    origins: flags.origin ?? [],
    onListening(url) {
      const token = flags.tokenFile === undefined ? `\nBearer token, with no grants: ${clients[0]!.token}` : "";
      print(`Serving ${url}${token}`);
    },
  });
}

export default function mcpServer(verb: Verb, launch: Launch): void {
  withFlags(verb).action(async (flags) => {
    const misplaced = flags.transport !== "http" && HTTP_ONLY.find((name) => flags[name] !== undefined);
    if (misplaced) throw new UsageError(`Cannot use --${misplaced} over stdio: add --transport http`);
    const clients = clientsOf(flags, launch);
    const { place } = launch;
    (await import("../../lib/doors/mcp-server/tools.ts")).trustedSettings({ place, warn });

    const [ended, over, calls] = [endingSignal(), new AbortController(), new Set<Promise<unknown>>()];
    const signal = AbortSignal.any([ended, over.signal, ...flags.transport === "http" ? [] : [stdout.closed]]);
    await serve(flags, clients, { place, options: flags, calls, signal, warn }).finally(() => over.abort());
    await Promise.allSettled(calls);
    if (ended.aborted) launch.exitWith(ended.reason);
  });
}
