import { lookup } from "node:dns/promises";
import { isIP, type Socket } from "node:net";
import type { Agent } from "../../agent/agent.ts";
import { codeOf, messageOf } from "../../protocol/errors.ts";
import { textOf } from "../../protocol/messages.ts";
import { isForbidden } from "../../tools/permit-call.ts";
import { type CallContext, fail } from "../../tools/tool.ts";
import { proxyFor } from "../../workspace/proxy.ts";
import { Gate } from "../web/gate.ts";
import { connectTo, tunnelTo } from "./connect-to.ts";
import { openEffect } from "./destination.ts";

/** A connection has a host and a port but no scheme, so every address is judged in this form. */
function endpointOf({ hostname, port, protocol }: URL): URL {
  const number = port || (/^(https|wss):/.test(protocol) ? "443" : "80");
  return new URL(`${number === "443" ? "https" : "http"}://${hostname}:${number}/`);
}

const placeOf = (url: URL) => (url.protocol === "file:" ? url.host + url.pathname : endpointOf(url).href);

const BETWEEN_CALLS = "It needs approval, and came between your calls. Load the page again to have it asked for.";

/** Judges all that a browser's pages reach for: addresses as WebFetch would be, and files as Read would be. */
export class PageGuard {
  /** The call that is running, through which the user can be asked. */
  #call: CallContext | undefined;
  /** A yes lasts for as long as the browser does. */
  readonly #allowed = new Map<string, URL>();
  /** Why a place was refused or could not be reached. A refusal stands until the next call. */
  readonly #refused = new Map<string, string>();
  readonly #unreachable = new Map<string, string>();
  /** Judgements take turns, so that one yes covers a page's many requests to a host. */
  #turns: Promise<unknown> = Promise.resolve();
  /** How many requests are being judged, or wait for the user. */
  judging = 0;

  constructor(private readonly agent: Agent) {}

  /** `opened` is what the call itself was allowed to open. */
  begin(call: CallContext, opened: URL | undefined): void {
    this.#call = call;
    this.#refused.clear();
    if (opened) this.#allowed.set(placeOf(opened), opened);
  }

  end(): void {
    this.#call = undefined;
  }

  /** The browser knows only that its proxy said no. */
  whyFailed(url: string): string | undefined {
    const place = /^(https?|wss?|file):/.test(url) ? placeOf(new URL(url)) : "";
    return this.#refused.get(place) ?? this.#unreachable.get(place);
  }

  mayRead(url: URL): Promise<boolean> {
    return this.#judge(url, () => this.#passRequest(url, "Read")).then(() => true, () => false);
  }

  readonly connect = async (host: string, port: number): Promise<Socket> => {
    const url = endpointOf(new URL(`http://${isIP(host) === 6 ? `[${host}]` : host}:${port}`));
    await this.#judge(url, () => this.#passRequest(url, "WebFetch"));
    const addresses = await addressesOf(url.hostname);
    for (const address of isIP(host) ? [] : addresses) {
      await this.#judge(url, () => this.#gate().passResolved(url, address));
    }
    this.#unreachable.delete(url.href);
    try {
      const proxy = proxyFor(url, this.agent.place.env);
      if (proxy) return await tunnelTo(`${url.hostname}:${port}`, new URL(proxy));
      if (addresses.length === 0) throw new Error(`no host is named ${host}`);
      return await connectTo(addresses, port);
    } catch (error) {
      this.#unreachable.set(
        url.href,
        codeOf(error) === "ECONNREFUSED" ? `nothing listens on port ${port}` : messageOf(error),
      );
      throw error;
    }
  };

  #judge(url: URL, judge: () => Promise<void>): Promise<void> {
    this.judging++;
    const judged = this.#turns.then(async () => {
      const refusal = this.#refused.get(placeOf(url));
      if (refusal) throw new Error(refusal);
      await judge();
    });
    this.#turns = judged.catch((error) => this.#refused.set(placeOf(url), messageOf(error))).finally(() =>
      this.judging--
    );
    return judged;
  }

  /** `like` is the tool whose rules hold too, those that name it bare included. */
  async #passRequest(url: URL, like: "Read" | "WebFetch"): Promise<void> {
    const { guard, toolEnv } = this.agent;
    const effects = [await openEffect(url, toolEnv)];
    const verdict = guard.judge(like, effects);
    if (isForbidden(verdict)) throw new Error(verdict.reason);
    if (verdict.decision === "allow" || this.#allowed.has(placeOf(url))) return;
    const step = await this.#permitStep({ url: url.href, because: "The page loads from here" }, effects);
    if ("status" in step) throw new Error(textOf(step.content));
    if (step.input.url !== url.href) throw new Error(`The user wants ${step.input.url} instead.`);
  }

  #gate(): Gate {
    const { guard, toolEnv } = this.agent;
    const call = { permitStep: this.#permitStep, signal: this.#call?.signal ?? new AbortController().signal, toolEnv };
    return new Gate(
      guard,
      call,
      [...this.#allowed.values()].filter(({ protocol }) => protocol !== "file:").map(endpointOf),
    );
  }

  readonly #permitStep: CallContext["permitStep"] = async (input, effects) => {
    if (!this.#call) {
      const { decision, reason } = this.agent.guard.judge("Browser", effects);
      return decision === "allow" ? { input } : fail(decision === "ask" ? BETWEEN_CALLS : reason);
    }
    const step = await this.#call.permitStep(input, effects);
    const url = new URL(String(input.url));
    if ("input" in step && step.input.url === input.url) this.#allowed.set(placeOf(url), url);
    return step;
  };
}

async function addressesOf(hostname: string): Promise<string[]> {
  if (/(^|\.)localhost$/.test(hostname)) return ["127.0.0.1", "::1"];
  const found = await lookup(hostname.replace(/^\[|\]$/g, ""), { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}
