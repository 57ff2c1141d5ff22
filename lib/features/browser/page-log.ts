import type { HTTPRequest } from "puppeteer-core/internal/api/HTTPRequest.js";
import type { Page } from "puppeteer-core/internal/api/Page.js";
import { cutLine } from "../../tools/text.ts";
import { consoleText } from "./console-text.ts";
import { SourcePlaces } from "./source-places.ts";

const MOST_ENTRIES = 30;
const MAX_ENTRY_CHARS = 1000;
const STACK_LINES = 4;
/** A request that has taken longer is a stream or a long poll, and the page is not waiting for it. */
const PATIENCE_MS = 3000;

type Section = "Errors" | "Failed requests" | "Console" | "Dialogs, which were accepted";

/** What pages have said and failed at since the model last looked, and what they are still loading. */
export class PageLog {
  readonly #sections = new Map<Section, { counts: Map<string, number>; dropped: number }>();
  readonly #loading = new Map<HTTPRequest, number>();
  readonly #places = new SourcePlaces();
  #lastLoadAt = 0;

  constructor(
    private readonly mask: (text: string) => string,
    private readonly whyFailed: (url: string) => string | undefined,
  ) {}

  watch(page: Page): void {
    page.on("console", (message) => {
      const [type, text, where] = [message.type(), consoleText(message), message.location()];
      if (type === "debug" || type === "verbose" || text.startsWith("Failed to load resource")) return;
      const place = placeOf(where);
      if (type === "error") this.#add("Errors", text + place);
      else this.#add("Console", `${type}: ${text}${type === "warn" ? place : ""}`);
    });
    // The driver's own event leaves out where a syntax error is.
    page.createCDPSession().then((session) => {
      session.on("Runtime.exceptionThrown", ({ exceptionDetails }) => this.#add("Errors", describe(exceptionDetails)));
      return session.send("Runtime.enable");
    }).catch(() => {});
    page.on("error", () => this.#add("Errors", "The page crashed"));
    page.on("dialog", (dialog) => {
      this.#add("Dialogs, which were accepted", `${dialog.type()}: ${dialog.message()}`);
      dialog.accept(dialog.defaultValue()).catch(() => {});
    });
    page.on("request", (request) => this.#loading.set(request, performance.now()));
    page.on("requestfinished", (request) => this.#finish(request));
    page.on("requestfailed", (request) => {
      this.#finish(request);
      const reason = this.whyFailed(request.url()) ?? request.failure()?.errorText;
      if (reason !== "net::ERR_ABORTED") this.#addFailure(request, reason);
    });
    page.on("response", (response) => {
      this.#places.note(response);
      if (response.status() >= 400) this.#addFailure(response.request(), response.status());
    });
  }

  /** For how long no request has been under way. */
  get idleMs(): number {
    const now = performance.now();
    for (const [request, at] of this.#loading) if (now - at > PATIENCE_MS) this.#loading.delete(request);
    return this.#loading.size > 0 ? 0 : now - this.#lastLoadAt;
  }

  async take(): Promise<string[]> {
    const sections = [...this.#sections].map(([title, { counts, dropped }]) => {
      const entries = [...counts].map(([text, count]) => (count > 1 ? `${text} (${count} times)` : text));
      return [`${title}:`, ...entries, ...dropped > 0 ? [`and ${dropped} more`] : []].join("\n- ");
    });
    this.#sections.clear();
    return await Promise.all(sections.map(async (section) => this.mask(await this.#places.restore(section))));
  }

  #finish(request: HTTPRequest): void {
    this.#loading.delete(request);
    this.#lastLoadAt = performance.now();
  }

  #addFailure(request: HTTPRequest, reason: unknown): void {
    // The browser asks for this by itself.
    if (request.url().endsWith("/favicon.ico")) return;
    this.#add("Failed requests", `${request.method()} ${cutLine(this.mask(request.url()), 300)}: ${reason}`);
  }

  #add(title: Section, text: string): void {
    const section = this.#sections.get(title) ?? { counts: new Map<string, number>(), dropped: 0 };
    this.#sections.set(title, section);
    const entry = cutLine(this.mask(text), MAX_ENTRY_CHARS);
    const count = section.counts.get(entry) ?? 0;
    if (count === 0 && section.counts.size === MOST_ENTRIES) section.dropped++;
    else section.counts.set(entry, count + 1);
  }
}

interface Location {
  url?: string;
  lineNumber?: number;
  columnNumber?: number;
}

const placeOf = ({ url, lineNumber = 0, columnNumber = 0 }: Location) =>
  url ? ` (${url}:${lineNumber + 1}:${columnNumber + 1})` : "";

interface Thrown extends Location {
  text: string;
  exception?: { description?: string; value?: unknown };
}

function describe({ text, exception, ...where }: Thrown): string {
  const lines = String(exception?.description ?? exception?.value ?? "").split("\n");
  const place = lines.some((line) => /^\s+at /.test(line)) ? "" : placeOf(where);
  return `${text} ${lines.slice(0, 1 + STACK_LINES).join("\n")}${place}`;
}
