// The command's packages: one for each executable, and the one that users name, which depends on them all optionally.
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NPM_LAUNCHER } from "../../lib/programs/install/channels/npm.ts";
import { NODE_TARGET } from "../../lib/programs/install/names.ts";
import { PUBLISHER } from "../../lib/programs/install/publisher.ts";
import project from "../../package.json" with { type: "json" };
import { pack } from "./pack.ts";
import { seal, type Stamp } from "./seal.ts";
import { type Target, TARGETS } from "./targets.ts";

const { npmPackage, repository } = PUBLISHER;

const COMMAND_README = `${project.description}. It works with any model, under permissions that you can predict.

\`\`\`sh
npm install -g ${npmPackage}
mercury                               # the chat, which helps you to sign in
mercury run "Explain this repository" # one headless turn
mercury update
\`\`\`

It needs Node ${project.engines.node}, and an API key or a local model. It runs no install script.`;

/**
 * Writes a package's README, and a package.json with what all our packages share. Returns the name that `npm pack`
 * would give its tarball.
 */
export function describePackage(folder: string, name: string, version: string, readme: string, fields: object): string {
  const manual = repository ? `\n[The manual](https://github.com/${repository}#manual) has the rest.\n` : "";
  writeFileSync(join(folder, "README.md"), `# ${name}\n\n${readme}\n${manual}`);
  const home = repository ? { repository: { type: "git", url: `git+https://github.com/${repository}.git` } } : {};
  const all = { name, version, description: project.description, ...home, ...fields };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(all, null, 2)}\n`);
  return `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
}

/** Makes a tarball in `out` of a folder that holds a target's executable. */
export async function packExecutable(folder: string, target: Target, stamp: Stamp, out: string): Promise<void> {
  const { name, platform, arch, libc } = target;
  const fields = { os: [platform], cpu: [arch], libc: libc && [libc], preferUnplugged: true };
  const readme = `Mercury's executable for ${name}. Install \`${npmPackage}\`, which picks the one for your machine.`;
  const tarball = describePackage(folder, `${npmPackage}-${name}`, stamp.version, readme, fields);
  await seal(folder, name, stamp);
  await pack(folder, "package", join(out, tarball));
}

/** Makes a tarball in `out` of a folder that holds the Node bundle. */
export async function packCommand(folder: string, stamp: Stamp, out: string): Promise<void> {
  copyFileSync(join(import.meta.dirname!, "../../npm/cli", NPM_LAUNCHER), join(folder, NPM_LAUNCHER));
  const tarball = describePackage(folder, npmPackage, stamp.version, COMMAND_README, {
    bin: { mercury: NPM_LAUNCHER },
    engines: project.engines,
    dependencies: { "@vscode/ripgrep": project.devDependencies["@vscode/ripgrep"] },
    optionalDependencies: Object.fromEntries(TARGETS.map(({ name }) => [`${npmPackage}-${name}`, stamp.version])),
  });
  await seal(folder, NODE_TARGET, stamp);
  await pack(folder, "package", join(out, tarball));
}
