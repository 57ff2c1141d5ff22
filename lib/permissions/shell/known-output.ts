// Commands that people substitute into other commands, and what is known of the text that they print.
import type { Call } from "./call.ts";
import { isUnknown, SOME_NAME } from "./values.ts";

/** Each row is the start of a command, and what stands in for its output. */
const OUTPUTS: [command: RegExp, output: string][] = [
  // Shell code that sets a tool up. To `eval` it is to source that tool's own script.
  [
    /^(ssh-agent( -[sk])?$|(py|rb|nod|go|j)env (virtualenv-)?init|(fnm|opam|mise) env|(mise|rtx) activate)/,
    `. ${SOME_NAME}`,
  ],
  [/^(brew shellenv|direnv (hook|export)|(conda|mamba|micromamba) shell|minikube docker-env)/, `. ${SOME_NAME}`],
  // A folder where tools are installed.
  [
    /^(go env GO(PATH|BIN|ROOT)$|(npm|pnpm|yarn) bin|brew --prefix|conda info --base$|poetry env info (-p|--path)$)/,
    `/${SOME_NAME}`,
  ],
];

/** What a call prints, for one of the commands above. */
export function knownOutput(call: Call): string | undefined {
  const start = call.argv.slice(0, 4).join(" ");
  return OUTPUTS.find(([command]) => command.test(start))?.[1] ?? renamed(call);
}

/** Commands that put plain text in place of other text, and so cannot lead a relative path out of its folder. */
const RENAMES = /^(tr (?!-|\\).+ ([-\w]+|\[:(lower|upper):\])|sed (-[Ere] )?s\/[^/]+\/[-.]?\w[-\w]*(\.\w+)?\/g?)$/;

/** A file's new name, as in `echo "$f" | tr A-Z a-z`. */
function renamed({ argv, site: { input } }: Call): string | undefined {
  const isPath = input.from !== "nothing" && !isUnknown(input.text) && /^(?!.*\.\.)[^\s/~-]\S*\n?$/.test(input.text);
  return isPath && argv.length < 4 && RENAMES.test(argv.join(" ")) ? `./${SOME_NAME}` : undefined;
}
