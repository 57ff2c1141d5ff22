import { createPublicKey, type KeyObject, sign } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestFiles, keyIdOf, MANIFEST, type Manifest, statementOf } from "../../lib/programs/install/manifest.ts";

/** What all the payloads of one release have in common. Without a key they are unsigned. */
export interface Stamp extends Pick<Manifest, "version" | "builtAt" | "sourceTree"> {
  key?: KeyObject;
}

/** Writes the manifest of whatever files a folder holds, which makes it a payload. */
export async function seal(folder: string, target: string, { key, ...facts }: Stamp): Promise<void> {
  const manifest: Manifest = { ...facts, target, files: await digestFiles(folder, target) };
  if (key) {
    const value = sign(null, statementOf(manifest), key).toString("base64");
    manifest.signature = { algorithm: "ed25519", keyId: keyIdOf(createPublicKey(key)), value };
  }
  writeFileSync(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
}
