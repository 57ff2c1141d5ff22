// As much of a makefile as it takes to find the shell lines that a target runs. Every branch of a conditional counts.
import { UNKNOWN } from "./values.ts";

const ASSIGNMENT = /^(?:(?:export|override)\s+)*([\w.-]+)\s*([:?+!]*)=\s*(.*)$/;
const RULE = /^([^:=]+?)\s*::?(?!=)([^;]*)(?:;(.*))?$/;
const INCLUDE = /^[-s]?include\s+(.*)/;
const REFERENCE = /\$(?:\(([^()]*)\)|\{([^{}]*)\}|([^({]))/g;
const DOLLAR = "\u0002";
const MAX_DEPTH = 8;
const MAX_LINES = 300;
const MAX_LENGTH = 20_000;

interface MakeContext {
  folder: string;
  /** The text of an included file. */
  read(name: string): string | undefined;
}

interface Target {
  needs: string[];
  recipe: string[];
}

const words = (text: string) => text.split(/\s+/).filter(Boolean);

/** The lines that make would hand to a shell for these operands, which are targets and assignments. */
export function recipesOf(text: string, operands: readonly string[], context: MakeContext) {
  const makefile = new Makefile(operands.filter((operand) => operand.includes("=")), context);
  makefile.parse(text);
  const goals = operands.filter((operand) => !operand.includes("="));
  const wanted = new Set(goals.length > 0 ? goals : makefile.defaultGoal);
  for (const name of wanted) makefile.targets.get(name)?.needs.forEach((need) => wanted.add(need));
  return [...wanted].flatMap((target) => (makefile.targets.get(target)?.recipe ?? []).map((line) => ({ target, line })))
    .slice(0, MAX_LINES)
    .map(({ target, line }) => ({
      target,
      line: makefile.expand(line, target).replace(/^[\s@+-]+/, "").replaceAll(DOLLAR, "$"),
    }));
}

class Makefile {
  readonly targets = new Map<string, Target>();
  readonly #variables: Map<string, string>;
  /** Those of the command line, which the file cannot change. */
  readonly #fixed: Map<string, string>;

  constructor(assignments: readonly string[], private readonly context: MakeContext) {
    this.#fixed = new Map(assignments.map((text) => [text.split("=", 1)[0]!, text.slice(text.indexOf("=") + 1)]));
    this.#variables = new Map([["MAKE", "make"], ["RM", "rm -f"], ["CC", "cc"], ["CURDIR", context.folder]]);
  }

  get defaultGoal(): string[] {
    const first = [...this.targets.keys()].find((name) => !/^\.|%/.test(name));
    return words(this.#variables.get(".DEFAULT_GOAL") ?? first ?? "");
  }

  parse(text: string, depth = 0): void {
    let current: Target[] = [];
    for (const whole of text.replace(/\\\n\t?/g, " ").split("\n")) {
      if (whole.startsWith("\t") && current.length > 0) {
        current.forEach(({ recipe }) => recipe.push(whole));
        continue;
      }
      const line = whole.replace(/(?<!\\)#.*/, "").trim();
      const [assignment, included, rule] = [ASSIGNMENT, INCLUDE, RULE].map((pattern) => pattern.exec(line));
      if (assignment) this.#assign(assignment[1]!, assignment[2]!, assignment[3]!);
      else if (included && depth < 2) {
        for (const name of words(this.expand(included[1]!))) this.parse(this.context.read(name) ?? "", depth + 1);
      } else if (rule) current = this.#declare(rule[1]!, rule[2]!, rule[3]);
    }
  }

  /** A function's result is unknown, and a name that the file does not set is left to the shell's environment. */
  expand(text: string, target = UNKNOWN): string {
    const valueOf = (name: string) => {
      if (name === "$") return DOLLAR;
      if (name === "@") return target;
      return this.#fixed.get(name) ?? this.#variables.get(name)
        ?? (/^\w+$/.test(name) ? `${DOLLAR}{${name}}` : UNKNOWN);
    };
    for (let depth = 0; depth < MAX_DEPTH && text.includes("$") && text.length < MAX_LENGTH; depth++) {
      text = text.replace(REFERENCE, (_, round, curly, single) => valueOf(round ?? curly ?? single));
    }
    return text.slice(0, MAX_LENGTH);
  }

  #assign(name: string, operator: string, value: string): void {
    const earlier = this.#variables.get(name);
    if (operator === "?" && earlier !== undefined) return;
    const added = operator === "+" ? `${earlier ?? ""} ${value}` : value;
    this.#variables.set(name, operator === "!" ? UNKNOWN : operator.startsWith(":") ? this.expand(value) : added);
  }

  #declare(names: string, needs: string, recipe?: string): Target[] {
    return words(this.expand(names)).map((name) => {
      const target = this.targets.get(name) ?? { needs: [], recipe: [] };
      if (!needs.includes("=")) target.needs.push(...words(this.expand(needs)));
      if (recipe) target.recipe.push(recipe);
      this.targets.set(name, target);
      return target;
    });
  }
}
