import type { BoardRow } from "../../lib/protocol/daemon.ts";
import type { Facts } from "../../lib/protocol/facts.ts";
import { counted } from "../../lib/protocol/words.ts";
import { oneLine } from "./widgets/layout.ts";

/** What goes on, and what ends, once the user has quit. `board` has the project's other sessions. */
export function farewell(facts: Facts | undefined, board: readonly BoardRow[]): string[] {
  const running = facts?.work.filter(({ status }) => status === "running") ?? [];
  const names = (kinds: RegExp) => running.filter(({ kind }) => kinds.test(kind)).map(({ name }) => oneLine(name));
  const others = (wanted: BoardRow["state"]) =>
    board.filter(({ id, state }) => state === wanted && id !== facts?.session_id).length;
  const goesOn = [
    ...facts?.turn_id ? ["this chat's turn"] : [],
    ...names(/^agent$/).map((name) => `the crewmate "${name}"`),
    ...others("working") > 0 ? [counted(others("working"), "other session")] : [],
  ];
  const lines: [string, string[]][] = [
    ["Still working", goesOn],
    ["Waiting for you", others("needs-you") > 0 ? [counted(others("needs-you"), "other session")] : []],
    ["Ending with the session", names(/^(shell|monitor|terminal)$/)],
    ["Services, which stay up only if they are the project's", names(/^service$/)],
  ];
  return lines.flatMap(([title, items]) => items.length > 0 ? `${title}: ${items.join(", ")}` : []);
}
