import filledIn from "../../../release.json" with { type: "json" };
import type { Env } from "../../workspace/place.ts";

interface Publisher {
  /** `owner/name` on GitHub. Empty until someone publishes. */
  repository: string;
  npmPackage: string;
  sdkPackage: string;
  /** The Ed25519 keys that may sign a release, as SPKI in base64. */
  publicKeys: string[];
}

/** Who publishes this program, from `release.json`. */
export const PUBLISHER: Publisher = filledIn;

/** Where releases are, laid out as on GitHub: `latest/download/<file>` and `download/v<version>/<file>`. */
export function releaseAddress(env: Env): string | undefined {
  if (env.MERCURY_RELEASE_URL) return env.MERCURY_RELEASE_URL.replace(/\/+$/, "");
  return PUBLISHER.repository ? `https://github.com/${PUBLISHER.repository}/releases` : undefined;
}
