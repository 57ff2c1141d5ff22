// A file of one JSON object a line, which only grows. Write it under a lock.
import { appendFileSync } from "node:fs";
import * as v from "valibot";
import { readText } from "../../workspace/read-text.ts";

/** The entries that fit the schema. A torn or foreign line is skipped. */
export function entriesIn<Entry>(text: string, schema: v.GenericSchema<unknown, Entry>): Entry[] {
  const line = v.pipe(v.string(), v.parseJson(), schema);
  return text.split("\n").flatMap((each) => {
    const parsed = v.safeParse(line, each);
    return parsed.success ? [parsed.output] : [];
  });
}

export function appendEntry(file: string, entry: object): void {
  const isTorn = !(readText(file) || "\n").endsWith("\n");
  appendFileSync(file, `${isTorn ? "\n" : ""}${JSON.stringify(entry)}\n`, { flush: true });
}
