import { readLabel } from "../../lib/journal/label.ts";
import { latestSession } from "../../lib/journal/store.ts";
import { ModeSwitch } from "../../lib/permissions/modes.ts";
import { attempt } from "../../lib/protocol/errors.ts";
import { VERSION } from "../../lib/protocol/version.ts";
import type { DialogContext } from "./dialogs/dialog-context.ts";
import type { Navigator } from "./navigator.ts";
import type { HomeContent, HomeRow } from "./pages/home.ts";
import { ago, shortPath } from "./phrases.ts";

function continueRow(app: Navigator): HomeRow | undefined {
  const latest = attempt(() => latestSession(app.window.place));
  if (!latest) return undefined;
  const { title, prompt } = readLabel(latest.file);
  const detail = `${ago(latest.writtenAt)} · ${title || prompt || latest.id}`;
  return { label: "Continue Last Session", detail, open: () => app.resume(latest) };
}

/** What the home screen shows now. A row that could do nothing is left out. */
export function homeContent(app: Navigator, hasConcourse: boolean): HomeContent {
  const { window } = app;
  const { place, options } = window;
  const settings = window.settings();
  const row = (label: string, detail: string, work: (context: DialogContext) => unknown): HomeRow => ({
    label,
    detail,
    open: () => app.onPage(work),
  });
  const report = (label: string, detail: string, ...commands: string[]): HomeRow | false =>
    !options.lean
    && row(label, detail, async () => (await import("./dialogs/report.ts")).showReport(window, label, commands));

  const rows = [
    { label: "New Session", detail: "start a chat in this folder", open: () => app.openChat() },
    continueRow(app),
    row("Boot Menu", "Sovereign mode and other standing choices", async (context) => {
      await (await import("./dialogs/settings-menus.ts")).bootMenu(context);
    }),
    report("MCPs & Skills", "the servers and skills that are plugged in", "/mcp", "/skills"),
    report("Agents", "the kinds of crewmate that a chat can start", "/agents"),
    report("Health Check", "whether everything that Mercury needs is working", "/health"),
    row("Logins", "sign in to a provider, or out", async (context) => {
      await (await import("./dialogs/logins.ts")).logins(context);
    }),
    hasConcourse && row("Session Concourse", "run several sessions side by side", () => app.showConcourse()),
    row("Sessions · Projects", "resume a saved session, from any project", (context) => app.pickSession(context)),
  ];
  const model = options.model ?? (place.env.MERCURY_MODEL || settings.values.engine?.model);
  return {
    caption: [`Mercury ${VERSION}`, model, shortPath(place.cwd, place)].filter(Boolean).join(" · "),
    isSovereign: new ModeSwitch({ ...options, interactive: true }, settings).current === "sovereign",
    rows: rows.filter((row) => typeof row === "object"),
    next: hasConcourse ? "concourse" : "chat",
  };
}
