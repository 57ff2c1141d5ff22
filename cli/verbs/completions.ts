// Each script asks Mercury for candidates when Tab is pressed, so it stays right after an update. The candidates are
// read from `--help`, which the verb table writes: a verb cannot import that table, since the table imports it.
import { runtime } from "#runtime";
import { UsageError } from "../../lib/protocol/errors.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { runProgram } from "../../lib/workspace/processes.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { stdout } from "../output.ts";

const SCRIPTS: Record<string, string> = {
  bash: `_mercury() {
  COMPREPLY=($(mercury completions "--line=\${COMP_WORDS[*]:0:COMP_CWORD+1}" 2>/dev/null))
}
complete -o default -F _mercury mercury
`,
  zsh: `#compdef mercury
_mercury() {
  local -a found=(\${(f)"$(mercury completions "--line=\${words[1,CURRENT]}" 2>/dev/null)"})
  compadd -a found || _files
}
if [[ $funcstack[1] == _mercury ]]; then _mercury; else compdef _mercury mercury; fi
`,
  fish: `complete -c mercury -a '(mercury completions --line=(commandline -cp) 2>/dev/null)'
`,
  powershell: `Register-ArgumentCompleter -Native -CommandName mercury, mercury.ps1, mercury.cmd -ScriptBlock {
  param($word, $command, $cursor)
  $length = $cursor - $command.Extent.StartOffset
  mercury completions "--line=$("$command".PadRight($length).Substring(0, $length))"
}
`,
};

interface Offer {
  commands: string[];
  /** For each flag, what may follow it: its choices, none for free text, or undefined when it takes no value. */
  flags: Map<string, string[] | undefined>;
}

async function offerOf(path: string[], { userHome, env }: Place): Promise<Offer> {
  const { stdout: help } = await runProgram([...runtime.selfCommand(), ...path, "--help"], { cwd: userHome, env });
  const offer: Offer = { commands: [], flags: new Map() };
  for (const section of help.split("\n\n")) {
    for (const [entry, term = ""] of section.matchAll(/^ {2}(\S+(?: \S+)*).*(?:\n {3}.*)*/gm)) {
      const choices = /\(choices:((?:\s+"[^"]*",?)+)/.exec(entry)?.[1]?.match(/[^\s",]+/g) ?? [];
      const flags = term.match(/(?<!\S)--?\w[\w-]*/g) ?? [];
      for (const flag of flags) offer.flags.set(flag, term.includes("<") ? choices : undefined);
      if (flags.length === 0 && section.startsWith("Commands:")) offer.commands.push(...term.split(" ")[0]!.split("|"));
    }
  }
  return offer;
}

/** The words that could finish a line. With none, the shell offers file names. */
async function candidatesFor(line: string, place: Place): Promise<string[]> {
  const [, ...typed] = line.trimStart().split(/\s+/);
  const begun = typed.pop() ?? "";
  const path: string[] = [];
  let offer = await offerOf(path, place);
  for (const word of typed) {
    if (!offer.commands.includes(word) || word === "help") continue;
    path.push(word);
    offer = await offerOf(path, place);
  }
  const words = offer.flags.get(typed.at(-1) ?? "")
    ?? (begun.startsWith("-") ? [...offer.flags.keys()] : offer.commands);
  return words.filter((word) => word.startsWith(begun));
}

export default function defineCompletions(verb: Verb, { place }: Launch): void {
  const shells = Object.keys(SCRIPTS).join(", ");
  verb
    .argument("[shell]", shells)
    .addOption(new Option("--line <text>").hideHelp())
    .action(async (shell = "", { line }) => {
      if (line !== undefined) {
        return stdout.write((await candidatesFor(line, place)).map((word) => `${word}\n`).join(""));
      }
      if (!shell) throw new UsageError(`Cannot print a completion script without a shell: name one of ${shells}`);
      if (!Object.hasOwn(SCRIPTS, shell)) throw new UsageError(`Cannot complete for "${shell}": name one of ${shells}`);
      stdout.write(SCRIPTS[shell]!);
    });
}
