// Passwords inside addresses, as `env` and `git remote -v` print them.
import { fieldPasswords } from "./field-passwords.ts";

const USER = String.raw`[^\s:/@"'\x60[\]]{0,100}`;
const CHARACTER = String.raw`[^\s"'\x60<>\\]`;
/** Not a variable, a placeholder, a mask of ours, a Windows path or a port. */
const REAL = String.raw`(?![$<{*(/]|%[s(]|#\{|\[masked:|\d+[/?#])`;
/** People leave `@` and `/` unescaped in a password, though seldom both. */
const PASSWORD = String.raw`(?:(?!/)${CHARACTER}){1,200}|${CHARACTER}{1,200}?(?<!/)`;
/** A forge's token often stands where the user's name would. */
const TOKEN = String.raw`(?=[\w-]{0,99}\d|glpat-|gh[pousr]_|github_pat_)[\w-]{20,200}`;
const ADDRESS = new RegExp(
  String.raw`://(?:(${TOKEN})(?=@|:x-oauth-basic@|:@)|(${USER}):${REAL}(${PASSWORD})(?=@(?!sha256:)))`,
  "g",
);
const AN_EXAMPLE = /^(pass|password|pwd|pw|x+|\.+)$/i;

export const PASSWORD_MASK = "[masked:password]";
/** The mask where a password stands, with the user before it and the host after. */
export const MASKED_ADDRESS = /(?<=:\/\/(?:([^\s:/@]*):)?)\[masked:password\](?=[^\s@]*@([\w.-]*))/g;

export interface AddressPassword {
  /** Absent for a token. */
  user?: string;
  password: string;
  host: string;
  end: number;
}

export function addressPasswords(text: string): AddressPassword[] {
  if (!text.includes("://")) return [];
  return [...text.matchAll(ADDRESS)].flatMap(({ 0: whole, 1: token, 2: user, 3: given, index }) => {
    const [password, end] = [token ?? given!, index + whole.length];
    const host = /@([\w.-]*)/.exec(text.slice(end, end + 300))![1]!;
    return password === user || AN_EXAMPLE.test(password) ? [] : { user, password, host, end };
  });
}

/** `before` is what came ahead of a text that is read in pieces. */
export function maskAddresses(text: string, before?: string): string {
  const signedOut = withMasks(text, addressPasswords(text));
  return withMasks(signedOut, fieldPasswords(signedOut, before));
}

function withMasks(text: string, passwords: Pick<AddressPassword, "password" | "end">[]): string {
  let [masked, from] = ["", 0];
  for (const { password, end } of passwords) {
    masked += text.slice(from, end - password.length) + PASSWORD_MASK;
    from = end;
  }
  return masked + text.slice(from);
}

/** The most of an address that can stand before its `@`. */
export const LONGEST_SIGN_IN = 310;

/** Where an address starts that the text's next piece could complete, or else the text's length. */
export function startOfOpenAddress(text: string): number {
  const tail = text.slice(-LONGEST_SIGN_IN);
  return text.length - (/:(\/(\/\S*)?)?$/.exec(tail)?.[0].length ?? 0);
}
