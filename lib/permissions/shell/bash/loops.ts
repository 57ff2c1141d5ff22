import type { For, Select } from "unbash";
import { isExact, shown, UNKNOWN } from "../values.ts";
import { setVariable } from "./assignments.ts";
import { Expansion } from "./expansion.ts";
import type { Frame } from "./frame.ts";
import {
  afterwards,
  assign,
  blur,
  either,
  isSame,
  merge,
  orElse,
  type Outcome,
  type Scope,
  type Scopes,
} from "./scope.ts";

/** After this many turns, whatever still changes from turn to turn becomes unknown. */
const EXACT_TURNS = 3;

/** Judges a loop that may turn any number of times: its body is repeated until it leads to no state that is new. */
export function repeat(start: Scopes, frame: Frame, turn: (entered: Scopes, frame: Frame) => Scopes): Outcome {
  frame.outputs.push(UNKNOWN);
  let scopes = start;
  for (let turns = 1;; turns++) {
    const breaks: Scope[] = [];
    const all = [...scopes, ...turn(scopes, { ...frame, breaks }), ...breaks];
    // `break 2` leaves the outer loop too.
    frame.breaks?.push(...breaks);
    const next = turns < EXACT_TURNS ? merge(all) : [blur(all)];
    if (next.every((scope) => scopes.some((other) => isSame(scope, other)))) return either(next);
    scopes = next;
  }
}

/** Judges a loop over words: one turn for each literal word, and any number for a wildcard. */
export function judgeForLoop(node: For | Select, expansion: Expansion): Outcome {
  const { frame, part } = expansion;
  const { walker } = frame;
  const name = node.name.value;
  const values = node.wordlist?.flatMap((word) => expansion.fields(word)) ?? [];
  const forget = (scopes: Scopes) => merge(scopes.map((scope) => assign(scope, name, [UNKNOWN])));
  const turn = (value: string, entered: Scopes, inner: Frame) =>
    forget(entered.flatMap((scope) => {
      const binding = new Expansion(scope, inner, part);
      if (!setVariable(binding, name, [value])) {
        const [text, facts] = [`${name}=${shown(value)}`, { opaque: true }];
        walker.findings.add({ kind: "command", text, spellings: [], readOnly: false, facts, part });
      }
      return afterwards(walker.node(node.body, [binding.scope], inner));
    }));

  let scopes: Scopes = [expansion.scope];
  const breaks: Scope[] = [];
  const inner = { ...frame, breaks };
  for (const value of values.length > 0 ? values : [UNKNOWN]) {
    const ended = node.type === "For" && isExact(value)
      ? turn(value, scopes, inner)
      : repeat(scopes, inner, (entered, innermost) => turn(value, entered, innermost)).passed;
    breaks.splice(0, Infinity, ...forget(breaks));
    scopes = orElse(forget([...ended, ...breaks]), scopes);
  }
  frame.breaks?.push(...breaks);
  return either(scopes);
}
