import type { AndOr, Case, If, ParsedScript, Pipeline, Statement, SyntaxNode } from "unbash";
import { forEachChild, parse } from "unbash";
import { attempt } from "../../../protocol/errors.ts";
import { type Input, NO_INPUT } from "../call.ts";
import { Findings, quoted } from "../findings.ts";
import { MAX_HEREDOCS, opensTooManyHeredocs } from "../nesting.ts";
import { isExact, isUnknown, OWN_PROCESS, shown, UNKNOWN } from "../values.ts";
import { exitsOnError } from "./builtins.ts";
import { Expansion } from "./expansion.ts";
import { type Body, type Frame, subshellOf, type Walker } from "./frame.ts";
import { Functions } from "./functions.ts";
import { judgeForLoop, repeat } from "./loops.ts";
import { judgeRedirections } from "./redirections.ts";
import type { Outcome, Scope, Scopes } from "./scope.ts";
import { afterwards, combine, either, isSame, merge, orElse, startingScope } from "./scope.ts";
import { judgeSimpleCommand } from "./simple-command.ts";

const BASE_STEPS = 20_000;
/** The work allowed for each command of a line that has used up its own. */
const SURVEY_STEPS = 200;
const MAX_NESTING = 100;
/** How many scripts a line may lead to, through tasks that run one another. */
const MAX_ASIDES = 400;

/** Follows a bash line through every path that it may take, and reports what each command on the way does. */
export class Walk implements Walker {
  functions = new Functions();
  /** Whether the line has used a variable that is not set. */
  metUnset = false;
  #steps: number;
  #nesting = 0;
  /** The scripts that have been read for this line, and the walks that read them share. */
  #asides = new Map<string, Findings>();
  #isAside = false;

  constructor(readonly findings: Findings, readonly line: string, private readonly unsetValue = UNKNOWN) {
    this.#steps = BASE_STEPS + (line.length >> 2);
  }

  judgeLine(): void {
    const scope = startingScope(this.findings.place);
    const frame: Frame = { walker: this, source: this.line, input: NO_INPUT, outputs: [], traps: [] };
    try {
      this.text(this.line, scope, frame, this.line);
      this.functions.judgeUncalled();
    } catch {
      this.findings.hazard("outside", "The command is too intricate to follow");
      this.#survey(scope, frame);
    }
  }

  unset(): string {
    this.metUnset = true;
    return this.unsetValue;
  }

  spend(steps: number): void {
    this.#steps -= steps;
    if (this.#steps < 0 || this.#nesting > MAX_NESTING) throw new RangeError("Too intricate");
  }

  text(script: string, scope: Scope, frame: Frame, part: string): Outcome {
    this.spend(script === this.line ? 1 : 1 + (script.length >> 4));
    // Unknown text may close a quote and go on to anything; what is known of it is still judged.
    if (isUnknown(script)) this.findings.unknown(`What ${quoted(part)} runs`, shown(part));
    if (script === UNKNOWN) return either([{ ...scope, sourced: true }]);
    if (opensTooManyHeredocs(script)) {
      const reason = `A line opens more than ${MAX_HEREDOCS} here-documents, which is always refused. Split it up.`;
      this.findings.add({ kind: "forbidden", reason });
      return either([scope]);
    }
    const source = script.replaceAll(UNKNOWN, "${_}");
    return this.#script(parse(source), scope, { ...frame, source });
  }

  aside(script: string, scope: Scope, frame: Frame): Findings {
    const key = JSON.stringify([script, scope.folder, [...scope.variables]]);
    const known = this.#asides.get(key);
    const findings = known ?? new Findings(this.findings.place);
    if (known || this.#asides.size >= MAX_ASIDES) return findings;
    const walk = new Walk(findings, script);
    walk.#asides = this.#asides.set(key, findings);
    walk.#isAside = true;
    // What was found before a script grew too intricate still counts.
    attempt(() => walk.text(script, scope, { ...frame, walker: walk }, script));
    return findings;
  }

  substitution(script: ParsedScript | undefined, scope: Scope, frame: Frame): string {
    if (!script) {
      this.findings.hazard("outside", "A substitution does not parse");
      return UNKNOWN;
    }
    this.spend((script.end - script.pos) >> 4);
    const outputs: string[] = [];
    this.#script(script, scope, { ...subshellOf(frame), source: script.source ?? frame.source, outputs, tested: true });
    return outputs.length === 1 ? outputs[0]! : UNKNOWN;
  }

  trap(script: string, scope: Scope, frame: Frame, part: string): void {
    frame.traps.push({ script, part, seen: [] });
    this.#fireTraps([scope], frame);
  }

  #script(script: ParsedScript, scope: Scope, frame: Frame): Outcome {
    const outcome = this.#list(script.commands, [scope], frame);
    const [error] = script.errors ?? [];
    if (error) this.findings.hazard("outside", `The command does not parse (${quoted(error.message)})`);
    return outcome;
  }

  #list(statements: readonly Statement[], start: Scopes, frame: Frame): Outcome {
    let outcome = either(start);
    let scopes = start;
    let isReached = true;
    for (const { command, background } of statements) {
      if (background) this.node(command, scopes, { ...subshellOf(frame), forked: true });
      outcome = background ? either(scopes) : this.node(command, scopes, frame);
      if (command.type === "Command" && !frame.tested && outcome.failed.some(exitsOnError)) {
        outcome = { passed: outcome.passed, failed: outcome.failed.filter((scope) => !exitsOnError(scope)) };
      }
      // What follows an `exit` is judged all the same, in the last state that was reached.
      const next = afterwards(outcome);
      if (next.length > 0) scopes = next;
      else isReached = false;
      this.#fireTraps(scopes, frame);
    }
    return isReached ? outcome : either([]);
  }

