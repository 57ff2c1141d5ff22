// Which program this is, where it came from, and whether it is as it was released.
import { runtime } from "#runtime";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { buildOf } from "../../../client/daemon-home.ts";
import { binFolder } from "../../install/launchers.ts";
import type { Finding as Signing } from "../../install/manifest.ts";
import type { Channel } from "../../install/origin.ts";
import { checkOwnPayload } from "../../install/provenance.ts";
import { CURRENT, readPointer } from "../../install/versions-folder.ts";
import { type Check, fail, type Finding, info, ok, stale, warn } from "../check.ts";
import type { HealthContext } from "../context.ts";

const REINSTALL = "Install Mercury again from a release that you trust";

const ORIGINS: Record<Channel, string> = {
  managed: "installed by mercury install",
  homebrew: "installed by Homebrew",
  npm: "installed by npm",
  archive: "a release that was unpacked and not installed",
  source: "built from source",
};

function buildIdentity({ provenance: { version, manifest } }: HealthContext): Finding {
  if (manifest && manifest.version !== version) {
    return fail(`this program is ${version}, and its manifest describes ${manifest.version}`, REINSTALL);
  }
  const release = manifest ? ` for ${manifest.target}, built at ${manifest.builtAt}` : "";
  return ok(`Mercury ${buildOf(runtime.selfCommand())}${release}`);
}

function freshnessOfSource(folder: string): Finding {
  const program = runtime.selfCommand().at(-1)!;
  if (program.endsWith(".ts")) return ok("it runs straight from its source");
  const root = join(folder, "..");
  if (!existsSync(join(root, "cli", "main.ts"))) return info("its source is not beside it, to compare with");
  const builtAt = statSync(program).mtimeMs;
  const changed = ["cli", "lib"]
    .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((file) => join(top, String(file))))
    .find((file) => file.endsWith(".ts") && statSync(join(root, file)).mtimeMs > builtAt);
  if (changed) return stale(`${changed} has changed since this build`, `Run npm run build in "${root}"`);
  return ok("no source file is newer than this build");
}

function buildFresh({ provenance: { channel, folder, version } }: HealthContext): Finding {
  if (channel === "source") return freshnessOfSource(folder);
  if (channel !== "managed") return info(`release ${version}; mercury update looks for a newer one`);
  const current = readPointer(join(folder, "..", CURRENT));
  if (current === version) return ok(`${version} is the installed version`);
  if (!current) return warn(`${CURRENT} names no version`, REINSTALL);
  return stale(`this is ${version}, and ${current} is installed`, "Start Mercury again, with the mercury command");
}

function installProvenance({ provenance: { channel, folder } }: HealthContext): Finding {
  const evidence = `${ORIGINS[channel]}, in "${folder}"`;
  if (channel === "archive") return warn(evidence, "Run mercury install, so that it can be updated and rolled back");
  return channel === "source" ? info(evidence) : ok(evidence);
}

function commandOnPath({ provenance: { commandOnPath, channel, folder }, place }: HealthContext): Finding {
  if (commandOnPath) return ok(commandOnPath);
  const wanted = channel === "managed" ? binFolder(place) : folder;
  return warn("no mercury command is on PATH", `Add "${wanted}" to PATH, and open a new terminal`);
}

function signing({ verdict, detail }: Signing, { provenance }: HealthContext): Finding {
  const evidence = `${verdict}: ${detail}`;
  if (verdict === "signed") return ok(evidence);
  if (provenance.channel === "source") return info(evidence);
  if (verdict === "unsigned") return warn(evidence, `${REINSTALL}, unless you built this one yourself`);
  return (verdict === "tampered" || verdict === "malformed" ? fail : warn)(evidence, REINSTALL);
}

export const IDENTITY: Check[] = [
  { id: "build-identity", label: "Build", probe: "configuration", run: buildIdentity },
  { id: "build-fresh", label: "Freshness", probe: "configuration", run: buildFresh },
  { id: "install-provenance", label: "Install", probe: "configuration", run: installProvenance },
  { id: "command-on-path", label: "Command on PATH", probe: "configuration", run: commandOnPath },
  {
    id: "artifact-signature",
    label: "Signature",
    probe: "functional",
    run: (context) => signing(context.provenance.signature, context),
  },
  {
    id: "artifact-signature-payload",
    label: "Signed files",
    probe: "functional",
    deep: true,
    run: async (context) => signing(await checkOwnPayload(), context),
  },
];
