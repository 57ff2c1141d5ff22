import type { Agent, Feature } from "../../agent/agent.ts";
import { refuseMasks } from "../../tools/secrets.ts";
import { defineTool } from "../../tools/tool.ts";
import { cellEffects, cellInput, interpreterFor } from "./cell.ts";
import type { Notebook } from "./notebook.ts";
import { TRAITS } from "./traits.ts";

/** Eval: Python and JavaScript cells whose state lasts, on the user's own interpreters. */
export function codeCells(agent: Agent): Feature | undefined {
  const { place } = agent;
  if (place.env.MERCURY_EVAL === "0" || !(interpreterFor("js", place) ?? interpreterFor("py", place))) return undefined;
  let notebook: Promise<Notebook> | undefined;
  const tools = [defineTool({
    ...TRAITS.Eval,
    description: "Run a Python or JavaScript cell. Variables last from cell to cell, top-level await works, and you "
      + "get what it prints, its last expression and its matplotlib plots. Call your tools from it: tool.Read(file_path=\"a\") in Python, "
      + "await tool.Read({file_path: \"a\"}) in JavaScript; each returns text or throws. reset starts afresh, and so "
      + "does passing timeout (in ms; 0 for no limit).",
    deferred: true,
    bounded: true,
    input: cellInput,
    effects(cell, toolEnv) {
      refuseMasks(cell.code, toolEnv.secrets);
      return cellEffects(cell, toolEnv.place);
    },
    async run(cell, context) {
      notebook ??= import("./notebook.ts").then(({ Notebook }) => new Notebook(agent));
      return await (await notebook).run(cell, context);
    },
  })];
  return { tools: () => tools, forCrewmate: codeCells };
}
