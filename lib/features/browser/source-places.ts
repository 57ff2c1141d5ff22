// A dev server rewrites each script, so the lines in an error are not those of the file that must be mended.
import { Buffer } from "node:buffer";
import * as modules from "node:module";
import type { HTTPResponse } from "puppeteer-core/internal/api/HTTPResponse.js";
import { attempt } from "../../protocol/errors.ts";
import { within } from "../../protocol/waiting.ts";

const PLACE = /\b(https?:\/\/[^\s()]+?):(\d+):(\d+)(?=[\s)]|$)/g;
const INLINE_MAP = /\/\/# sourceMappingURL=data:[^,\n]*base64,(\S+)\s*$/;
const PATIENCE_MS = 1000;

/** The scripts that pages have loaded, for the source maps that they carry. Nothing is fetched for this. */
export class SourcePlaces {
  readonly #scripts = new Map<string, HTTPResponse>();

  note(response: HTTPResponse): void {
    if (response.request().resourceType() === "script") this.#scripts.set(response.url(), response);
  }

  /** The text, with each `address:line:column` as it is in the source. */
  async restore(text: string): Promise<string> {
    const urls = new Set([...text.matchAll(PLACE)].map(([, url]) => url!));
    const maps = new Map(await Promise.all([...urls].map(async (url) => [url, await this.#mapOf(url)] as const)));
    return text.replace(PLACE, (place, url, line, column) =>
      attempt(() => {
        const entry = maps.get(url)?.findEntry(line - 1, column - 1);
        if (!entry || !("originalLine" in entry) || entry.generatedLine !== line - 1) return undefined;
        return `${new URL(entry.originalSource, url).href}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
      }) ?? place);
  }

  async #mapOf(url: string): Promise<modules.SourceMap | undefined> {
    const script = await within(PATIENCE_MS, Promise.resolve(this.#scripts.get(url)?.text().catch(() => "")));
    const [, data] = INLINE_MAP.exec(script ?? "") ?? [];
    return data ? attempt(() => new modules.SourceMap(JSON.parse(Buffer.from(data, "base64").toString()))) : undefined;
  }
}
