// Passwords that an address's query or a connection string gives by name, as in `?password=` and `;Pwd=`.
import { isLoopback } from "../workspace/loopback.ts";

const PASSWORD = String.raw`(?:[a-z]{1,12}[_-]?)?passw(?:or)?d|pwd|pass|passphrase`;
const KEY = String.raw`(?:(?:client|api|app)[_-]?)?secret|(?:(?:access|auth|api|private|refresh)[_-]?)?token`
  + String.raw`|(?:api|access|secret|account|sharedaccess)[_-]?key`;
const NAME = String.raw`[?&;] ?(?:(${PASSWORD})|(${KEY}))=`;
const CHARACTER = String.raw`[^\s&;"'\x60<>\\]`;

/** The most that a field can take, and that is searched before one for the address that it is part of. */
export const LONGEST_FIELD = 2000;

/** Its value is not a variable, a placeholder or a mask of ours, and leaves out the punctuation that follows it. */
const FIELD = new RegExp(
  String.raw`${NAME}(?![$<{*(=[]|%[s(]|#\{)(${CHARACTER}{1,${LONGEST_FIELD}}(?<![.,:)\]}]))`,
  "gi",
);
const OPEN_FIELD = new RegExp(String.raw`(?:${NAME}${CHARACTER}*|[?&;] ?[\w-]{0,24})$`, "i");
export const MASKED_FIELD = new RegExp(String.raw`(?<=${NAME})\[masked:password\]`, "gi");

const A_SETTING = /\b(server|host|data source|database|user id|uid|endpoint|accountname)=[^;]*;/i;
const SHORTEST_KEY = 8;
const NO_VALUE = /^(password|x+|true|false|null|your[_-][a-z_-]+)$/i;

export interface FieldPassword {
  name: string;
  password: string;
  end: number;
}

/** Whether a field is part of an address or a connection string, and not of code. `lead` ends with its `?`, `&` or `;`. */
function isSecretAfter(lead: string, name: string): boolean {
  const line = lead.slice(lead.lastIndexOf("\n") + 1);
  if (line.endsWith(";") && A_SETTING.test(line)) return true;
  const address = line.split(/[\s"'`<>]/).at(-1)!;
  const [, host] = /:\/\/(?:[^/?@]*@)?(\[[^\]]*\]|[^/?:;]*)/.exec(address) ?? [];
  // A local server such as Jupyter prints the address that opens it, which the model must be able to follow.
  if (host !== undefined) return name !== "token" || !isLoopback(host);
  return !line.endsWith(";") && /\/[\w.~%-]*\?/.test(address);
}

/** `before` is what came ahead of a text that is read in pieces. */
export function fieldPasswords(text: string, before = ""): FieldPassword[] {
  const found: FieldPassword[] = [];
  for (const { 0: whole, 1: ofPassword, 2: ofKey, 3: password = "", index } of text.matchAll(FIELD)) {
    if (NO_VALUE.test(password) || (ofKey && password.length < SHORTEST_KEY)) continue;
    const name = (ofPassword ?? ofKey!).toLowerCase();
    const lead = index < LONGEST_FIELD
      ? before + text.slice(0, index + 1)
      : text.slice(index - LONGEST_FIELD, index + 1);
    if (isSecretAfter(lead, name)) found.push({ name, password, end: index + whole.length });
  }
  return found;
}

/** A variable holds no code, so any such field in it counts. */
export const firstFieldPassword = (value: string): string | undefined => [...value.matchAll(FIELD)][0]?.[3];

/** Where a field starts that a cut at `cut` might split, or else `cut`. */
export function startOfOpenField(text: string, cut: number): number {
  if (/[\s?&;]/.test(text[cut] ?? "") && !text.startsWith("; ", cut - 1)) return cut;
  return cut - (OPEN_FIELD.exec(text.slice(Math.max(0, cut - LONGEST_FIELD), cut))?.[0].length ?? 0);
}
