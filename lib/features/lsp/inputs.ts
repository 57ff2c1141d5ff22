import * as v from "valibot";

const fromOne = v.pipe(v.number(), v.integer(), v.minValue(1));
const place = { symbol: v.optional(v.string()), line: v.optional(fromOne), character: v.optional(fromOne) };

export const readInput = v.object({
  operation: v.picklist([
    "goToDefinition",
    "findReferences",
    "hover",
    "goToImplementation",
    "typeDefinition",
    "incomingCalls",
    "outgoingCalls",
    "documentSymbol",
    "workspaceSymbol",
    "diagnostics",
    "serverStatus",
  ]),
  file_path: v.optional(v.string()),
  ...place,
  query: v.optional(v.string()),
  paths: v.optional(v.array(v.string())),
});

export const renameInput = v.object({
  file_path: v.string(),
  ...place,
  newName: v.pipe(v.string(), v.regex(/^\S+$/)),
  apply: v.optional(v.boolean()),
});

export type ReadInput = v.InferOutput<typeof readInput>;
export type RenameInput = v.InferOutput<typeof renameInput>;
