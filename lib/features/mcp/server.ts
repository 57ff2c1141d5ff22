import type { Client, Prompt } from "@modelcontextprotocol/client";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import type { Elicitor, McpState } from "../../protocol/methods/mcp.ts";
import { within } from "../../protocol/waiting.ts";
import type { SignInGuide } from "../../providers/sign-in/callback.ts";
import type { Settings } from "../../settings/settings.ts";
import { childEnv } from "../../tools/child-env.ts";
import { mask, secretsIn } from "../../tools/secrets.ts";
import type { Env, Place } from "../../workspace/place.ts";
import { ensureConfigHome } from "../../workspace/project.ts";
import { approvalBar, type Bar, policyBar } from "./admission.ts";
import type { Link } from "./connect.ts";
import type { Definition } from "./definitions.ts";
import { type Entry, expand, secretsOf, withHome } from "./entry.ts";
import { byRegisteredName } from "./names.ts";
import type { Challenge } from "./oauth.ts";
import { listTools, type Offered } from "./offered-tools.ts";

const LONGEST_REASON = 700;

interface ServerContext {
  place: Place;
  settings: Settings;
  /** How long a server has to start. */
  patienceMs: number;
  elicitor?: Elicitor;
  /** Hears that a server has failed, wants a sign-in, or is barred. */
  onTrouble?(server: Server): void;
  /** Hears of a tool that is left out, with the reason. */
  onSkipped?(server: Server, tool: string): void;
  /** Hears that a call needs more access than the user has granted. */
  onLackOfScope?(server: Server): void;
}

/** Whether the server has forgotten our session, and so did nothing. Many say so with a 400 in place of a 404. */
function isForgotten(error: unknown): boolean {
  const { status, isUnsent } = error as { status?: number; isUnsent?: boolean };
  return isUnsent || status === 404 || (status === 400 && /session|not initialized/i.test(messageOf(error)));
}

/** One MCP server, through all its connections. Whatever goes wrong with it shows in `state` and `reason`. */
export class Server {
  readonly name: string;
  state: McpState = "pending";
  reason: string | undefined;
  bar: Bar | undefined;
  /** By their names in the session. They outlast a lost connection, which the next call restores. */
  tools = new Map<string, Offered>();
  /** Each tool that cannot be used, with the reason. */
  skipped: string[] = [];
  prompts = new Map<string, Prompt>();
  instructions: string | undefined;
  hasResources = false;
  /** Resolves when the server has started or failed, and its lists are up to date. */
  settled: Promise<void> = Promise.resolve();

  #entry: Entry;
  #link: Link | undefined;
  #attempt = new AbortController();
  #challenge: Challenge | undefined;
  #isRelistDue = false;
  #calls = 0;
  #questions = 0;
  /** Aborts when the last running call ends, so that no question outlives the call that caused it. */
  #busy = new AbortController();

  constructor(readonly definition: Definition, private readonly context: ServerContext) {
    this.name = definition.name;
    this.#entry = definition.entry;
  }

  /** How long a call may go without a word from it, when the user has said. */
  get silenceMs(): number | undefined {
    return this.context.settings.values.kit?.silenceMs;
  }

  /** Whether a question of its own waits for the user. */
  get isAsking(): boolean {
    return this.#questions > 0;
  }

  /** Connects afresh. It never rejects. */
  start(): Promise<void> {
    const closing = this.close();
    const { signal } = this.#attempt = new AbortController();
    this.state = "pending";
    this.reason = this.#challenge = undefined;
    return this.settled = this.#connect(closing, signal).catch((error) => this.#fail(error, signal));
  }

  async close(): Promise<void> {
    this.#attempt.abort();
    const link = this.#link;
    this.#link = undefined;
    await link?.transport.close().catch(() => {});
  }

