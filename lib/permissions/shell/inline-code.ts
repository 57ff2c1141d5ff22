// What code in another language plainly does: read, delete or overwrite a path that it spells out, or run a shell line.
// It is a first look that only adds asks. What it misses, the sandbox stops.
import { shellQuote } from "../../workspace/shell-quote.ts";
import type { Call } from "./call.ts";
import { INLINE_CODE } from "./inferred.ts";
import { UNKNOWN } from "./values.ts";

const STRING_OR_COMMENT =
  /(?:\b[frb]{1,2})?(?:"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|(?<=^|\s)(?:#|\/\/) .*/g;

/** Once strings are numbered: the ways to name the home folder. */
const HOME =
  /(?:pathlib\.)?Path\.home\(\)|(?:os|require\(«\d+»\))\.homedir\(\)|\bhomedir\(\)|process\.env\.HOME|Dir\.home|\$ENV\{HOME\}/g;
const VARIABLE = /(?:os\.environ(?:\.get)?|(?:os\.)?getenv|Deno\.env\.get|process\.env|ENV)[[(]«(\d+)»[\])]/g;

/** Calls whose value is their arguments as one path. */
const JOINS =
  /(?:(?:os\.path|path|File|require\(«\d+»\))\.(?:join|resolve|expanduser|expand_path|abspath)|(?:pathlib\.)?\bPath|\bexpanduser|\bstr)\(([^()]*)\)/g;

/** Each row is a call, and the shell command that does the same with its first two arguments. */
const CALLS: [names: string, line: (first?: string, second?: string) => string | undefined | false][] = [
  [
    "rmtree|os\\.remove|removedirs|unlink|unlinkSync|rmdir|rmdirSync|rm|rmSync|rm_rf|rm_r|rm_f|File\\.delete|Deno\\.remove\\w*",
    (path) => path && `rm ${shellQuote(path)}`,
  ],
  [
    "(?:write|append)(?:Text)?File(?:Sync)?|createWriteStream|truncate(?:Sync)?|(?:Bun|File|IO)\\.write|file_put_contents",
    (path) => path && `: > ${shellQuote(path)}`,
  ],
  [
    "open|openSync|fopen",
    (path, mode = "") => path && `${/^(mode=)?[rbt]*[wax+]/.test(mode) ? ": >" : "cat <"} ${shellQuote(path)}`,
  ],
  [
    "read(?:Text)?File(?:Sync)?|createReadStream|Bun\\.file|(?:File|IO)\\.read\\w*|file_get_contents|read_csv|read_json|"
    + "dotenv_values|shutil\\.copy\\w*|copyFile(?:Sync)?",
    (path) => path && `cat < ${shellQuote(path)}`,
  ],
  [
    "shutil\\.copy\\w*|copyFile(?:Sync)?|cpSync|FileUtils\\.cp\\w*",
    (_, to) => to && `: > ${shellQuote(to)}`,
  ],
  [
    "shutil\\.move|os\\.(?:rename|replace)|renameSync|fs\\.rename|FileUtils\\.mv",
    (from = ".moved", to = ".moved") => `mv ${shellQuote(from)} ${shellQuote(to)}`,
  ],
  ["system|popen|execSync|shell_exec|subprocess\\.(?:run|call|check_call|check_output|Popen)", (line) => line],
];

const METHODS = /«(\d+)»\)?\.(unlink|rmdir|(?:read|write)_(?:text|bytes))\(/g;
const METHOD_LINES: Record<string, string> = { unlink: "rm", rmdir: "rm", read: "cat <", write: ": >" };

const MAX_CODE_CHARS = 50_000;

/** The shell lines that do what the code plainly does. */
export function plainDeeds(code: string, home: string): string[] {
  if (code.length > MAX_CODE_CHARS) return [];
  const strings: string[] = [];
  const numbered = (text: string) => `«${strings.push(text) - 1}»`;
  const valueOf = (operand = "") => strings[Number(/^\s*«(\d+)»\s*$/.exec(operand)?.[1])];
  const all = (operands: string[]) =>
    operands.every((each) => valueOf(each) !== undefined) ? operands.map(valueOf) as string[] : undefined;

  let text = code.replace(STRING_OR_COMMENT, (literal) => {
    const [, prefix = "", , body] = /^([frb]*)("""|'''|["'`])([^]*)\2$/.exec(literal) ?? [];
    if (body === undefined) return "";
    const filled = body.replace(/\$?\{(os\.homedir\(\)|process\.env\.HOME|Path\.home\(\))\}|\$ENV\{HOME\}/, () => home);
    return numbered(prefix.includes("f") || literal.startsWith("`") ? filled.replace(/\$?\{[^}]*\}/g, "_") : filled);
  });
  text = text.replace(HOME, () => numbered(home))
    .replace(VARIABLE, (whole, name) => (strings[name] === "HOME" ? numbered(home) : whole))
    .replace(/\bmode\s*=\s*(?=«)|\.expanduser\(\)/g, "");

  for (let round = 0; round < 6; round++) {
    text = text
      .replace(JOINS, (whole, inner: string) => {
        const names = all(inner.split(","));
        return names ? numbered(names.join("/").replace(/^~(?=\/|$)/, () => home)) : whole;
      })
      .replace(
        /«(\d+)»\s*([+/.])\s*«(\d+)»/g,
        (_, one, operator, other) => numbered(strings[one]! + (operator === "/" ? "/" : "") + strings[other]!),
      )
      .replace(
        /\[((?:\s*«\d+»\s*,?)+)\]/g,
        (_, inner: string) =>
          numbered(inner.split(",").flatMap((word) => valueOf(word) ?? []).map(shellQuote).join(" ")),
      );
    text = withConstants(text);
  }

  const byCalls = CALLS.flatMap(([names, line]) =>
    [...text.matchAll(new RegExp(`(?<![\\w$])(?:${names})(?:\\(| (?=«))([^,()\\n;]*)(?:,([^,()\\n;]*))?`, "g"))]
      .flatMap(([, first, second]) => line(valueOf(first), valueOf(second)) || [])
  );
  const byMethods = [...text.matchAll(METHODS)]
    .map(([, path, method]) => `${METHOD_LINES[method!.split("_")[0]!]} ${shellQuote(strings[Number(path)]!)}`);
  return [...byCalls, ...byMethods];
}

/** Puts in the value of each name that is assigned once, to a string. */
function withConstants(text: string): string {
  const constants = [...text.matchAll(/(?<![\w.])(\w+)\s*=\s*(«\d+»)(?=\s*([;\n]|$))/g)].slice(0, 50);
  return constants.reduce((rest, [, name, value]) => {
    if (rest.match(new RegExp(`\\b${name}\\s*[+/]?=(?!=)`, "g"))?.length !== 1) return rest;
    return rest.replace(new RegExp(`(?<![\\w.«])${name}\\b(?!\\s*=)`, "g"), value!);
  }, text);
}

export function readInlineCode(call: Call, code: string): void {
  // Once it has changed folder, a relative path is no longer plain.
  const site = /chdir/.test(code) ? { ...call.site, folder: UNKNOWN } : call.site;
  for (const line of plainDeeds(code, call.site.findings.place.userHome)) {
    call.site.readScript(line, site, [], INLINE_CODE);
  }
}
