// What a look at other agents' files comes to: things to bring over, and things that cannot be.
import { messageOf } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { isKeyVariable } from "../../providers/families.ts";
import type { HookOrigin } from "../../settings/groups/events.ts";
import type { AgentName } from "../../settings/other-agents.ts";
import type { KeyPath } from "../../settings/tree.ts";
import { secretsIn } from "../../tools/secrets.ts";
import type { Place } from "../../workspace/place.ts";
import type { Entry } from "../mcp/entry.ts";
import { endpointName } from "./endpoint-name.ts";
import { objectIn } from "./fields.ts";
import { ourHooks } from "./hooks/our-entries.ts";

/** The file that something was found in. A project's things are saved as local settings, which git never sees. */
export interface Origin {
  agent: AgentName;
  file: string;
  scope: "user" | "local";
}

export interface Offer extends Origin {
  kind:
    | "allow rule"
    | "ask rule"
    | "deny rule"
    | "hook"
    | "MCP server"
    | "variable"
    | "provider"
    | "model"
    | "model limit"
    | "effort";
  /** All that a yes would let in, less any secret. */
  text: string;
  /** The settings that it comes to. A list adds to ours, and any other value gives way to ours. */
  changes: { path: KeyPath; value: unknown }[];
  server?: { name: string; entry: Entry };
}

/** Something that is there and has no effect, with the reason or the remedy. */
export interface Leftover extends Origin {
  text: string;
}

export interface Findings {
  offers: Offer[];
  leftovers: Leftover[];
}

/** For each top-level key of a file, what to do with it. A text is the reason why it is left, and null ignores it. */
export type KeyReaders = Record<string, ((value: unknown) => void) | string | null>;

const THEIR_VARIABLES =
  /^(CLAUDE_(CODE|CONFIG|BASH|AUTOCOMPACT|ENV)_|CODEX_HOME|GEMINI_CLI|OPENCODE_|DISABLE_(AUTOUPDATER|TELEMETRY|ERROR|BUG|COST|NON_))/;
const THEIR_TUNING =
  /^(ANTHROPIC_\w*MODEL|BASH_\w+_(MS|LENGTH)|MAX_\w+_TOKENS|MCP_\w*TIMEOUT|ENABLE_\w*TOOL|API_TIMEOUT)/;

/** Notes what one file holds. */
export class Finder {
  constructor(readonly place: Place, readonly origin: Origin, private readonly findings: Findings) {}

  offer(kind: Offer["kind"], text: string, path: KeyPath, value: unknown): void {
    this.findings.offers.push({ ...this.origin, kind, text, changes: [{ path, value }] });
  }

  leave(text: string): void {
    this.findings.leftovers.push({ ...this.origin, text });
  }

  /** What fails is left, under this name, and costs nothing else. */
  attempt(name: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      // Later lines of a parser's complaint quote the file, which may hold secrets.
      this.leave(`${name}: ${messageOf(error).split("\n")[0]}`);
    }
  }

  keys(object: unknown, readers: KeyReaders, prefix = ""): void {
    const others: string[] = [];
    for (const [key, value] of Object.entries(objectIn(object))) {
      const reader = Object.hasOwn(readers, key) ? readers[key] : undefined;
      const isEmpty = typeof value === "object" && Object.keys(value ?? {}).length === 0;
      if (reader === null || key === "$schema" || isEmpty) continue;
      if (reader === undefined) others.push(prefix + key);
      else if (typeof reader === "string") this.leave(`${prefix}${key}: ${reader}`);
      else this.attempt(prefix + key, () => reader(value));
    }
    if (others.length > 0) this.leave(`${others.join(", ")}: Mercury has no such setting`);
  }

  rule(behavior: "allow" | "ask" | "deny", rule: string): void {
    this.offer(`${behavior} rule`, rule, ["guardrails", behavior], [rule]);
  }

  hooks(table: unknown, agent: HookOrigin["agent"]): void {
    for (const { on, entry } of ourHooks(table, agent, (text) => this.leave(text))) {
      const when = [entry.origin?.event, entry.origin?.matcher, entry.match].filter(Boolean).join(" ");
      const text = `${when}: ${entry.run ?? entry.question ?? entry.crewmate}`;
      const changes = on.map((event) => ({ path: ["events", "hooks", event], value: [entry] }));
      this.findings.offers.push({ ...this.origin, kind: "hook", text, changes });
    }
  }

  variables(given: unknown): void {
    const variables = Object.entries(objectIn(given)).map(([name, value]) => [name, String(value)] as const);
    const isSignIn = (name: string) => isKeyVariable(name) || /OAUTH_TOKEN$|^ANTHROPIC_CUSTOM_HEADERS$/.test(name);
    const isTheirs = (name: string) => !isSignIn(name) && (THEIR_VARIABLES.test(name) || THEIR_TUNING.test(name));
    const secrets = secretsIn(Object.fromEntries(variables), []);
    const names = variables.map(([name]) => name);
    for (const [name, value] of variables.filter(([name]) => !isTheirs(name))) {
      if (isSignIn(name)) this.leave(`the variable ${name}: it is a sign-in; use mercury auth login`);
      else if (name.endsWith("_BASE_URL") && names.some(isSignIn)) {
        // Without its own key, that address would be sent the one that Mercury has for the provider.
        this.leave(`the variable ${name}: it goes with a sign-in; set both in your shell`);
      } else if (/\$\{?[A-Za-z_]/.test(value) && !secrets.has(name)) {
        this.leave(`the variable ${name}: it refers to another, which settings cannot do; set it in your shell`);
      } else {
        const shown = secrets.has(name) ? "***" : value.replace(/(?<=:\/\/)[^/@\s]+@/, "***@");
        this.offer("variable", `${name}=${shown}`, ["environment", "values", name], value);
      }
    }
    const theirs = names.filter(isTheirs);
    if (theirs.length > 0) this.leave(`the variables ${theirs.join(", ")}: only that agent reads them`);
  }

  model(id: unknown): void {
    this.offer("model", String(id), ["engine", "model"], id);
  }

  effort(level: unknown): void {
    this.offer("effort", String(level), ["engine", "effort"], level);
  }

  /** An endpoint's key stays where it is: at most, the endpoint learns which variable holds it. */
  provider(id: string, endpoint: JsonObject, key: { variable?: string; isStored?: boolean }): void {
    const name = endpointName(id);
    const headers = Object.entries(objectIn(endpoint.headers));
    const plain = headers.filter(([header, value]) =>
      !/auth|key|token|secret|cookie/i.test(header) && !/\{\w+:/.test(String(value))
    );
    const variable = key.variable?.match(/^\w+$/)?.[0];
    const keyCommand = variable && (this.place.platform === "win32" ? `$env:${variable}` : `printenv ${variable}`);
    if (/:\/\/[^/]*@|[?{]/.test(String(endpoint.baseUrl))) {
      throw new Error("its address holds a key or a reference; add it under compatProvider by hand");
    }
    const value = { ...endpoint, headers: plain.length > 0 ? Object.fromEntries(plain) : undefined, keyCommand };
    const text = `compat/${name} at ${endpoint.baseUrl}${variable ? `, with the key in ${variable}` : ""}`;
    this.offer("provider", text, ["compatProvider", name], JSON.parse(JSON.stringify(value)));
    if (key.isStored || plain.length < headers.length) {
      this.leave(`the key of the provider ${id}: it is a sign-in; use mercury auth login compat/${name}`);
    }
  }
}
