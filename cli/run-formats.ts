import type { Row } from "../lib/protocol/rows.ts";
import { print, printJson, warn } from "./output.ts";

function warnOfNotices(row: Row): void {
  if (row.type === "notice") warn(`${row.level}: ${row.text}`);
}

/** How each `--format` shows a row. */
export const FORMATS = {
  text(row: Row): void {
    warnOfNotices(row);
    if (row.type === "wait" && row.state === "retry" && row.delay_ms) {
      warn(`Trying again in ${Math.max(1, Math.round(row.delay_ms / 1000))} s: ${row.reason}`);
    }
    if (row.type !== "outcome") return;
    if (row.answer) print(row.answer.replace(/\n$/, ""));
    if (row.error) warn(row.error.message);
  },

  json(row: Row): void {
    if (row.type === "outcome") printJson(row);
  },

  rows: printJson,
};
