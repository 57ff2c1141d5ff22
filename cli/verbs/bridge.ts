import { resolve } from "node:path";
import { extensionStatus, installExtension, uninstallExtension } from "../../lib/programs/bridge/bridge.ts";
import type { Launch, Verb } from "../command.ts";
import { print } from "../output.ts";

const ACTIONS = [
  { name: "install", summary: "install the extension, or bring it up to date", act: installExtension },
  { name: "status", summary: "say whether it is installed, and which version", act: extensionStatus },
  { name: "uninstall", summary: "remove it", act: uninstallExtension },
];

export default function bridge(verb: Verb, { place }: Launch): void {
  const located = (command: string) => (/[\\/]/.test(command) ? resolve(place.cwd, command) : command);
  for (const { name, summary, act } of ACTIONS) {
    verb.command(name).description(summary)
      .option("--editor <command>", "the editor's command, such as cursor; otherwise the first that works", located)
      .action(async ({ editor }) => print(await act(place, editor)));
  }
}
