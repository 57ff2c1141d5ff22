import type { Agent, Feature } from "../../agent/agent.ts";
import { isReadOnly } from "../../permissions/effects.ts";
import { covers, inMainCheckout, isPullRequest } from "../../settings/folders.ts";
import { coveringGrant } from "../../settings/trust.ts";
import type { EditChecker } from "./edit-checker.ts";
import type { Pool } from "./pool.ts";
import { lspRead, lspRename } from "./tools.ts";

const COMMAND = { name: "lsp", summary: "show the language servers and their state" };

/** Nothing is sought, loaded or started until a file is edited or a tool is called. */
export function languageServers(agent: Agent): Feature {
  const reason = whyOff(agent);
  if (reason) {
    return { commands: () => [{ ...COMMAND, run: () => ({ output: `Language servers are off: ${reason}.` }) }] };
  }
  return withOwnServers(agent);
}

/** Why no server may start here, if that is so. */
export function whyOff({ place, settings }: Pick<Agent, "place" | "settings">): string | undefined {
  if (place.env.MERCURY_LSP === "0") return "MERCURY_LSP is 0";
  if (!settings.trusted) return "they run a project's code, and this folder is not trusted; run mercury trust";
  if (!settings.trustsCode) return "they run a project's code, and this is a pull request's";
}

function withOwnServers(agent: Agent): Feature {
  let opened: Promise<Pool> | undefined;
  const pool = () => opened ??= import("./pool.ts").then(({ Pool }) => Pool.open(agent));
  const feature = served(agent, pool);
  return {
    ...feature,
    commands: () => [{ ...COMMAND, run: async () => ({ output: (await pool()).describe() }) }],
    async close() {
      feature.close!();
      await (await opened)?.close();
    },
  };
}

function served(agent: Agent, pool: () => Promise<Pool>): Feature {
  const { toolEnv, place, settings, transcript } = agent;
  const tools = [lspRead(pool), lspRename(pool)];
  let checker: EditChecker | undefined;
  let isClosed = false;

  function warn(text: string): void {
    if (!isClosed) transcript.warnOnce("lsp_failed", toolEnv.mask(text));
  }

  return {
    tools: () => tools,
    async aroundCall({ effects }, run, signal) {
      // A shell command's effects have a `part`, and are only what its words give away.
      const paths = effects.flatMap((effect) => (effect.kind === "write" && !effect.part ? effect.path : []));
      if (paths.length === 0) {
        return await run().finally(() => checker && !isReadOnly(effects) && checker.errors.changes++);
      }
      const [{ EditChecker }, servers] = await Promise.all([import("./edit-checker.ts"), pool()]);
      return await (checker ??= new EditChecker(servers, toolEnv, warn)).check(paths, run, signal);
    },
    async beforeStep() {
      await checker?.refresh();
      const news = checker?.errors.takeNews();
      if (news) transcript.tellModel(`After an earlier edit of yours. ${news}`);
    },
    unfinished: () => checker?.errors.takeStanding().map((line) => `Caused by your edits: ${line}`) ?? [],
    afterTurn: () => checker?.errors.endTurn(),
    forCrewmate(crewmate) {
      const { cwd } = crewmate.place;
      if (cwd === place.cwd) return served(crewmate, pool);
      const isTrusted = covers(inMainCheckout(place.cwd), inMainCheckout(cwd), place.platform)
        || coveringGrant(place, cwd, settings.warn);
      return isTrusted && !isPullRequest(cwd) ? withOwnServers(crewmate) : undefined;
    },
    close: () => void (isClosed = true),
  };
}
