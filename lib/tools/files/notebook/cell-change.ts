import * as v from "valibot";

export const cellChange = v.object({
  file_path: v.string(),
  edit_mode: v.optional(v.picklist(["replace", "insert", "delete"]), "replace"),
  cell_id: v.optional(v.union([v.string(), v.number()])),
  cell_type: v.optional(v.picklist(["code", "markdown", "raw"])),
  new_source: v.optional(v.string()),
});

export type CellChange = v.InferOutput<typeof cellChange>;