  /** Does something with the server, which is waited for if it is starting, and started again if it has gone. */
  async use<Result>(work: (client: Client) => Promise<Result>, mayRetry = true): Promise<Result> {
    if (this.state === "failed" || this.state === "needs-auth") this.start();
    while (this.state === "pending") await this.settled;
    const link = this.#link;
    if (!link) throw new MercuryError(`Cannot use the MCP server "${this.name}": ${this.reason}`);
    const { signal } = this.#attempt;
    if (this.#calls++ === 0) this.#busy = new AbortController();
    this.#challenge = undefined;
    try {
      return await work(link.client);
    } catch (error) {
      if (isForgotten(error) && mayRetry) {
        if (!signal.aborted) this.start();
        return await this.use(work, false);
      }
      const challenge = this.#challenge as Challenge | undefined;
      if (challenge) await this.#fail(error, signal);
      if (challenge?.lacksScope) this.context.onLackOfScope?.(this);
      throw new MercuryError(`The MCP server "${this.name}" failed: ${this.reason ?? this.#describe(error)}`);
    } finally {
      if (--this.#calls === 0) this.#busy.abort();
    }
  }

  /** Has the user sign in, and connects. */
  async authenticate(guide: SignInGuide): Promise<void> {
    await this.settled;
    const entry = this.#entry;
    try {
      if (this.bar) throw new Error(this.reason);
      if (entry.type === "stdio") throw new Error("only HTTP and SSE servers have a sign-in");
      await (await import("./sign-in.ts")).signIn(entry, this.#challenge ?? {}, this.context.place, guide);
    } catch (error) {
      throw new MercuryError(`Cannot sign in to "${this.name}": ${this.#describe(error)}`, "auth");
    }
    await this.start();
  }

  /** Hides the secrets that the server was given. */
  mask(text: string): string {
    return mask(text, secretsOf(this.#entry));
  }

  async #connect(closing: Promise<void>, attempt: AbortSignal): Promise<void> {
    const { place, settings, patienceMs } = this.context;
    const env = childEnv(place.env, settings.values, true);
    const bar = this.bar = this.#admit(env);
    if (bar) {
      this.tools = new Map();
      this.prompts = new Map();
      this.instructions = undefined;
      this.hasResources = false;
      return this.#report("disabled", bar.reason);
    }
    await closing;
    const { linkTo } = await import("./connect.ts");
    const link = await linkTo({
      name: this.name,
      entry: this.#entry,
      place,
      cwd: this.#folder(),
      env,
      signal: attempt,
      elicitor: this.#elicitor(),
      onChallenge: (challenge) => (this.#challenge = challenge),
      onListChanged: () => this.#relistSoon(link.client),
    });
    attempt.throwIfAborted();
    this.#link = link;
    const { client, transport } = link;
    // A transport that never answers would keep us waiting for ever.
    const ready = client.connect(transport, { timeout: 2 * patienceMs }).then(() => this.#list(client));
    const isReady = await within(patienceMs, ready.then(() => true), attempt);
    if (!isReady) throw new Error(`it did not answer in ${patienceMs / 1000} s`);
    client.onclose = () => this.#fail(new Error("the connection closed"), attempt);
    this.instructions = client.getInstructions();
    this.hasResources = client.getServerCapabilities()?.resources !== undefined;
    this.state = "connected";
  }

  /** A definition that somebody else wrote cannot reach the providers' keys, even by naming one. */
  #admit(withoutKeys: Env): Bar | undefined {
    const { definition, context: { place, settings } } = this;
    if (definition.entry.disabled) return { kind: "off", reason: "its definition says so" };
    const bar = approvalBar(definition, settings);
    if (bar) return bar;
    const isForeign = definition.scope === "project" || definition.scope === "extension";
    const written = expand(definition.entry, isForeign ? withoutKeys : { ...place.env, ...withoutKeys });
    this.#entry = withHome(written, place.userHome);
    return policyBar({ ...definition, entry: written }, settings);
  }

  /** `npx` and `python -m` prefer what they find in their folder, so an untrusted one is only for servers added to it. */
  #folder(): string {
    const { place, settings } = this.context;
    if (settings.trusted || ["local", "flag"].includes(this.definition.scope)) return settings.programFolder(place.cwd);
    const empty = join(ensureConfigHome(place), "mcp-start");
    mkdirSync(empty, { recursive: true });
    return empty;
  }

  #elicitor(): Elicitor | undefined {
    const { elicitor } = this.context;
    return elicitor && {
      complete: (completion) => elicitor.complete(completion),
      request: (elicitation, signal) => {
        this.#questions++;
        return elicitor.request(elicitation, this.#calls > 0 ? AbortSignal.any([signal, this.#busy.signal]) : signal)
          .finally(() => this.#questions--);
      },
    };
  }

  async #list(client: Client): Promise<void> {
    const offers = client.getServerCapabilities() ?? {};
    const fresh = { cacheMode: "refresh", timeout: this.context.patienceMs } as const;
    const [tools, prompts] = await Promise.all([
      offers.tools && listTools(client, fresh),
      // Some servers claim prompts and have no list of them; their tools are still worth having.
      offers.prompts && client.listPrompts(undefined, fresh).catch(() => undefined),
    ]);
    if (client !== this.#link?.client) return;
    this.tools = byRegisteredName(this.name, tools?.tools ?? []);
    this.skipped = tools?.skipped ?? [];
    for (const tool of this.skipped) this.context.onSkipped?.(this, tool);
    this.prompts = byRegisteredName(this.name, prompts?.prompts ?? []);
  }

  /** A burst of changes costs one listing. If it fails, the old lists stand. */
  #relistSoon(client: Client): void {
    if (this.#isRelistDue) return;
    this.#isRelistDue = true;
    this.settled = this.settled.then(() => {
      this.#isRelistDue = false;
      return this.#list(client).catch(() => {});
    });
  }

  async #fail(error: unknown, attempt: AbortSignal): Promise<void> {
    if (attempt.aborted) {
      if (attempt === this.#attempt.signal && this.state === "pending") this.state = "disabled";
      return;
    }
    const reason = this.#describe(this.#link?.transport.ending ?? error);
    const closing = this.close();
    const need = this.#challenge?.lacksScope
      ? `a new sign-in, for the scope "${this.#challenge.scope ?? ""}"`
      : "a sign-in";
    if (this.#challenge) this.#report("needs-auth", `it needs ${need}; run mercury mcp authenticate ${this.name}`);
    else this.#report("failed", reason);
    await closing;
  }

  #report(state: McpState, reason: string): void {
    this.state = state;
    this.reason = reason;
    this.context.onTrouble?.(this);
  }

  #describe(error: unknown): string {
    const masked = mask(this.mask(messageOf(error)), secretsIn(this.context.place.env, []));
    return masked.slice(0, LONGEST_REASON);
  }
}
