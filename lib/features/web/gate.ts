import { hostOf, isPrivateHost } from "../../permissions/addresses.ts";
import type { Guard } from "../../permissions/guard.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { textOf } from "../../protocol/messages.ts";
import { isForbidden } from "../../tools/permit-call.ts";
import type { CallContext } from "../../tools/tool.ts";
import { fetchEffect } from "./addresses-in.ts";

/** The guard or the user said no. */
export class Refused extends MercuryError {}

const isPrivate = (url: URL) => isPrivateHost(hostOf(url.href) ?? "");

/** What one yes covers: a public host, or one port of a private one. */
const scopeOf = (url: URL) => (isPrivate(url) ? url.origin : url.hostname);

/** Judges where a fetch goes on to, which was not known when its call was allowed. */
export class Gate {
  readonly #allowed: Set<string>;

  constructor(
    private readonly guard: Guard,
    private readonly call: Pick<CallContext, "permitStep" | "signal" | "toolEnv">,
    allowed: URL[],
  ) {
    this.#allowed = new Set(allowed.map(scopeOf));
  }

  async passRedirect(from: URL, to: URL): Promise<void> {
    await this.#pass(to, `${from.href} redirects to ${to.href}`, this.#allowed.has(scopeOf(to)));
  }

  /** A yes to a public name is no yes to a private address behind it. */
  async passResolved(url: URL, address: string): Promise<void> {
    const resolved = new URL(url);
    resolved.hostname = address.includes(":") ? `[${address.replace(/%.*/, "")}]` : address;
    const isCovered = isPrivate(url) || !isPrivate(resolved) || this.#allowed.has(scopeOf(resolved));
    await this.#pass(resolved, `${url.hostname} resolves to ${address}`, isCovered);
  }

  async #pass(url: URL, because: string, isCovered: boolean): Promise<void> {
    const effects = [await fetchEffect(url, this.call.toolEnv)];
    if (isCovered && !isForbidden(this.guard.judge("WebFetch", effects))) return;

    const step = await this.call.permitStep({ url: url.href, because }, effects);
    this.call.signal.throwIfAborted();
    if ("status" in step) throw new Refused(`${because}. ${textOf(step.content)}`);
    if (step.input.url !== url.href) throw new Refused(`${because}. The user wants ${step.input.url} instead.`);
    this.#allowed.add(scopeOf(url));
  }
}
