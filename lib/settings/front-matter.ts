// Markdown that opens with YAML between two `---` lines, as skills, commands and agent definitions do.
import { MercuryError, messageOf } from "../protocol/errors.ts";
import { isJsonObject, type JsonObject } from "../protocol/messages.ts";

interface FrontMatter {
  /** Empty when the text has no front matter. A key without a value is left out. */
  fields: JsonObject;
  body: string;
}

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^---[ \t]*$/m;
const ONE_LINE_FIELD = /^([\w-]+):[ \t]+([^\s"'|>].*)$/gm;
/** A glob in a list, which YAML takes for an alias. */
const STARRED_ITEM = /^([ \t]*- +)(\*.*)$/gm;
const LONG_DESCRIPTION =
  /^description:[ \t]+([^]*?)(?=^(?:name|tools|disallowedTools|model|color|permissionMode|allowed-tools):|(?![^]))/m;
const PLAIN_FIELD = /^([a-z][\w-]*): ([a-z](?:[^#\p{C}]*[^#\s\p{C}])?)$/iu;
const KEYWORD = /^(true|false|null)$/i;

/** Splits a file's text. Rejects with a `MercuryError` that says what is wrong, for the caller to put a name to. */
export async function parseFrontMatter(source: string): Promise<FrontMatter> {
  const text = source.replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(text);
  if (!opening) return { fields: {}, body: text.trim() };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new MercuryError("its front matter never ends; close it with a line of ---");
  // Text that was copied from a web page has no-break spaces, which YAML takes for letters.
  const yaml = rest.slice(0, closing.index).replaceAll("\u00A0", " ");
  const fields = plainFieldsIn(yaml) ?? await fieldsIn(yaml);
  return { fields, body: rest.slice(closing.index + closing[0].length).trim() };
}

/** Most front matter is a few lines of plain words, and the YAML parser would cost each start more than all else. */
function plainFieldsIn(yaml: string): JsonObject | undefined {
  const fields = new Map<string, string>();
  for (const line of yaml.split("\n").filter(Boolean)) {
    const [, key, words] = PLAIN_FIELD.exec(line) ?? [];
    if (!key || !words || fields.has(key) || KEYWORD.test(key) || KEYWORD.test(words)) return undefined;
    fields.set(key, words);
  }
  return Object.fromEntries(fields);
}

async function fieldsIn(yaml: string): Promise<JsonObject> {
  const { parseDocument } = await import("yaml");

  function read(text: string): { fields?: unknown; fault?: string } {
    const document = parseDocument(text, { logLevel: "error" });
    try {
      if (document.errors[0]) throw document.errors[0];
      // An alias may name nothing, or the value that holds it.
      return { fields: JSON.parse(JSON.stringify(document.toJS() ?? {})) };
    } catch (error) {
      return { fault: messageOf(error).replace(/:?\n.*/s, "") };
    }
  }

  // People write `description: Use when: …`, `argument-hint: [a] [b]` and `paths: *.ts`, and mean them as words.
  const asWords = (line: string, key: string, value: string) =>
    read(line).fault ? `${key}: ${JSON.stringify(value.trim())}` : line;
  // An agent's description often runs on, unindented, through examples of dialogue.
  const asOneText = (_: string, words: string) => `description: ${JSON.stringify(words.trim())}\n`;
  const asItem = (_: string, dash: string, glob: string) => dash + JSON.stringify(glob.trim());
  const mended = (text: string) => read(text.replace(ONE_LINE_FIELD, asWords).replace(STARRED_ITEM, asItem));
  const strict = read(yaml);
  const lenient = strict.fault ? mended(yaml) : strict;
  const { fields, fault } = lenient.fault ? mended(yaml.replace(LONG_DESCRIPTION, asOneText)) : lenient;
  if (fault) throw new MercuryError(`its front matter is not YAML: ${strict.fault}`);
  if (!isJsonObject(fields)) {
    throw new MercuryError("its front matter is not a set of fields; write one \"key: value\" a line");
  }
  return Object.fromEntries(Object.entries(fields as JsonObject).filter(([, value]) => value !== null));
}
