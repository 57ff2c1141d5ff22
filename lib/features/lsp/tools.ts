// LspRead and LspRename as the model sees them. What they do is loaded on the first call.
import type { Effect } from "../../permissions/effects.ts";
import { changesFiles, type Plan } from "../../tools/files/changes.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { defineTool, fail, ok, type Tool } from "../../tools/tool.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { type ReadInput, readInput, type RenameInput, renameInput } from "./inputs.ts";
import type { Pool } from "./pool.ts";
import { TRAITS } from "./traits.ts";

const reading = (name: string, { place }: ToolEnv): Effect => (
  { kind: "read", path: absolutePath(name, place), reach: "file" }
);

/** The files that a question names, or else the names in the starting folder. */
export function lspReadEffects({ file_path, paths = [] }: ReadInput, toolEnv: ToolEnv): Effect[] {
  const names = file_path === undefined ? paths : [file_path, ...paths];
  if (names.length === 0) return [{ kind: "read", path: toolEnv.place.cwd, reach: "names" }];
  return names.map((name) => reading(name, toolEnv));
}

/** What a rename is known to do before a server has named the other files that it reaches. */
export function leastRenameEffects({ file_path, apply }: RenameInput, toolEnv: ToolEnv): Effect[] {
  const change: Effect = { kind: "write", path: absolutePath(file_path, toolEnv.place), how: "change" };
  return apply ? [reading(file_path, toolEnv), change] : [reading(file_path, toolEnv)];
}

export function lspRead(pool: () => Promise<Pool>): Tool {
  return defineTool({
    ...TRAITS.LspRead,
    description: "Ask a language server about code: a symbol's definition, references, type or callers, an outline, "
      + "or errors. Give file_path, and a symbol's name, with its line if several share it (or line and character, from 1). workspaceSymbol takes query, and any "
      + "file of the language as file_path. diagnostics takes file_path or paths.",
    input: readInput,
    deferred: true,
    effects: lspReadEffects,
    run: async (input, context) => (await import("./read.ts")).read(input, await pool(), context),
  });
}

export function lspRename(pool: () => Promise<Pool>): Tool {
  /** The plan whose files each call was judged on. */
  const judged = new WeakMap<RenameInput, Plan>();
  const planOf = async (input: RenameInput, toolEnv: ToolEnv, signal?: AbortSignal) =>
    (await import("./rename.ts")).planRename(input, await pool(), toolEnv, signal);
  const writer = changesFiles((plan: Plan) => plan);

  return defineTool({
    ...TRAITS.LspRename,
    description:
      "Rename a symbol everywhere, through a language server. Give file_path and its name as symbol, with its line if several share it (or line and character, from 1). "
      + "It only shows the diff, until apply is true; then it changes every file or none.",
    input: renameInput,
    deferred: true,
    async effects(input, toolEnv) {
      const own = reading(input.file_path, toolEnv);
      if (!input.apply || !toolEnv.mayRead(absolutePath(input.file_path, toolEnv.place))) return [own];
      const plan = await planOf(input, toolEnv);
      judged.set(input, plan);
      return [own, ...plan.changes.map(({ path }): Effect => ({ kind: "write", path, how: "change" }))];
    },
    preview: async (input, toolEnv) =>
      judged.has(input) ? await writer.preview!(judged.get(input)!, toolEnv) : undefined,
    async run(input, context) {
      // Asked again, since files may have changed while the call waited for its turn or its approval.
      const plan = await planOf(input, context.toolEnv, context.signal);
      if (!input.apply) {
        const diff = await writer.preview!(plan, context.toolEnv);
        return ok(`Nothing is changed yet. To make these changes, call again with apply: true.\n${diff}`);
      }
      const allowed = new Set(judged.get(input)?.changes.map(({ path }) => path));
      if (plan.changes.every(({ path }) => allowed.has(path))) return await writer.run(plan, context);
      return fail("The rename now reaches more files than were approved. Nothing was changed; call it again.");
    },
  });
}
