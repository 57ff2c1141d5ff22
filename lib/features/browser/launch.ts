// The browser is started here and not by its driver, so that it is confined, gets no keys, and cannot outlive Mercury.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { setImmediate } from "node:timers";
import type { Browser } from "puppeteer-core/internal/api/Browser.js";
// The library's front door would also bundle its downloader and its Firefox driver, ten times this part's size.
import { _connectToCdpBrowser } from "puppeteer-core/internal/cdp/BrowserConnector.js";
import { BrowserWebSocketTransport } from "puppeteer-core/internal/common/BrowserWebSocketTransport.js";
import type { ConnectionTransport } from "puppeteer-core/internal/common/ConnectionTransport.js";
import { deferred } from "../../protocol/deferred.ts";
import { attempt, MercuryError } from "../../protocol/errors.ts";
import { within } from "../../protocol/waiting.ts";
import { tailOf } from "../../tools/text.ts";
import type { CallContext } from "../../tools/tool.ts";
import { startProcess } from "../../workspace/processes.ts";
import { findBrowser, HOW_TO_GET_ONE } from "./find-browser.ts";

export const WINDOW = { width: 1280, height: 800 };
const START_MS = 60_000;

const FLAGS = [
  "--headless",
  "--no-startup-window",
  "--no-first-run",
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--disable-extensions",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-breakpad",
  "--mute-audio",
  "--password-store=basic",
  "--use-mock-keychain",
  // Pages reach the network through our proxy alone, and the browser's own services do not reach it at all.
  "--disable-quic",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** The browser speaks on descriptors 3 and 4. A port would let any user of the machine drive it. */
const OVER_PIPES = ["/bin/sh", "-c", "exec \"$@\" 3<&0 4>&1 </dev/null >/dev/null", "sh"];

export interface Launched {
  browser: Browser;
  /** Ends its processes, and deletes its profile. */
  end(): Promise<void>;
}

export async function launch({ toolEnv, confinement, signal }: CallContext): Promise<Launched> {
  const { place, scratch } = toolEnv;
  const program = findBrowser(place);
  if (!program) throw new MercuryError(`Cannot open a page without a browser: ${HOW_TO_GET_ONE}`);
  const profile = mkdtempSync(join(scratch, "browser-"));
  const hasPipes = place.platform !== "win32";
  const argv = [
    ...hasPipes ? [...OVER_PIPES, program, "--remote-debugging-pipe"] : [program, "--remote-debugging-port=0"],
    ...FLAGS,
    // It refuses to start as root with its own sandbox on.
    ...process.getuid?.() === 0 ? ["--no-sandbox"] : [],
    `--user-data-dir=${profile}`,
  ];

  const pipe: ConnectionTransport = { send: (message) => child.write(`${message}\0`), close: () => child.endInput() };
  const address = deferred<string>();
  const [decoder, logDecoder] = [new TextDecoder(), new TextDecoder()];
  let [unfinished, log] = ["", ""];
  const child = await startProcess(confinement?.confine(argv, profile, { lasting: true }) ?? argv, {
    cwd: profile,
    env: { ...toolEnv.childEnv(), XDG_CONFIG_HOME: profile, XDG_CACHE_HOME: profile, XDG_DATA_HOME: profile },
    stdin: true,
    onStdout(chunk) {
      const messages = decoder.decode(chunk, { stream: true }).split("\0");
      messages[0] = unfinished + messages[0];
      unfinished = messages.pop()!;
      // The driver expects to act on one message before it hears the next.
      for (const message of messages) setImmediate(() => pipe.onmessage?.(message));
    },
    onStderr(chunk) {
      log = tailOf(log + logDecoder.decode(chunk, { stream: true }), 1000);
      const listening = /DevTools listening on (\S+)\s/.exec(log);
      if (listening) address.resolve(listening[1]!);
    },
  });
  const exited = child.exited.then(() => pipe.onclose?.());

  async function end(): Promise<void> {
    await child.end();
    attempt(() => rmSync(profile, { recursive: true, force: true, maxRetries: 3 }));
  }

  async function connect(): Promise<Browser> {
    const transport = hasPipes ? pipe : await BrowserWebSocketTransport.create(await address.promise);
    // A request may wait for the user's answer, so the time limits are the caller's.
    return await _connectToCdpBrowser(transport, "", { defaultViewport: WINDOW, protocolTimeout: 0 });
  }

  const browser = await within(START_MS, Promise.race([connect(), exited]), signal).catch(() => undefined);
  if (browser) return { browser, end };
  await end();
  throw new MercuryError(`Cannot start "${program}"; set CHROME_PATH to a browser that works. It said: ${log.trim()}`);
}
