import { VERSION } from "../../../lib/protocol/version.ts";
import { branchAt } from "../../../lib/workspace/git-branch.ts";
import { shortPath } from "../phrases.ts";
import type { ChatContext } from "./dialog-context.ts";

/** /status. It asks nothing of any provider, so it answers at once. */
export async function status({ session, place, settings, print }: ChatContext): Promise<void> {
  const { session_id, title, workspace, model, effort_sent, permission_mode, planning, mcp } = await session.facts();
  const files = settings.layers.filter(({ values }) => Object.keys(values).length > 0);
  const rows = Object.entries({
    Mercury: VERSION,
    Session: session_id,
    Title: title,
    Folder: shortPath(workspace.cwd, place) + (settings.trusted ? "" : " (not trusted)"),
    Branch: branchAt(workspace.cwd),
    Model: model.effective,
    Effort: effort_sent ?? "the model's own",
    Mode: permission_mode + (planning ? ", planning" : ""),
    MCP: mcp.map(({ name, type }) => `${name} (${type})`).join(", "),
    Settings: files.map(({ file }) => shortPath(file, place)).join(", "),
  });
  const lines = rows.flatMap(([name, value]) => value ? name.padEnd(10) + value : []);
  print([...lines, "", "/usage has the cost, and /health checks that all is well."].join("\n"));
}
