import { absolutePath } from "../../workspace/absolute-path.ts";
import { defineTool } from "../tool.ts";
import { TRAITS } from "../traits.ts";
import { GrepInputSchema } from "./grep-input.ts";

export const grep = defineTool({
  ...TRAITS.Grep,
  description: "Search file contents with a ripgrep regex. Lists matching files; output_mode content shows numbered "
    + "lines. glob (*.ts) and type (py) filter files. head_limit is 250 lines; 0 lifts it. Skips what git ignores.",
  input: GrepInputSchema,
  bounded: true,
  effects: ({ path = "." }, { place }) => [{ kind: "read", path: absolutePath(path, place), reach: "tree" }],
  run: async (input, context) => (await import("./search-content.ts")).searchContent(input, context),
});
