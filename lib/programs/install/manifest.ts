// A payload is a folder of released files. Its manifest lists their digests, and the publisher signs that list.
import { Buffer } from "node:buffer";
import { createHash, createPublicKey, type KeyObject, verify } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { fileDigest } from "../../workspace/download.ts";
import { readText } from "../../workspace/read-text.ts";
import { isVersion, NODE_TARGET } from "./names.ts";
import { PUBLISHER } from "./publisher.ts";

export const MANIFEST = "manifest.json";

const Manifest = v.object({
  version: v.pipe(v.string(), v.check(isVersion)),
  target: v.pipe(v.string(), v.regex(/^[a-z0-9-]+$/)),
  builtAt: v.string(),
  /** The git tree that it was built from. */
  sourceTree: v.string(),
  /** The SHA-256 of every other file, by its path with forward slashes. */
  files: v.record(v.string(), v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/))),
  signature: v.optional(v.unknown()),
});
export type Manifest = v.InferOutput<typeof Manifest>;

const Signature = v.object({
  algorithm: v.literal("ed25519"),
  keyId: v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/)),
  value: v.pipe(v.string(), v.regex(/^[A-Za-z0-9+/]{86}==$/)),
});

export interface Finding {
  verdict: "signed" | "unsigned" | "unrecognized-key" | "malformed" | "tampered";
  /** The evidence, as a clause. */
  detail: string;
}

/** The bytes that are signed. They do not depend on how the manifest is laid out. */
export function statementOf({ version, target, builtAt, sourceTree, files }: Manifest): Uint8Array {
  const digests = Object.keys(files).sort().map((path) => [path, files[path]]);
  return Buffer.from(JSON.stringify(["mercury release 1", version, target, builtAt, sourceTree, digests]));
}

export const keyIdOf = (publicKey: KeyObject) =>
  createHash("sha256").update(publicKey.export({ type: "spki", format: "der" })).digest("hex").slice(0, 16);

/** A payload's manifest, unless it is absent or is not one. */
export function readManifest(folder: string): Manifest | undefined {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Manifest), readText(join(folder, MANIFEST)));
  return parsed.success ? parsed.output : undefined;
}

/** Judges the manifest alone, which is quick. */
export function checkSignature(manifest: Manifest | undefined): Finding {
  if (!manifest) return { verdict: "malformed", detail: `its ${MANIFEST} is missing or damaged` };
  if (manifest.signature === undefined) return { verdict: "unsigned", detail: "it carries no signature" };
  const block = v.safeParse(Signature, manifest.signature);
  if (!block.success) return { verdict: "malformed", detail: "its signing block is damaged" };

  const { keyId, value } = block.output;
  const key = PUBLISHER.publicKeys
    .map((spki) => createPublicKey({ key: Buffer.from(spki, "base64"), format: "der", type: "spki" }))
    .find((each) => keyIdOf(each) === keyId);
  if (!key) return { verdict: "unrecognized-key", detail: `it is signed by the unknown key ${keyId}` };
  return verify(null, statementOf(manifest), key, Buffer.from(value, "base64"))
    ? { verdict: "signed", detail: `it is signed by the key ${keyId}` }
    : { verdict: "tampered", detail: "its manifest is not the one that was signed" };
}

/** The digests of a payload's files as they are now. Whatever is not a plain file or folder gets an empty one. */
export async function digestFiles(folder: string, target: string): Promise<Record<string, string>> {
  // npm puts a package's dependencies inside it.
  const unlisted = target === NODE_TARGET ? [MANIFEST, "node_modules"] : [MANIFEST];
  const digests: [string, string][] = [];
  async function visit(prefix: string): Promise<void> {
    for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (unlisted.includes(path) || entry.name === ".DS_Store") continue;
      if (entry.isDirectory()) await visit(`${path}/`);
      else digests.push([path, entry.isFile() ? await fileDigest(join(folder, path)) : ""]);
    }
  }
  await visit("");
  return Object.fromEntries(digests);
}

/** Judges the signature and every byte: a file that was changed, added or removed makes the payload `tampered`. */
export async function checkPayload(folder: string): Promise<Finding> {
  const manifest = readManifest(folder);
  const finding = checkSignature(manifest);
  if (!manifest || (finding.verdict !== "signed" && finding.verdict !== "unsigned")) return finding;
  const found = await digestFiles(folder, manifest.target);
  const differing = Object.keys({ ...manifest.files, ...found }).find((path) => manifest.files[path] !== found[path]);
  if (differing === undefined) return finding;
  return { verdict: "tampered", detail: `its file "${differing}" does not match the manifest` };
}
