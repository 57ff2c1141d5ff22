import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKSUMS } from "../../lib/programs/install/names.ts";
import { fileDigest } from "../../lib/workspace/download.ts";
import { formula } from "./formula.ts";

/** Writes what leads users to the archives in a folder: the one-liners, the checksums and the formula. */
export async function writeIndexFiles(out: string, address: string | undefined): Promise<void> {
  for (const name of ["install.sh", "install.ps1"]) {
    const script = readFileSync(join(import.meta.dirname!, "..", name), "utf8");
    writeFileSync(join(out, name), script.replace(/(?<=published ?= ?)''/, () => `'${address ?? ""}'`));
  }
  const digests = new Map<string, string>();
  for (const name of readdirSync(out).filter((name) => /^(mercury-v|install\.)/.test(name)).sort()) {
    digests.set(name, await fileDigest(join(out, name)));
  }
  writeFileSync(join(out, CHECKSUMS), [...digests].map(([name, digest]) => `${digest}  ${name}\n`).join(""));
  if (address) writeFileSync(join(out, "mercury.rb"), formula(address, digests));
}
