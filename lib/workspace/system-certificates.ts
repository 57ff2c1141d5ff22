import { readFileSync } from "node:fs";
import tls from "node:tls";
import { attempt } from "../protocol/errors.ts";
import type { Env } from "./place.ts";

/** Where Debian, Red Hat, SUSE and Alpine keep theirs. Node 20 cannot ask the system. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** The roots that this machine trusts, as PEM: those of the keychain or Windows' store, and OpenSSL's bundle. */
export function systemCertificates({ SSL_CERT_FILE: own }: Env): string {
  const bundle = (own ? [own] : BUNDLES).map((file) => attempt(() => readFileSync(file, "utf8"))).find(Boolean);
  return [...attempt(() => tls.getCACertificates("system")) ?? [], bundle ?? ""].join("\n");
}
