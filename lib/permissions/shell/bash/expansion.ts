import type { ParameterExpansionPart, SyntaxNode, Word, WordPart } from "unbash";
import { forEachChild, parse } from "unbash";
import { FILE_TEST } from "../commands/printers.ts";
import { quoted } from "../findings.ts";
import { isExact, isUnknown, SOME_NAME, UNKNOWN } from "../values.ts";
import { expandBraces } from "./braces.ts";
import type { Frame } from "./frame.ts";
import { changeCase, removePattern, replacePattern } from "./patterns.ts";
import { assign, type Scope, valuesOf } from "./scope.ts";

/** The path that a process substitution stands for. */
export const PIPE_PATH = "/dev/fd/63";

const ARITHMETIC_ASSIGNMENT = /^(\+\+|--|([-+*/%&|^]|<<|>>)?=)$/;

/** Expands the words of one command, judging the commands inside them on the way. */
export class Expansion {
  /** What the latest process substitution prints. */
  piped = UNKNOWN;

  /** `scope` follows the assignments that expansions make. */
  constructor(public scope: Scope, readonly frame: Frame, readonly part: string) {}

  /** The arguments that a word becomes. Wildcards stay as they are. */
  fields(word: Word): string[] {
    if (!word.parts?.some((part) => part.type === "BraceExpansion")) return this.#split(word);
    this.frame.walker.spend(word.text.length);
    return expandBraces(word.text).flatMap((text) => {
      const [statement] = isUnknown(text) ? [] : parse(`: ${text}`).commands;
      const choice = statement?.command.type === "Command" ? statement.command.args[0] : undefined;
      if (choice?.type !== "Word") return text === "" ? [] : this.#opaque(word);
      const inner = new Expansion(this.scope, { ...this.frame, source: `: ${text}` }, this.part);
      const fields = inner.#split(choice);
      this.scope = inner.scope;
      return fields;
    });
  }

  /** A word's value where the shell does not split it, as in an assignment. */
  text(word: Word): string {
    return this.#withTilde(word, this.join(word.parts ?? [literal(word)]));
  }

