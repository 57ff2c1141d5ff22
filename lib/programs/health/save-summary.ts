import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { projectStore } from "../../workspace/project.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import { type Certificate, rowsOf } from "./certify.ts";

/** Keeps the verdict and each check's status. Where it cannot be written, the certificate has already said why. */
export function saveSummary(place: Place, certificate: Certificate): void {
  const { certSchema, verdict, ranAt, version, depth, head } = certificate;
  const checks = Object.fromEntries(rowsOf(certificate).map(({ id, status }) => [id, status]));
  const summary = JSON.stringify({ certSchema, verdict, ranAt, version, depth, head, checks }, null, 2);
  attempt(() => {
    const folder = join(projectStore(place), "health");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSafely(join(folder, "last-cert.json"), `${summary}\n`, { mode: 0o600 });
  });
}