  #fireTraps(scopes: Scopes, frame: Frame): void {
    for (const trap of frame.traps) {
      this.spend(1 + (trap.seen.length >> 3));
      for (const scope of scopes.filter((scope) => !trap.seen.some((seen) => isSame(seen, scope)))) {
        trap.seen.push(scope);
        this.text(trap.script, scope, { ...subshellOf(frame), outputs: [] }, trap.part);
      }
    }
  }

  node(node: Body, scopes: Scopes, frame: Frame): Outcome {
    this.#nesting++;
    this.spend(scopes.length);
    const outcome = this.#dispatch(node, scopes, frame);
    this.#nesting--;
    return outcome;
  }

  #dispatch(node: Body, scopes: Scopes, frame: Frame): Outcome {
    const each = (judge: (expansion: Expansion) => Outcome | void) =>
      combine(scopes.map((scope) => {
        const expansion = new Expansion(scope, frame, frame.source.slice(node.pos, node.end));
        return judge(expansion) ?? either([expansion.scope]);
      }));

    switch (node.type) {
      case "Command":
        return combine(scopes.map((scope) => judgeSimpleCommand(node, scope, frame)));
      case "CompoundList":
        return this.#list(node.commands, scopes, frame);
      case "BraceGroup":
        return this.node(node.body, scopes, frame);
      case "Subshell":
      case "Coproc":
        this.node(node.body, scopes, subshellOf(frame));
        return either(scopes);
      case "AndOr":
        return this.#andOr(node, scopes, frame);
      case "Pipeline":
        return this.#pipeline(node, scopes, frame);
      case "If":
        return this.#conditional(node, scopes, frame);
      case "Case":
        return each((expansion) => this.#cases(node, expansion));
      case "For":
      case "Select":
        return each((expansion) => judgeForLoop(node, expansion));
      case "While":
        return repeat(scopes, frame, (entered, inner) => {
          const tested = afterwards(this.node(node.clause, entered, { ...inner, tested: true }));
          return [...tested, ...afterwards(this.node(node.body, orElse(tested, entered), inner))];
        });
      case "ArithmeticFor": {
        const started = each((expansion) =>
          [node.initialize, node.test, node.update].forEach((e) => expansion.scan(e))
        );
        return repeat(started.passed, frame, (entered, inner) => afterwards(this.node(node.body, entered, inner)));
      }
      case "TestCommand":
      case "ArithmeticCommand":
        return each((expansion) => expansion.scan(node.expression));
      case "Redirected":
        return each((expansion) => {
          const { input, diverted, opensDevice } = judgeRedirections(node.redirects, expansion);
          const { part, scope } = expansion;
          if (diverted) frame.outputs.push(UNKNOWN);
          if (opensDevice) this.findings.add({ kind: "command", text: part, spellings: [], readOnly: false, part });
          return this.node(node.command, [scope], { ...frame, input });
        });
      case "Function":
        this.functions.define(node, scopes, frame);
        return either(scopes);
    }
  }

  #andOr({ commands, operators }: AndOr, scopes: Scopes, frame: Frame): Outcome {
    const tested = { ...frame, tested: true };
    let { passed, failed } = this.node(commands[0]!, scopes, tested);
    for (const [index, command] of commands.slice(1).entries()) {
      const isAnd = operators[index] === "&&";
      const next = this.#branch(command, isAnd ? passed : failed, scopes, tested);
      passed = isAnd ? next.passed : merge([...passed, ...next.passed]);
      failed = isAnd ? merge([...failed, ...next.failed]) : next.failed;
    }
    return { passed, failed };
  }

  /** A branch that no state reaches is judged all the same, but leads nowhere. */
  #branch(node: Body, reached: Scopes, otherwise: Scopes, frame: Frame): Outcome {
    const outcome = this.node(node, orElse(reached, otherwise), frame);
    return reached.length > 0 ? outcome : either([]);
  }

  #pipeline({ commands, prefixes }: Pipeline, scopes: Scopes, frame: Frame): Outcome {
    if (commands.length === 1) {
      const { passed, failed } = this.node(commands[0]!, scopes, { ...frame, tested: true });
      const isNegated = prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
      return isNegated ? { passed: failed, failed: passed } : { passed, failed };
    }
    for (const scope of scopes) {
      let input: Input = frame.input;
      for (const command of commands) {
        const outputs: string[] = [];
        this.node(command, [scope], { ...subshellOf(frame), input, outputs, forked: true });
        // However a filter reshapes Mercury's process id, a later `kill` may still receive it.
        const vague = input.text.includes(OWN_PROCESS) ? UNKNOWN + OWN_PROCESS : UNKNOWN;
        input = { from: "pipe", text: outputs.length === 1 && outputs[0] !== UNKNOWN ? outputs[0]! : vague };
      }
      frame.outputs.push(input.text);
    }
    return either(scopes);
  }

  #conditional(node: If, scopes: Scopes, frame: Frame): Outcome {
    const outcomes: Outcome[] = [];
    let remaining = scopes;
    for (const { clause, then } of [node, ...node.elif]) {
      const { passed, failed } = this.#branch(clause, remaining, scopes, { ...frame, tested: true });
      outcomes.push(this.#branch(then, passed, scopes, frame));
      remaining = failed;
    }
    return combine([...outcomes, node.else ? this.#branch(node.else, remaining, scopes, frame) : either(remaining)]);
  }

  #cases({ word, items }: Case, expansion: Expansion): Outcome {
    const value = expansion.text(word);
    const choices = items.map(({ pattern }) => pattern.map((item) => expansion.text(item)));
    // A script often picks its task this way, and only the task that was asked for counts.
    const isPassedOver = (index: number) =>
      this.#isAside && isExact(value) && choices[index]!.every((choice) => isExact(choice) && choice !== value);
    const outcomes = [either([expansion.scope])];
    let fallen: Scopes = [];
    for (const [index, { body, terminator }] of items.entries()) {
      if (fallen.length === 0 && isPassedOver(index)) continue;
      const outcome = this.node(body, merge([expansion.scope, ...fallen]), expansion.frame);
      if (terminator !== ";;") fallen = merge([...fallen, ...afterwards(outcome)]);
      outcomes.push(outcome);
    }
    return combine(outcomes);
  }

  /** Judges each command of a line that cannot be followed on its own, so that deny and safety rules still see it. */
  #survey(scope: Scope, frame: Frame): void {
    this.functions = new Functions();
    const pending: [SyntaxNode, string][] = [];
    let unread = 4 * this.line.length + BASE_STEPS;
    const briefly = (work: () => void) => {
      this.#steps = SURVEY_STEPS;
      this.#nesting = 0;
      try {
        work();
      } catch {
        // The line is already reported as too intricate.
      }
    };
    briefly(() => pending.push([parse(this.line), this.line]));
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [node, outer] = next;
      const source = (node.type === "Script" && node.source) || outer;
      // Each level of a substitution is parsed anew, so the deepest are passed over.
      if (node.type === "Script" && (unread -= node.end - node.pos) < 0) continue;
      briefly(() => forEachChild(node, (child) => void pending.push([child, source])));
      if (node.type === "Command") briefly(() => judgeSimpleCommand(node, scope, { ...frame, source, traps: [] }));
    }
  }
}
