import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { MercuryError, UsageError } from "../../protocol/errors.ts";
import { CATALOGUE } from "./catalogue.ts";
import { MANIFEST } from "./layout.ts";
import { NameSchema } from "./manifest.ts";

const SKILL = `---
name: example
description: Say here what this skill does, and when to use it.
---

Write the steps here. Files beside this one can be named by their relative paths.
`;

const COMMAND = `---
description: Explain a file or an idea
argument-hint: <what>
---

Explain this to a newcomer to the project: $ARGUMENTS
`;

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** Writes a working extension, or a source that lists one, to `<parent>/<name>`, and returns that folder. */
export function scaffold(name: string, parent: string, asSource: boolean): string {
  if (!v.is(NameSchema, name)) throw new UsageError(`Cannot use the name "${name}": give 1 to 40 of a-z, 0-9 and -`);
  const folder = join(parent, name);
  if (existsSync(folder)) throw new MercuryError(`Cannot make "${folder}": it exists; give another name or --dir`);

  const about = { name, version: "0.1.0", description: "Say here what this extension does." };
  const path = asSource ? `extensions/${name}` : ".";
  const files = {
    ...(asSource && { [CATALOGUE]: json({ name, extensions: [{ ...about, path }] }) }),
    [`${path}/${MANIFEST}`]: json({ ...about, contributes: { skills: ["skills"], commands: ["commands"] } }),
    [`${path}/skills/example/SKILL.md`]: SKILL,
    [`${path}/commands/explain.md`]: COMMAND,
  };
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), content);
  }
  return folder;
}
