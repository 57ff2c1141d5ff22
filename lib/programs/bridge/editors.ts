import { pathsOf, type Place } from "../../workspace/place.ts";
import { windowsVariable } from "../../workspace/windows-variable.ts";

/** In the order that they are tried. */
const EDITORS = [
  { name: "VS Code", command: "code", mac: "Visual Studio Code", windows: "Microsoft VS Code/bin" },
  {
    name: "VS Code Insiders",
    command: "code-insiders",
    mac: "Visual Studio Code - Insiders",
    macCommand: "code",
    windows: "Microsoft VS Code Insiders/bin",
  },
  { name: "Cursor", command: "cursor", mac: "Cursor", windows: "cursor/resources/app/bin" },
  { name: "VSCodium", command: "codium", mac: "VSCodium", windows: "VSCodium/bin" },
  { name: "Windsurf", command: "windsurf", mac: "Windsurf", windows: "Windsurf/bin" },
  { name: "code-server", command: "code-server" },
];

export const EDITOR_COMMANDS = EDITORS.map(({ command }) => command);

export interface Editor {
  name: string;
  program: string;
}

/** Where an installer leaves an editor's command, which it does not always put on PATH. */
function usualPaths(editor: typeof EDITORS[number], { platform, userHome, env }: Place): string[] {
  const { join } = pathsOf(platform);
  const { command, mac, macCommand = command, windows } = editor;
  if (platform === "darwin" && mac) {
    const inside = `Applications/${mac}.app/Contents/Resources/app/bin/${macCommand}`;
    return [join("/", inside), join(userHome, inside)];
  }
  if (platform === "win32" && windows) {
    const local = windowsVariable("LOCALAPPDATA", env);
    const roots = [local && join(local, "Programs"), windowsVariable("PROGRAMFILES", env)];
    return roots.flatMap((root) => (root ? join(root, windows, `${command}.cmd`) : []));
  }
  return [];
}

/** Every command that may be an editor's: first those on PATH, then those where they are usually installed. */
export function possibleEditors(place: Place): Editor[] {
  return [
    ...EDITORS.map(({ name, command }) => ({ name, program: command })),
    ...EDITORS.flatMap((editor) => usualPaths(editor, place).map((program) => ({ name: editor.name, program }))),
  ];
}
