import process from "node:process";
import { saveVerdict } from "../../lib/features/mcp/admission.ts";
import { targetOf } from "../../lib/features/mcp/entry.ts";
import { importServers } from "../../lib/features/mcp/import-servers.ts";
import { knownDefinitions, knownServers, withServer } from "../../lib/features/mcp/known-servers.ts";
import { PROGRAM_NAMES, type ProgramName, serversOf } from "../../lib/features/mcp/other-programs.ts";
import { addServer, checkedEntry, removeServer, saveClientSecret } from "../../lib/features/mcp/saved-servers.ts";
import type { Server } from "../../lib/features/mcp/server.ts";
import { definitionLines, statusLine, statusPage } from "../../lib/features/mcp/status.ts";
import { type EntryFlags, typedEntry } from "../../lib/features/mcp/typed-entry.ts";
import { MercuryError, UsageError } from "../../lib/protocol/errors.ts";
import { parseJsonc } from "../../lib/settings/jsonc.ts";
import { openSettings, OWN_SOURCES, type OwnSource } from "../../lib/settings/settings.ts";
import { valueAt } from "../../lib/settings/tree.ts";
import { openBrowser } from "../../lib/workspace/open-browser.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { collect } from "../flag-values.ts";
import { print, warn } from "../output.ts";
import { endingSignal } from "../signals.ts";

const scopeOption = (about: string) => new Option("-s, --scope <scope>", about).choices(OWN_SOURCES);

export default function mcp(verb: Verb, { place }: Launch): void {
  verb.command("add").description("add a server; put -- before a command that has flags of its own")
    .argument("<name>").argument("<commandOrUrl>").argument("[args...]")
    .showHelpAfterError("Write mercury mcp add [options] <name> -- <command and its flags>, or <name> <address>")
    .addOption(scopeOption("where to save it").default("local" as const))
    .addOption(new Option("-t, --transport <type>", "how to reach it").choices(["stdio", "sse", "http"]))
    .option("-e, --env <KEY=VALUE>", "a variable for the command", collect)
    .option("-H, --header <header>", "a header for the address, as \"Name: value\"", collect)
    .option("--client-id <id>", "the OAuth client that you registered")
    .option("--client-metadata-url <url>", "the address of a document that describes your OAuth client")
    .option("--client-secret", "ask for that client's secret, or take it from MCP_CLIENT_SECRET")
    .option("--callback-port <port>", "the port in that client's redirect address", Number)
    .action((name, target, args, flags) => add(name, typedEntry(target, args, flags), flags, place));

  verb.command("import").description("add one server from JSON, or all that other programs have")
    .argument("[name]").argument("[json]")
    .addOption(scopeOption("where to save; local for JSON, and otherwise the like of where each was"))
    .addOption(new Option("--from <program>", "read this program's files alone").choices(PROGRAM_NAMES))
    .option("--dry-run", "show what other programs have, and save nothing")
    .action((name, json, flags) => {
      if (name === undefined) return importFromPrograms(flags, place);
      if (json === undefined || flags.from || flags.dryRun) {
        throw new UsageError(`Cannot import "${name}": give a name and its JSON, or else --from <program>`);
      }
      return add(name, parseJsonc(json, "the definition"), flags, place);
    });

  verb.command("list").description("connect to each server, and show how it stands").action(() => list(place));

  verb.command("get").description("connect to one server, and show it in full").argument("<name>")
    .action(async (name) => print(await withServer(await named(name, place), statusPage)));

  verb.command("remove").description("remove a server, and its sign-in").argument("<name>")
    .addOption(scopeOption("needed when several scopes hold the name"))
    .action(async (name, { scope }) =>
      print(`Removed "${name}" from the ${await removeServer(name, scope, place)} scope.`)
    );

  verb.command("approve").description("let a project's server start, as it is now defined").argument("<name>")
    .action((name) => decide(name, true, place));

  verb.command("reject").description("keep a project's server from starting").argument("<name>")
    .action((name) => decide(name, false, place));

  verb.command("trust-reset").description("forget which of this project's servers you approved or rejected")
    .action(() => resetTrust(place));

  verb.command("authenticate").description("sign in to a server in a browser").argument("<name>")
    .action((name) => authenticate(name, place));

  verb.command("serve").description("offer the built-in tools over stdio, under the saved rules").action(async () => {
    const { serveBuiltins } = await import("../../lib/doors/mcp-serve.ts");
    await serveBuiltins(place, { input: process.stdin, output: process.stdout, warn, signal: endingSignal() });
  });
}

