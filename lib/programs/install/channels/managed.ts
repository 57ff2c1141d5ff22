import { dirname, join } from "node:path";
import { MercuryError, messageOf } from "../../../protocol/errors.ts";
import { VERSION } from "../../../protocol/version.ts";
import { download } from "../../../workspace/download.ts";
import { http } from "../../../workspace/http.ts";
import type { Env } from "../../../workspace/place.ts";
import { unpack } from "../../../workspace/unpack.ts";
import { admit } from "../admit.ts";
import { readManifest } from "../manifest.ts";
import { ARCHIVE_ROOT, archiveName, CHECKSUMS, isNewer, isVersion } from "../names.ts";
import { releaseAddress } from "../publisher.ts";
import { VersionsFolder } from "../versions-folder.ts";
import type { UpdateContext, Updater } from "./updater.ts";

interface Release {
  version: string;
  url: string;
  sha256: string;
}

/** The latest release's checksums also name its version, so no API with a rate limit is needed. */
async function latestRelease(target: string, env: Env): Promise<Release> {
  const address = releaseAddress(env);
  if (!address) {
    const remedy = "build and install it again from a newer checkout, or set MERCURY_RELEASE_URL";
    throw new MercuryError(`Cannot look for updates: this build names no publisher; ${remedy}`);
  }
  let checksums: string;
  try {
    checksums = await http(env).get(`${address}/latest/download/${CHECKSUMS}`).text();
  } catch (error) {
    throw new MercuryError(
      `Cannot look for updates at "${address}": ${messageOf(error)}; check the address and network`,
    );
  }
  for (const [, sha256 = "", name = ""] of checksums.matchAll(/([0-9a-f]{64}) [ *](mercury-v\S+)/gi)) {
    const version = name.slice("mercury-v".length, name.lastIndexOf(`-${target}.`));
    if (isVersion(version) && name === archiveName(version, target)) {
      return { version, sha256, url: `${address}/download/v${version}/${name}` };
    }
  }
  throw new MercuryError(`Cannot update: the latest release at "${address}" has no archive for ${target}`);
}

/** Updates what `mercury install` made. */
export function managedUpdater({ place, folder, allowUnsigned, onProgress }: UpdateContext): Updater {
  const versions = new VersionsFolder(dirname(folder), place);

  function ownTarget(): string {
    const target = readManifest(folder)?.target;
    if (!target) {
      throw new MercuryError(`Cannot update: the manifest in "${folder}" is damaged; run the installer again`);
    }
    return target;
  }

  async function adopt({ version, url, sha256 }: Release): Promise<void> {
    const target = ownTarget();
    const archive = join(versions.downloads, archiveName(version, target));
    await download({ url, sha256, path: archive, env: place.env, onProgress });
    const unpacked = join(versions.scratch, "unpacked");
    await unpack(archive, unpacked);
    const payload = join(unpacked, ARCHIVE_ROOT);
    await admit(payload, { version, target, allowUnsigned });
    await versions.adopt(payload, version);
  }

  return {
    previous: () => versions.previous,
    latest: async () => (await latestRelease(ownTarget(), place.env)).version,

    update: () =>
      versions.exclusively(async () => {
        // Another update may have finished while this one waited its turn.
        const from = versions.current ?? VERSION;
        const release = await latestRelease(ownTarget(), place.env);
        if (!isNewer(release.version, from)) return { status: "current", from, to: from, ...await versions.prune() };
        await adopt(release);
        return { status: "updated", from, to: release.version, ...await versions.prune() };
      }),

    rollBack: () =>
      versions.exclusively(async () => {
        const { current: from = VERSION, previous: to } = versions;
        if (!to) throw new MercuryError(`Cannot roll back: "${versions.path}" holds no previous version`);
        // If it is unsigned, that was accepted when it was installed.
        await admit(join(versions.path, to), { version: to, target: ownTarget(), allowUnsigned: true });
        await versions.switchTo(to);
        return { status: "rolled-back", from, to };
      }),
  };
}
