import type { Page } from "puppeteer-core/internal/api/Page.js";
import type { CallContext } from "../../tools/tool.ts";
import { launch } from "./launch.ts";
import type { PageGuard } from "./page-guard.ts";
import { PageLog } from "./page-log.ts";
import { PageTree } from "./page-tree.ts";
import { openSocksProxy } from "./socks-proxy.ts";

/** A running browser, whose every request is put to a guard. */
export interface BrowserWindow {
  /** The newest tab that is open, as a person would be looking at. */
  page(): Promise<Page>;
  readonly log: PageLog;
  readonly tree: PageTree;
  isOpen(): boolean;
  close(): Promise<void>;
}

export async function openWindow(guard: PageGuard, context: CallContext): Promise<BrowserWindow> {
  const { browser, end } = await launch(context);
  const proxy = await openSocksProxy(guard.connect);
  const close = () => end().finally(proxy.close);
  try {
    // Files do not pass through a proxy. Asked of the browser itself, this holds for every tab, frame and worker.
    const session = await browser.target().createCDPSession();
    session.on("Fetch.requestPaused", async ({ requestId, request }) => {
      const answered = await guard.mayRead(new URL(request.url))
        ? session.send("Fetch.continueRequest", { requestId })
        : session.send("Fetch.failRequest", { requestId, errorReason: "AccessDenied" });
      await answered.catch(() => {});
    });
    await session.send("Fetch.enable", { patterns: [{ urlPattern: "file:*" }] });
    const profile = await browser.createBrowserContext({
      proxyServer: proxy.url,
      proxyBypassList: ["<-loopback>"],
      downloadBehavior: { policy: "deny" },
    });

    const log = new PageLog(context.toolEnv.mask, (url) => guard.whyFailed(url));
    const pages: Page[] = [];
    const adopt = (page: Page | null) => {
      if (!page || pages.includes(page)) return;
      pages.push(page.on("popup", adopt));
      log.watch(page);
    };
    const page = async () => {
      if (pages.every((each) => each.isClosed())) adopt(await profile.newPage());
      return pages.findLast((each) => !each.isClosed())!;
    };
    return { page, log, tree: new PageTree(context.toolEnv.mask), isOpen: () => browser.connected, close };
  } catch (error) {
    await close();
    throw error;
  }
}
