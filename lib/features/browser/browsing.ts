import type { Agent } from "../../agent/agent.ts";
import type { Effect } from "../../permissions/effects.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { within } from "../../protocol/waiting.ts";
import { refuseMasks } from "../../tools/secrets.ts";
import { type CallContext, fail, ok, type ToolResult } from "../../tools/tool.ts";
import { destinationOf, openEffect, useEffect } from "./destination.ts";
import type { BrowserInput } from "./input.ts";
import { type BrowserWindow, openWindow } from "./open-window.ts";
import { PageGuard } from "./page-guard.ts";
import { Visit } from "./visit.ts";

/** A call's limit. The time that the user takes to answer an ask does not count. */
const PATIENCE_SECONDS = 45;

/** An agent's browser, which starts with the first page. */
export class Browsing {
  #window: BrowserWindow | undefined;
  #guard: PageGuard;

  constructor(private readonly agent: Agent) {
    this.#guard = new PageGuard(agent);
  }

  async effects(input: BrowserInput): Promise<Effect[]> {
    const { toolEnv } = this.agent;
    refuseMasks(`${input.url} ${input.text} ${input.evaluate}`, toolEnv.secrets);
    if (input.text !== undefined && !input.type) throw new MercuryError("Cannot type: give type, a field's reference");
    const opened = input.url ? destinationOf(input.url, toolEnv) : undefined;
    const url = opened ?? (this.#window?.isOpen() ? new URL((await this.#window.page()).url()) : undefined);
    const isUsed = url && (input.type || input.click || input.press || input.evaluate);
    return [
      isUsed ? useEffect(url) : { kind: "use", harmless: true },
      ...opened ? [await openEffect(opened, toolEnv)] : [],
    ];
  }

  async run(input: BrowserInput, context: CallContext): Promise<ToolResult> {
    const url = input.url ? destinationOf(input.url, context.toolEnv) : undefined;
    const isOnlyClosing = input.close && Object.values(input).filter(Boolean).length === 1;
    if (isOnlyClosing || !this.#window?.isOpen()) await this.close();
    if (isOnlyClosing) return ok("The browser is closed.");
    if (!this.#window && !url) return fail("No page is open: give url.");

    const guard = this.#guard;
    const window = this.#window ??= await openWindow(guard, context);
    guard.begin(context, url);
    try {
      return await this.#inTime(new Visit(window, guard, input, context).run(url), context.signal);
    } finally {
      guard.end();
      if (input.close || context.signal.aborted) await this.close();
    }
  }

  /** What the user has allowed ends with the browser. */
  async close(): Promise<void> {
    const window = this.#window;
    [this.#window, this.#guard] = [undefined, new PageGuard(this.agent)];
    await window?.close();
  }

  async #inTime(visit: Promise<ToolResult>, signal: AbortSignal): Promise<ToolResult> {
    for (let seconds = 0; seconds < PATIENCE_SECONDS; seconds += this.#guard.judging > 0 ? 0 : 1) {
      const result = await within(1000, visit, signal);
      if (result) return result;
    }
    const heard = await this.#window?.log.take() ?? [];
    await this.close();
    const cause = "a script may be in an endless loop, or its server does not answer";
    return fail(
      [`The page was busy for ${PATIENCE_SECONDS} s, so the browser was closed: ${cause}.`, ...heard].join("\n"),
    );
  }
}
