// The model quotes a file as it saw it, masks and all. An edit may keep a secret that its file already holds.
import { addressPasswords, MASKED_ADDRESS } from "../address-passwords.ts";
import { fieldPasswords, MASKED_FIELD } from "../field-passwords.ts";
import { linesOf, maskOf, type Secrets } from "../secrets.ts";

const soleOf = (values: string[]) => (new Set(values).size === 1 ? values[0] : undefined);

/** An input with each mask replaced by the one secret that it stands for in `content`, and the secrets put back. */
export function unmasked<Input>(input: Input, content: string, secrets: Secrets): { input: Input; restored: string[] } {
  const restored: string[] = [];
  const [passwords, fields] = [addressPasswords(content), fieldPasswords(content)];

  function restore(mask: string, ...candidates: string[][]): string {
    // A file can hold the very text of a mask.
    const secret = content.includes(mask) ? undefined : candidates.map(soleOf).find(Boolean);
    if (secret) restored.push(secret);
    return secret ?? mask;
  }

  function inText(text: string): string {
    for (const [name, value] of secrets) {
      text = text.replaceAll(
        maskOf(name),
        (mask) => restore(mask, linesOf(value).filter((line) => content.includes(line))),
      );
    }
    text = text.replace(MASKED_ADDRESS, (mask, user: string | undefined, host: string) => {
      const ofUser = passwords.filter((each) => each.user === user);
      const narrowing = [ofUser.filter((each) => each.host === host), ofUser, passwords];
      return restore(mask, ...narrowing.map((some) => some.map(({ password }) => password)));
    });
    return text.replace(MASKED_FIELD, (mask, ofPassword: string | undefined, ofKey: string, at: number) => {
      const named = fields.filter(({ name }) => name === (ofPassword ?? ofKey).toLowerCase());
      const lead = text.slice(0, at).split(/[\s"'`]|\[masked:password\]/).at(-1)!;
      const placed = named.filter(({ password, end }) => content.endsWith(lead + password, end));
      return restore(mask, ...[placed, named].map((some) => some.map(({ password }) => password)));
    });
  }

  const reviver = (_: string, value: unknown) => (typeof value === "string" ? inText(value) : value);
  return { input: JSON.parse(JSON.stringify(input), reviver), restored };
}
