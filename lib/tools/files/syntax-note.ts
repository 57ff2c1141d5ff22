// Says when a change leaves a file of data that no program could load. The change stands: it may be one of several.
import { jsoncParser } from "../../runtime/jsonc-parser.ts";
import { fromByteText } from "./byte-text.ts";

const MAX_CHECKED_BYTES = 2 * 1024 * 1024;
/** Files named .json whose programs allow comments and trailing commas. */
const WITH_COMMENTS =
  /\.jsonc$|[\\/](([jt]sconfig|deno|devcontainer|\.eslintrc|turbo|appsettings)[^\\/]*|\.(vscode|mercury|zed|devcontainer)[\\/].*)\.json$/i;
/** Such a file is YAML or TOML only once it has been filled in. */
const TEMPLATE = /(?<!\$)\{\{|\{%|<%/;

/** Gives what is wrong and where, if anything is. */
type Check = (text: string) => string | undefined | Promise<string | undefined>;

const jsonCheck = (isStrict: boolean): Check => (text) => {
  const { visit, printParseErrorCode } = jsoncParser();
  let fault: string | undefined;
  visit(
    text,
    {
      onError(code, _offset, _length, line, column) {
        const words = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&").toLowerCase();
        fault ??= `${words} at line ${line + 1}, column ${column + 1}`;
      },
    },
    { disallowComments: isStrict, allowTrailingComma: !isStrict, allowEmptyContent: !isStrict },
  );
  return fault;
};

const yamlCheck: Check = async (text) => {
  const { isScalar, LineCounter, parseAllDocuments, visit } = await import("yaml");
  const lineCounter = new LineCounter();
  // The library's own search for repeated keys compares each with every other, which takes minutes for a large map.
  const documents = parseAllDocuments(text, {
    logLevel: "silent",
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  const faults = documents.flatMap(({ errors }) => errors.map(({ message, pos: [at] }) => ({ message, at })));
  for (const document of faults.length > 0 ? [] : documents) {
    visit(document, {
      Map(_, { items }) {
        const seen = new Set<unknown>();
        const repeated = items.map(({ key }) => key).filter(isScalar)
          .find(({ value }) => seen.size === seen.add(value).size);
        if (repeated) faults.push({ message: "Map keys must be unique", at: repeated.range![0] });
      },
    });
  }
  if (!faults[0]) return undefined;
  const { line, col } = lineCounter.linePos(faults[0].at);
  return `${faults[0].message} at line ${line}, column ${col}`;
};

const tomlCheck: Check = async (text) => {
  const { parse, TomlError } = await import("smol-toml");
  try {
    parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return `${
      error.message.split("\n")[0]!.replace(/^Invalid TOML document: /, "")
    } at line ${error.line}, column ${error.column}`;
  }
};

async function formatOf(path: string, before: string | undefined): Promise<[name: string, check: Check]> {
  if (/\.toml$/i.test(path)) return ["TOML", tomlCheck];
  if (/\.ya?ml$/i.test(path)) return ["YAML", yamlCheck];
  const hadComments = before && await jsonCheck(true)(before) && !await jsonCheck(false)(before);
  return ["JSON", jsonCheck(!hadComments && !WITH_COMMENTS.test(path))];
}

/** `before` and `after` are byte text. */
export async function syntaxNote(
  name: string,
  { path, before, after }: { path: string; before?: string; after?: string },
) {
  if (after === undefined || after.length > MAX_CHECKED_BYTES) return undefined;
  const [old, text] = [before && fromByteText(before), fromByteText(after)];
  const [format, check] = await formatOf(path, old);
  const fault = await check(text);
  if (!fault) return undefined;
  const wasBroken = old && await check(old);
  if ((wasBroken || !old) && format !== "JSON" && TEMPLATE.test(text)) return undefined;
  return `${name} is ${wasBroken ? "still" : "now"} not valid ${format}: ${fault}.`;
}
