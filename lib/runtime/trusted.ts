import type { Route } from "./runtime.ts";

/** The TLS options that add a route's certificates to the usual ones. */
export async function trusted({ extraCertificates }: Route): Promise<{ ca: string[] } | undefined> {
  if (!extraCertificates) return undefined;
  const { rootCertificates } = await import("node:tls");
  return { ca: [...rootCertificates, extraCertificates] };
}