  join(parts: readonly WordPart[]): string {
    return parts.map((part) => this.#values(part).join(" ")).join("");
  }

  /** Judges the commands and assignments anywhere inside a test or an arithmetic expression. */
  scan(node: SyntaxNode | undefined): void {
    if (!node) return;
    if (node.type === "Word") return this.refuseHiddenCode(this.text(node));
    if (node.type === "TestUnary" && FILE_TEST.test(node.operator)) return this.listsNames([this.text(node.operand)]);
    if (node.type === "ArithmeticWord") return this.refuseHiddenCode(node.parts ? this.join(node.parts) : node.value);
    if (node.type === "ArithmeticCommandExpansion") return void this.#substitute(node);
    forEachChild(node, (child) => this.scan(child));
    if (node.type !== "ArithmeticBinary" && node.type !== "ArithmeticUnary") return;
    const target = node.type === "ArithmeticBinary" ? node.left : node.operand;
    if (ARITHMETIC_ASSIGNMENT.test(node.operator) && target.type === "ArithmeticWord") {
      this.scope = assign(this.scope, target.value, [SOME_NAME]);
    }
  }

  /** Reports that the shell itself looks at these paths. */
  listsNames(paths: readonly string[]): void {
    const origin = { part: this.part, folder: this.scope.folder, remote: this.frame.remote };
    for (const path of paths) this.frame.walker.findings.read(path, "names", origin);
  }

  /** Bash runs a substitution in an array subscript even when it arrives as quoted data: `x='a[$(…)]'; ((x))`. */
  refuseHiddenCode(value: string): void {
    const subscript = value.search(/\w\[/);
    if (subscript >= 0 && /\$\(|`/.test(value.slice(subscript).split("\n", 1)[0]!)) this.unknownCode();
  }

  unknownCode(): void {
    this.frame.walker.findings.unknown(`What ${quoted(this.part)} runs`);
  }

  #opaque(word: Word): string[] {
    this.text(word);
    return [UNKNOWN];
  }

  #split(word: Word): string[] {
    if (!word.parts) return [this.#withTilde(word, word.value)];
    const fields: string[] = [];
    let open: string | undefined;
    const append = (pieces: readonly string[], keepsEmpty: boolean) => {
      for (const [index, piece] of pieces.entries()) {
        if (index > 0 && open !== undefined) fields.push(open);
        if (index > 0) open = undefined;
        if (piece !== "" || keepsEmpty) open = (open ?? "") + piece;
      }
    };
    for (const part of word.parts) {
      if (part.type === "DoubleQuoted" || part.type === "LocaleString") {
        if (part.parts.length === 0) append([""], true);
        for (const child of part.parts) append(this.#values(child), true);
      } else if (/^(Simple|Parameter|Command)Expansion$/.test(part.type)) {
        append(this.#values(part).flatMap((value) => this.#splitValue(value)), false);
      } else append(this.#values(part), true);
    }
    if (open !== undefined) fields.push(open);
    if (fields.length > 0) fields[0] = this.#withTilde(word, fields[0]!);
    if (word.parts.some((part) => part.type === "Glob")) {
      this.listsNames(fields.filter((field) => /^\/|\.\.\//.test(field)));
    }
    return fields;
  }

  #splitValue(value: string): string[] {
    const [separators = " \t\n"] = valuesOf(this.scope, "IFS");
    if (isUnknown(separators)) return [UNKNOWN];
    return [...separators].reduce((pieces, separator) => pieces.flatMap((piece) => piece.split(separator)), [value]);
  }

  /** Bash also expands a tilde after the `=` of a word that looks like an assignment: `dd of=~/disk`. */
  #withTilde(word: Word, value: string): string {
    const [prefix, lead = "", user = ""] = /^(\w+=)?~([\w.+-]*)(?=[/:]|$)/.exec(word.text) ?? [];
    if (prefix === undefined || !value.startsWith(prefix)) return value;
    return lead + this.#homeOf(user) + value.slice(prefix.length);
  }

  #homeOf(user: string): string {
    const { env, userHome } = this.scope.place;
    if (user === "") return valuesOf(this.scope, "HOME")[0] ?? userHome;
    if (user === "+" || user === "-") return valuesOf(this.scope, user === "+" ? "PWD" : "OLDPWD")[0] ?? UNKNOWN;
    return user === env.USER ? userHome : UNKNOWN;
  }

  /** One value, or several for `"$@"` and `"${list[@]}"`. */
  #values(part: WordPart): readonly string[] {
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
        return [part.value];
      case "DoubleQuoted":
      case "LocaleString":
        return [this.join(part.parts)];
      case "Glob":
      case "BraceExpansion":
        this.join(part.parts ?? []);
        return [part.text];
      case "ExtendedGlob":
        this.join(part.parts ?? []);
        return ["*"];
      case "SimpleExpansion":
        return this.#known(this.#lookUp(part.text.slice(1)), part.text === "$@" && this.scope.variables.has("@"));
      case "ParameterExpansion":
        return this.#parameter(part);
      case "CommandExpansion":
        return [this.#substitute(part).replace(/(?<!\n)\n+$/, "")];
      case "ProcessSubstitution":
        this.piped = this.#substitute(part, part.operator === ">");
        return [PIPE_PATH];
      case "ArithmeticExpansion":
        this.scan(part.expression);
        return [SOME_NAME];
    }
  }

  #substitute({ script }: Extract<SyntaxNode, { script: unknown }>, isFed = false): string {
    const frame: Frame = isFed ? { ...this.frame, input: { from: "pipe", text: UNKNOWN } } : this.frame;
    return this.frame.walker.substitution(script, this.scope, frame);
  }

  #known(values: readonly string[], mayBeEmpty: boolean): readonly string[] {
    this.frame.walker.spend(values.reduce((sum, value) => sum + value.length, 0) >> 6);
    if (values.length > 0 || mayBeEmpty) return values;
    return [this.scope.sourced ? UNKNOWN : this.frame.walker.unset()];
  }

  #lookUp(name: string, index?: string): readonly string[] {
    if (/^[1-9]\d*$/.test(name)) return this.#lookUp("@", String(Number(name) - 1));
    const values = valuesOf(this.scope, name === "*" ? "@" : name);
    const position = index ?? (name === "@" || name === "*" ? name : "0");
    if (position === "@") return values;
    if (position === "*") return values.length > 0 ? [values.join(" ")] : [];
    if (!/^\d+$/.test(position)) return [UNKNOWN];
    // An unknown value may have been any number of words, which shifts all that follow it.
    return values.slice(0, Number(position)).some(isUnknown) ? [UNKNOWN] : values.slice(Number(position)).slice(0, 1);
  }

  #parameter({ parameter, prefix, index, operation }: ParameterExpansionPart): readonly string[] {
    const position = index && this.text(index);
    const values = prefix === "!" ? [UNKNOWN] : this.#lookUp(parameter, position);
    if (prefix === "#") return [SOME_NAME];
    const known = this.#known(values, (position ?? parameter) === "@" && this.scope.variables.has(parameter));
    if (!operation) return known;
    switch (operation.type) {
      case "Default":
        return this.#withDefault(parameter, values, operation.operator, this.text(operation.operand));
      case "Remove": {
        const pattern = this.text(operation.operand);
        return known.map((value) => removePattern(value, operation.operator, pattern));
      }
      case "Replace": {
        const [pattern, replacement] = [this.text(operation.pattern), this.text(operation.replacement)];
        return known.map((value) => replacePattern(value, operation.operator, pattern, replacement));
      }
      case "CaseModification":
        this.scan(operation.operand);
        return known.map((value) => (operation.operand?.text ? UNKNOWN : changeCase(value, operation.operator)));
      default:
        forEachChild(operation, (child) => this.scan(child));
        if (operation.type === "Transform" && operation.operand.value === "P") this.unknownCode();
        return known.every((value) => value === SOME_NAME) ? known : [UNKNOWN];
    }
  }

  #withDefault(name: string, values: readonly string[], operator: string, fallback: string): readonly string[] {
    if (operator.endsWith("?")) return values.length > 0 ? values : [UNKNOWN];
    if (values.some(isUnknown) || (values.length === 0 && this.scope.sourced)) return [UNKNOWN];
    const isSet = operator.startsWith(":") ? values.some((value) => value !== "") : values.length > 0;
    if (operator.endsWith("+")) return [isSet ? fallback : ""];
    if (isSet) return values;
    if (operator.endsWith("=") && isExact(name)) this.scope = assign(this.scope, name, [fallback]);
    return [fallback];
  }
}

const literal = ({ pos, end, text, value }: Word): WordPart => ({ type: "Literal", pos, end, text, value });
