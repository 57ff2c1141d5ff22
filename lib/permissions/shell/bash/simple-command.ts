import type { Command } from "unbash";
import type { ProgramFacts } from "../../effects.ts";
import type { Site } from "../call.ts";
import { inferredAsks } from "../inferred.ts";
import { judgeCommand, programRows } from "../judge-command.ts";
import { isAmong, shown, SOME_NAME, UNKNOWN } from "../values.ts";
import { assignedValues, setVariable } from "./assignments.ts";
import { type BuiltinCall, followVariables, runBuiltin } from "./builtins.ts";
import { Expansion } from "./expansion.ts";
import { type Frame, subshellOf } from "./frame.ts";
import { judgeRedirections } from "./redirections.ts";
import {
  assign,
  childScope,
  combine,
  either,
  isExported,
  type Outcome,
  restore,
  type Scope,
  valuesOf,
} from "./scope.ts";

/** What a command turned out to be, whether a builtin, a function or a program. */
interface Ran {
  outcome: Outcome;
  readOnly: boolean;
  spellings: string[];
  ruleLength: number;
  /** Whether it is a program of its own, which could be confined without the shell. */
  isProgram?: boolean;
}

const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
/** Variables that by convention name a build tool. */
const TOOL_VARIABLES: Record<string, string> = {
  CC: "cc",
  CXX: "c++",
  CPP: "cc",
  FC: "cc",
  LD: "ld",
  AS: "as",
  AR: "ar",
  MAKE: "make",
  CMAKE: "cmake",
  PYTHON: "python",
  NODE: "node",
  GO: "go",
  CARGO: "cargo",
  RUSTC: "rustc",
  JAVAC: "javac",
};
const SHELL_WORDS = "source . exec command builtin disown enable bind fg bg ulimit umask hash jobs wait kill read";
/** These would act on the program that confines, before it has done so. */
const LOADER_VARIABLE = /^(LD_|DYLD_|GCONV)/;
const HOLDS_SECRET = /(key|token|secret|passw|credential|auth).*=|:\/\/.*@/i;

/** Judges one simple command in one state: its expansions, redirections, assignments and program. */
export function judgeSimpleCommand(command: Command, scope: Scope, frame: Frame): Outcome {
  const part = frame.source.slice(command.pos, command.end);
  const expansion = new Expansion(scope, frame, part);
  const { argv, arrays } = expandArguments(command, expansion);
  const streams = judgeRedirections(command.redirects, expansion);

  const before = expansion.scope;
  const assignments = command.prefix.filter((item) => item.type === "Assignment");
  const exported = argv.length > 0 || undefined;
  const harmless = assignments.map((item) =>
    setVariable(expansion, item.name, assignedValues(item, expansion), exported)
  );

  const outputs = streams.diverted ? [] : frame.outputs;
  const facts = frame.facts ?? {};
  const ran = run(argv, arrays, expansion, { ...frame, input: streams.input, outputs }, facts);
  // A variable that steers programs can make any of them run other code.
  if (!harmless.every(Boolean) && !frame.remote) facts.opaque = true;
  const standsAlone = ran.isProgram && !frame.facts && frame.source === frame.walker.line
    && !assignments.some(({ name }) => LOADER_VARIABLE.test(name));
  if (standsAlone && (facts.opaque || facts.runsFolderCode)) facts.at = command.name!.pos;
  if (streams.diverted) frame.outputs.push(UNKNOWN);
  if (streams.file && outputs.length === 1) frame.walker.findings.noteText(streams.file, outputs[0]!);
  const written = [...assignments, ...(command.name ? [command.name] : []), ...command.args].map(({ text }) => text);
  const text = written.join(" ");
  const readOnly = ran.readOnly && !streams.opensDevice && harmless.every(Boolean);
  // A read-only command asks only for its paths, and a rule for the command would open every path to it.
  const rule = ran.ruleLength > 0 && !ran.readOnly
    ? ruleFor(written.slice(0, assignments.length + ran.ruleLength))
    : undefined;
  const spellings = new Set([written.slice(assignments.length).join(" "), ...ran.spellings]);
  frame.walker.findings.add({
    kind: "command",
    text: text || part,
    spellings: [...spellings].filter((spelling) => spelling !== text && spelling !== ""),
    readOnly,
    ...(streams.opensFile && { redirected: true }),
    ...(frame.input.from === "pipe" && { piped: true }),
    ...(rule && { rule }),
    ...(!frame.facts && Object.keys(facts).length > 0 && { facts }),
    part,
  });

  if (argv.length === 0 || assignments.length === 0) return ran.outcome;
  const undo = (after: Scope) => restore(after, before, assignments.map(({ name }) => name));
  return { passed: ran.outcome.passed.map(undo), failed: ran.outcome.failed.map(undo) };
}