type AddFlags = EntryFlags & { scope?: OwnSource; clientSecret?: boolean };

async function add(name: string, written: unknown, flags: AddFlags, place: Place): Promise<void> {
  const { scope = "local", clientId } = flags;
  const entry = checkedEntry(name, written);
  const secret = flags.clientSecret && await clientSecret(clientId, place);
  const file = await addServer(name, entry, scope, place);
  if (clientId && secret) await saveClientSecret(entry, clientId, secret, place);
  print(`Added "${name}" to the ${scope} scope, in "${file}".`);
  if (scope === "project") print(`It starts once you approve it: mercury mcp approve ${name}`);
}

async function clientSecret(clientId: string | undefined, { env }: Place): Promise<string> {
  if (!clientId) throw new UsageError("Cannot take --client-secret alone: give --client-id too");
  const { askLine } = await import("../prompt.ts");
  const secret = env.MCP_CLIENT_SECRET || await askLine("Client secret: ", { hidden: true });
  if (!secret) {
    throw new UsageError("Cannot add the server without its client secret: type it, or set MCP_CLIENT_SECRET");
  }
  return secret;
}

async function importFromPrograms(flags: { from?: ProgramName; scope?: OwnSource; dryRun?: boolean }, place: Place) {
  const programs = flags.from ? [flags.from] : PROGRAM_NAMES;
  const found = serversOf(programs, place, warn);
  if (found.length === 0) print(`Found no MCP servers to import from ${programs.join(", ")}.`);
  for await (const line of importServers(found, flags, place)) print(line);
}

async function list(place: Place): Promise<void> {
  const settings = openSettings(place, { warn });
  const servers = await knownServers(place, settings);
  const theirs = serversOf(PROGRAM_NAMES, place, warn)
    .filter(({ name, entry }) => !entry.disabled && !servers.some((server) => server.name === name));
  for (const { name, file, scope } of theirs) {
    const remedy = scope === "project" && !settings.trusted ? "mercury trust, then mercury import" : "mercury import";
    warn(`"${name}" in "${file}" is not in use; run ${remedy}`);
  }
  if (servers.length === 0) print("No MCP servers are configured. Add one with mercury mcp add.");
  for (const line of servers.map((server) => withServer(server, statusLine))) print(await line);
}

async function named(name: string, place: Place): Promise<Server> {
  const server = (await knownServers(place, openSettings(place, { warn }))).find((each) => each.name === name);
  if (!server) throw new MercuryError(`There is no MCP server "${name}"; see mercury mcp list`);
  return server;
}

async function decide(name: string, isApproved: boolean, place: Place): Promise<void> {
  const settings = openSettings(place, { warn });
  if (!settings.trusted) {
    throw new MercuryError(`Cannot decide on "${name}": this folder is not trusted; run mercury trust`);
  }
  const definition = (await knownDefinitions(place, settings))
    .findLast((each) => each.name === name && each.scope === "project");
  if (!definition) throw new MercuryError(`This project defines no MCP server "${name}"; see mercury mcp list`);
  await saveVerdict(definition, isApproved, settings);
  const heading = `${isApproved ? "Approved" : "Rejected"} "${name}": ${targetOf(definition.entry)}`;
  print([heading, ...definitionLines(definition)].join("\n  "));
}

async function resetTrust(place: Place): Promise<void> {
  const settings = openSettings(place, { warn });
  for (const key of ["projectOn", "projectOff", "trustProjectServers"]) {
    await settings.edit("local", ["kit", key], () => undefined);
    const holder = settings.layers.find(({ values }) => valueAt(values, ["kit", key]));
    if (holder) warn(`kit.${key} is still set in "${holder.file}".`);
  }
  print("Forgot which of this project's MCP servers you approved or rejected.");
}

async function authenticate(name: string, place: Place): Promise<void> {
  await withServer(await named(name, place), async (server) => {
    await server.authenticate({
      visit(url) {
        print(`Sign in at ${url}`);
        openBrowser(url, place);
      },
    });
    if (server.state !== "connected") throw new MercuryError(statusLine(server));
    print(statusLine(server));
  });
}
