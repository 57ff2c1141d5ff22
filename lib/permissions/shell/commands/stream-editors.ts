// Programs whose first argument is a little program that can write files or run commands.
import type { Call, Table } from "../call.ts";
import { judgeOptions } from "../file-tool.ts";
import { isAmong, isUnknown, SOME_NAME, UNKNOWN } from "../values.ts";

const SED_ADDRESS = /(?:[\s;{}!,$~+\d]+|\/(?:\\.|\[[^\]\n]*\]|[^\\/[])*\/[IM]*|\\(.)(?:\\.|(?!\1)[^\\])*\1[IM]*)/sy;
const SED_SUBSTITUTION =
  /[sy](.)(?:\\.|\[(?:\^.|[^^])[^\]\n]*\]|(?!\1)[^\\[])*\1(?:\\.|(?!\1)[^\\])*\1([gpiImMe\d]*)/sy;
const SED_PLAIN = /[aic](?:\\.|[^\\\n])*|#[^\n]*|[:btT][^;\n]*|[=dDgGhHlnNpPqQxzF]/sy;
const SED_WITH_ARGUMENT = /([rRwWe])[ \t]*([^\n]*)/y;

/** Goes through a sed script command by command, and tells whether it understood them all. */
function judgeSedScript(call: Call, script: string): boolean {
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(script);
    if (match) at = pattern.lastIndex;
    return match;
  };
  while (at < script.length) {
    if (take(SED_ADDRESS) || take(SED_PLAIN) || script[at] === SOME_NAME && ++at) continue;
    const substitution = take(SED_SUBSTITUTION);
    if (substitution?.[2]?.includes("e")) call.runsUnknown();
    if (substitution) continue;
    const [, command, argument = ""] = take(SED_WITH_ARGUMENT) ?? [];
    if (!command) return false;
    if (command === "e") call.runsScript(argument || UNKNOWN);
    else if (isAmong(command, "r R")) call.reads([argument]);
    else call.writes([argument]);
  }
  return true;
}

function sed(call: Call): void {
  call.readOnly = true;
  const options = judgeOptions(call, {
    valued: "-e --expression -l",
    attached: "-i -I",
    reads: "-f --file",
    acts: "-f --file",
  });
  // BSD sed takes the backup suffix as an argument of its own.
  const files = options.operands.filter((operand, at) => at > 0 || !options.has("-i") || !/^(\.\w+)?$/.test(operand));
  const scripts = options.has("-e --expression -f --file") ? options.values("-e --expression") : files.splice(0, 1);
  if (!judgeSedScript(call, scripts.join("\n"))) call.readOnly = false;
  if (!call.readOnly) call.side = "inside";
  call.reads(files);
  if (options.has("-i -I --in-place")) call.writes(files);
}

/** Strings, and regular expressions where a division cannot stand. */
const AWK_LITERAL = /"(?:\\.|[^"\\\n])*"|(?<=(?:^|[~(,{};!&|\n])\s{0,8})\/(?:\\.|[^/\\\n])+\//g;

function judgeAwkProgram(call: Call, program: string): void {
  const literals: string[] = [];
  const code = program.replace(AWK_LITERAL, (literal) => `"${literals.push(literal.slice(1, -1)) - 1}"`);
  const valueOf = (
    operand = "",
  ) => (/^\s*"\d+"\s*$/.test(operand) ? literals[Number(operand.trim().slice(1, -1))]! : undefined);
  // As in `print > "out/" $1`. A field could climb out of that folder, so the sandbox must hold the command.
  const builtName = (operand = "") => {
    const start = valueOf(/^\s*"\d+"/.exec(operand)?.[0]);
    if (start) call.readOnly = false;
    return start ? start + SOME_NAME : undefined;
  };
  if (/\b(system|getline|ARGV)\b|@|(?<!\|)\|(?!\|)/.test(code)) call.readOnly = false;
  for (const [, argument] of code.matchAll(/\bsystem\s*\(([^)]*)/g)) call.runsScript(valueOf(argument) ?? UNKNOWN);
  for (const [, source] of code.matchAll(/("\d+")?\s?\|&?\s*getline/g)) {
    call.runsScript(valueOf(source) ?? UNKNOWN);
  }
  for (const [statement] of code.matchAll(/\bprintf?\b(?:,\s*|[^;}\n])*/g)) {
    const [, operator, target] = /(>>?|(?<!\|)\|(?!\|))(.*)/s.exec(statement.replace(/\([^()]*\)/g, "_")) ?? [];
    if (operator === "|") call.runsScript(valueOf(target) ?? UNKNOWN, [], { input: { from: "pipe", text: UNKNOWN } });
    else if (operator) call.writes([valueOf(target) ?? builtName(target) ?? UNKNOWN]);
  }
}

function awk(call: Call): void {
  call.readOnly = true;
  const options = judgeOptions(call, {
    valued: "-F -v -e -i -l --field-separator --assign --source --include",
    reads: "-f --file -E",
    acts: "-f --file -E -i --include -l --load -o -p -d -D --pretty-print --profile --dump-variables",
  });
  const files = [...options.operands];
  const programs = options.has("-f --file -E -e --source") ? options.values("-e --source") : files.splice(0, 1);
  for (const program of programs.filter((text) => !isUnknown(text))) judgeAwkProgram(call, program);
  const paths = files.filter((file) => !/^\w+=/.test(file));
  call.reads(paths);
  if (options.values("-i --include").includes("inplace")) call.writes(paths);
  call.ruleLength = 0;
  if (!call.readOnly) call.side = "inside";
}

export const STREAM_EDITORS: Table = {
  "sed gsed": sed,
  "awk gawk mawk nawk": awk,
};