function expandArguments(command: Command, expansion: Expansion) {
  const arrays = new Map<string, readonly string[]>();
  const words = command.name ? [command.name, ...command.args] : [];
  const argv = words.flatMap((word) => {
    if (word.type === "Word") return expansion.fields(word);
    const values = assignedValues(word, expansion);
    if (values.length !== 1) arrays.set(word.name, values);
    return [`${word.name}=${values.join(" ")}`];
  });
  const [, variable = ""] = /^"?\$\{?(\w+)\}?"?$/.exec(command.name?.text ?? "") ?? [];
  // Whichever program it turns out to be, it is none of the system's, and so runs confined.
  const isTool = argv[0] === UNKNOWN && Object.hasOwn(TOOL_VARIABLES, variable)
    && !expansion.scope.variables.has(variable);
  // Were it not set, the first argument would be the program.
  if (isTool && !programRows().some(([name]) => name === argv[1] && !isAmong(name, "test install"))) {
    argv[0] = `/${SOME_NAME}/${TOOL_VARIABLES[variable]}`;
  }
  return { argv, arrays };
}

/** A reusable rule for commands that start with these words, when they are safe to save. */
export function ruleFor(words: readonly string[]): string | undefined {
  const isPlain = words.every((word) => word.length < 200 && PLAIN_WORD.test(word) && !HOLDS_SECRET.test(word));
  return isPlain ? `${words.join(" ")} *` : undefined;
}

function run(
  argv: readonly string[],
  arrays: BuiltinCall["arrays"],
  expansion: Expansion,
  frame: Frame,
  facts: ProgramFacts,
): Ran {
  if (argv.length === 0) return { outcome: either([expansion.scope]), readOnly: true, spellings: [], ruleLength: 0 };
  // A function may not be defined on every path, so whatever it shadows is judged too.
  const called = frame.walker.functions.call(argv, expansion.scope, frame);

  const start = argv.findIndex((word) => !/^(command|builtin|--|-p)$/.test(word));
  const [name = "", ...args] = argv.slice(start);
  const builtinCall: BuiltinCall = { name, args, arrays, expansion, frame, readOnly: true };
  const followed = runBuiltin(builtinCall);
  if (followed) {
    if (!builtinCall.readOnly && !frame.remote) facts.opaque = true;
    const outcome = called ? combine([called, followed]) : followed;
    return { outcome, readOnly: builtinCall.readOnly, spellings: [shown([name, ...args].join(" "))], ruleLength: 0 };
  }

  const call = judgeCommand(argv, siteOf(expansion, frame, facts));
  followVariables(builtinCall);
  frame.outputs.push(call.output);
  return {
    outcome: called ?? either([expansion.scope]),
    readOnly: call.readOnly && builtinCall.readOnly,
    spellings: call.spellings,
    ruleLength: called ? 0 : call.ruleLength,
    isProgram: !called && !isAmong(argv[0]!, SHELL_WORDS),
  };
}

/** What surrounds a program that starts in this state. */
export function siteOf({ scope, part }: Pick<Expansion, "scope" | "part">, frame: Frame, facts: ProgramFacts): Site {
  return {
    findings: frame.walker.findings,
    part,
    folder: scope.folder,
    remote: frame.remote,
    input: frame.input,
    facts,
    variable: (name) => (isExported(scope, name) ? valuesOf(scope, name)[0] : undefined),
    judgeScript: (script, site, args) => void frame.walker.text(script, ...inChildShell(site, args), part),
    readScript(script, site, args, source) {
      const { findings } = frame.walker;
      const { effects } = frame.walker.aside(script, ...inChildShell({ ...site, facts: {} }, args));
      for (const ask of inferredAsks(effects, source, part, findings.place.platform)) findings.add(ask);
    },
  };

  function inChildShell(site: Site, [zero = UNKNOWN, ...positional]: readonly string[]): [Scope, Frame] {
    const { folder, overrides = {}, input, remote, facts } = site;
    let child = assign(assign(childScope(scope, folder), "@", positional), "0", [zero]);
    for (const [name, value] of Object.entries(overrides)) child = assign(child, name, [value], true);
    return [child, { ...subshellOf(frame), input, remote, facts, outputs: [], tested: false }];
  }
}
