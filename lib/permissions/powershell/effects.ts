import type { Place } from "../../workspace/place.ts";
import type { Effect, ProgramFacts } from "../effects.ts";
import { startingScope } from "../shell/bash/scope.ts";
import { ruleFor, siteOf } from "../shell/bash/simple-command.ts";
import { Walk } from "../shell/bash/walk.ts";
import { Call, NO_INPUT, type Site } from "../shell/call.ts";
import { canEnter } from "../shell/disk.ts";
import { withChecker } from "../shell/effects.ts";
import { steersPrograms } from "../shell/environment.ts";
import { Findings, quoted } from "../shell/findings.ts";
import { judgeCommand } from "../shell/judge-command.ts";
import { networkPaths } from "../shell/mentions.ts";
import { isAmong, UNKNOWN } from "../shell/values.ts";
import { bind, providerPath } from "./bind.ts";
import { findCmdlet, isFilter, MOVERS } from "./cmdlets.ts";
import { isPlainType, PLAIN_METHODS, staticUse } from "./dot-net.ts";
import { ancestors, descendants, type Node, type Parse } from "./syntax.ts";
import { nameOf, Values } from "./values.ts";

/** Merely parsing these makes PowerShell load code, or reach for a path. */
const ACTS_WHEN_PARSED = /\busing\b[^]*\b(module|assembly)\b|(?<![-\w:.$/])configuration\s[^]*\{|#requires|import-dsc/i;
const REPEATS =
  /^(For|ForEach|While|DoWhile|DoUntil|Switch|Trap)Statement$|^(ScriptBlockExpression|FunctionDefinition)$/;
const CMDLET_NAME =
  /^(add|clear|copy|disable|enable|enter|export|import|install|invoke|move|new|out|publish|register|remove|rename|reset|restart|save|send|set|start|stop|uninstall|unregister|update|write)-\w+$/;
const MAX_FOLDERS = 12;

/** What a `[Type]::Member` does, if it is one that is known. */
function useOf({ type, children: [owner, member] }: Node) {
  const isStatic = type.endsWith("MemberExpression") && owner?.type === "TypeExpression";
  return isStatic && member?.type === "StringConstantExpression" ? staticUse(owner.value, member.value) : undefined;
}

const programOf = ({ children }: Node) => children[0]!.value.toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, "");

/** What a PowerShell script would do in this place. It runs nothing: what cannot be established is a hazard. */
export async function powerShellEffects(script: string, place: Place, parse: Parse): Promise<Effect[]> {
  const findings = new Findings(place);
  const root = ACTS_WHEN_PARSED.test(script) ? undefined : await parse(script);
  if (root) new Reading(root, findings).visit(root);
  else unknown(findings, script);
  return withChecker(findings.effects, place);
}

function unknown(findings: Findings, part: string): void {
  findings.add({ kind: "command", text: part, spellings: [], readOnly: false, part });
  findings.unknown(`What ${quoted(part)} does`, part);
}

/** Visits every node, whether or not the script would reach it. */
class Reading {
  readonly #values: Values;
  readonly #place: Place;
  readonly #visited: string[];

  constructor(root: Node, private readonly findings: Findings) {
    this.#place = findings.place;
    this.#values = new Values(root, this.#place);
    const all = descendants(root);
    const moves = all.filter((node) => node.type === "Command" && isAmong(programOf(node), MOVERS));
    const isStored = ({ type, parent }: Node) =>
      type === "FunctionDefinition" || (type === "ScriptBlockExpression" && parent?.type !== "Command");
    // Code that runs later, or again, may run after any move.
    const wanders = moves.some((move) => all.some(isStored) || ancestors(move).some(({ type }) => REPEATS.test(type)));
    if (wanders) this.#values.folders.push(UNKNOWN);
    this.#visited = [...this.#values.folders];
  }

  visit(node: Node): void {
    if (node.type === "Command") {
      const blocks = node.children.filter(({ type }) => type === "ScriptBlockExpression");
      for (const block of blocks) this.#values.items.set(block, this.#piped(node) ?? [UNKNOWN]);
    }
    for (const child of node.children) {
      this.visit(child);
      if (node.type === "ForEachStatement" && child === node.children[1]) this.#values.assign(node);
    }
    if (node.type === "Command") this.#command(node);
    else if (node.type === "FileRedirection") this.#redirection(node);
    else if (node.type === "AssignmentStatement") this.#assignment(node);
    else if (useOf(node)) this.#staticMember(node);
    else if (!this.#isPlain(node)) unknown(this.findings, node.text);
  }

  #isPlain(node: Node): boolean {
    const [first, second] = node.children;
    switch (node.type) {
      case "InvokeMemberExpression":
        if (second?.type !== "StringConstantExpression") return false;
        if (/^replace$/i.test(second.value) && this.#values.isText(first!)) return true;
        return first!.type === "TypeExpression" || isAmong(second.value.toLowerCase(), PLAIN_METHODS);
      case "TypeExpression":
      case "TypeConstraint":
        return isPlainType(node.value) || (node.parent!.children[0] === node && useOf(node.parent!) !== undefined);
      case "BinaryExpression":
        return node.value !== "As" || second?.type === "TypeExpression";
      case "VariableExpression":
        return !/^(?!env:|using:).*:|^psdefaultparametervalues$/.test(nameOf(node));
      case "SwitchStatement":
        return !/file/i.test(node.value);
      case "FunctionDefinition":
        return !findCmdlet(node.value.toLowerCase(), "win32");
      default:
        return node.type !== "TypeDefinition";
    }
  }

  /** .NET starts a relative path at the process's folder, which `Set-Location` does not move. */
  #staticMember(node: Node): void {
    const use = useOf(node)!;
    if (use === "nothing") return;
    const origin = { part: node.text, folder: this.#place.cwd };
    // Without its parentheses it is a method to call later, with any argument.
    const argument = node.type === "InvokeMemberExpression" ? node.children[2] : undefined;
    for (const path of argument ? this.#values.of(argument) : [UNKNOWN]) {
      if (use === "names" || use === "file") this.findings.read(path, use, origin);
      else this.findings.write(path, use, false, origin);
    }
  }

  #assignment(node: Node): void {
    const target = node.children[0]!;
    const variables = [target, ...descendants(target)].filter(({ type }) => type === "VariableExpression");
    const steers = variables.map(nameOf).some((name) =>
      name.startsWith("env:") && steersPrograms(name.slice(4).toUpperCase(), UNKNOWN)
    );
    if (steers || target.type === "MemberExpression") {
      const [{ text }, facts] = [node, { opaque: true }];
      this.findings.add({ kind: "command", text, spellings: [], readOnly: false, facts, part: text });
    }
    this.#values.assign(node);
  }

  #redirection({ children: [target], parent }: Node): void {
    if (!target || /^\$null$/i.test(target.text)) return;
    for (const folder of this.#values.folders) {
      for (const path of this.#values.of(target)) {
        this.findings.write(providerPath(path, this.#place), "change", false, { part: parent!.text, folder });
      }
    }
  }

  /** What reaches a command through its pipeline, if anything does. */
  #piped(command: Node): string[] | undefined {
    const siblings = command.parent!.children;
    const source = command.parent!.type === "Pipeline" ? siblings[siblings.indexOf(command) - 1] : undefined;
    return source && this.#values.of(source);
  }

  #command(node: Node): void {
    const words = node.children.filter(({ type }) => !type.endsWith("Redirection"));
    if (words[0]!.type === "ScriptBlockExpression") return;
    const programs = this.#values.of(words[0]!);
    const program = programs.length === 1 ? programs[0]! : UNKNOWN;
    const name = program.toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, "");
    const piped = this.#piped(node);
    const args = words.slice(1).flatMap((word) => this.#arguments(word));
    const cmdlet = findCmdlet(name, this.#place.platform);
    const bound = cmdlet && bind(words.slice(1), cmdlet.row, piped, this.#values, this.#place);
    const outputs: string[] = [];
    const facts: ProgramFacts = {};

    const calls = this.#values.folders.map((folder) => {
      const site = this.#site(node.text, folder, piped !== undefined, facts);
      if (!cmdlet && !CMDLET_NAME.test(name)) return judgeCommand([program, ...args], site);
      const call = new Call([cmdlet?.fullName ?? name, ...args], site, judgeCommand);
      call.readOnly = cmdlet !== undefined && !cmdlet.row.acts;
      call.reads(networkPaths(args, this.#place.platform), "names");
      if (!cmdlet) call.runsUnknown();
      else outputs.push(...(cmdlet.row.judge?.(call, bound!) ?? [UNKNOWN]).map((path) => call.resolve(path)));
      return call;
    });
    if (cmdlet) this.#values.outputs.set(node, isFilter(name, args) ? piped ?? [UNKNOWN] : outputs);
    if (bound && isAmong(name, MOVERS)) this.#move(node, name, bound.paths());

    const written = words.map(({ text }) => text);
    const readOnly = calls.every((call) => call.readOnly);
    const ruleLength = Math.min(...calls.map((call) => call.ruleLength));
    this.findings.add({
      kind: "command",
      text: written.join(" "),
      spellings: [...new Set(calls.flatMap(({ spellings }) => spellings))],
      readOnly,
      redirected: node.children.some(({ type }) => type === "FileRedirection"),
      piped: piped !== undefined,
      rule: ruleLength > 0 && !readOnly ? ruleFor(written.slice(0, ruleLength)) : undefined,
      facts,
      part: node.text,
    });
  }

  /** A word as a native program gets it. */
  #arguments(word: Node): string[] {
    if (word.type === "ScriptBlockExpression") return ["{}"];
    if (word.type === "CommandParameter") return [word.children.length > 0 ? `-${word.value}:${UNKNOWN}` : word.text];
    if (word.text === "--%") return [UNKNOWN];
    return this.#values.of(word).map((value) => value.replace(/^~(?=[\\/]|$)/, () => this.#place.userHome));
  }

  /** A move that may fail, or not be reached, leaves the script in either folder. */
  #move(node: Node, name: string, paths: string[]): void {
    const { folders } = this.#values;
    const isNamed = paths.length === 1 && !/^(\.\/-|\+)$|[*?[]/.test(paths[0]!) && programOf(node) === name;
    const targets = name.startsWith("pop")
      ? this.#visited
      : folders.map((folder) => (isNamed ? this.findings.resolve(paths[0]!, folder) : UNKNOWN));
    const isCertain = ancestors(node).length === 3 && !/\s-(wh|wi)/i.test(node.text)
      && targets.every((target) => target !== UNKNOWN && canEnter(target, this.#place.platform));
    const next = [...new Set(isCertain && !folders.includes(UNKNOWN) ? targets : [...folders, ...targets])];
    this.#values.folders = next.length > MAX_FOLDERS ? [UNKNOWN] : next;
    this.#visited.push(...this.#values.folders);
  }

  #site(part: string, folder: string, isPiped: boolean, facts: ProgramFacts): Site {
    const input = isPiped ? { from: "pipe", text: UNKNOWN } as const : NO_INPUT;
    const frame = { walker: new Walk(this.findings, part), source: part, input, outputs: [], traps: [] };
    return siteOf({ scope: { ...startingScope(this.#place), folder }, part }, frame, facts);
  }
}
