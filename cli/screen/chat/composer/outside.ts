// What the editor needs from outside the terminal: the clipboard, image files and the user's own editor.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MercuryError } from "../../../../lib/protocol/errors.ts";
import type { Part } from "../../../../lib/protocol/messages.ts";
import { readImage } from "../../../../lib/tools/files/read-image.ts";
import { imageFormatOf } from "../../../../lib/workspace/images/formats.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { readText } from "../../../../lib/workspace/read-text.ts";

const powershell = (script: string) => ["powershell.exe", "-NoProfile", "-Sta", "-Command", script];

const CLIPBOARDS = {
  darwin: {
    copy: ["pbcopy"],
    saveImage: [
      "osascript",
      "-e",
      "write (the clipboard as «class PNGf») to "
      + "(open for access POSIX file (system attribute \"IMAGE_FILE\") with write permission)",
    ],
  },
  win32: {
    copy: powershell("[Console]::InputEncoding = [Text.Encoding]::UTF8; Set-Clipboard ([Console]::In.ReadToEnd())"),
    saveImage: powershell("(Get-Clipboard -Format Image).Save($env:IMAGE_FILE, 'Png')"),
  },
  wayland: { copy: ["wl-copy"], saveImage: ["sh", "-c", "wl-paste --type image/png > \"$IMAGE_FILE\""] },
  x11: {
    copy: ["xclip", "-selection", "clipboard"],
    saveImage: ["sh", "-c", "xclip -selection clipboard -target image/png -out > \"$IMAGE_FILE\""],
  },
};

/** The commands that reach this computer's clipboard, where it has one. */
export function clipboardOf({ platform, env }: Pick<Place, "platform" | "env">) {
  if (platform !== "linux") return CLIPBOARDS[platform];
  if (env.WAYLAND_DISPLAY) return CLIPBOARDS.wayland;
  return env.DISPLAY ? CLIPBOARDS.x11 : undefined;
}

/** Runs in the user's home, since Windows looks for a program in the working folder first. */
function succeeds([program, ...words]: string[], place: Place, input = "", env = place.env): boolean {
  const options = { cwd: place.userHome, env, input, timeout: 5000 };
  return spawnSync(program!, words, { ...options, stdio: ["pipe", "ignore", "ignore"] }).status === 0;
}

function withTempFile<Result>(name: string, work: (path: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), "mercury-"));
  try {
    return work(join(folder, name));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Says whether a clipboard program took the text. */
export function copyText(text: string, place: Place): boolean {
  const command = clipboardOf(place)?.copy;
  return command !== undefined && succeeds(command, place, text);
}

/** An image file as a prompt carries it, shrunk if need be. The file is read before this returns. */
export async function imageParts(path: string, place: Place): Promise<Part[]> {
  const format = imageFormatOf(readFileSync(path));
  if (!format) throw new MercuryError(`Cannot attach "${path}": it is not a PNG, JPEG, GIF or WebP image`);
  return (await readImage(path, format, { place, mask: String })).content;
}

export function clipboardImage(place: Place): Promise<Part[]> {
  const command = clipboardOf(place)?.saveImage;
  return withTempFile("image.png", (path) => {
    if (command && succeeds(command, place, "", { ...place.env, IMAGE_FILE: path })) return imageParts(path, place);
    const needs = place.platform === "linux" ? " (reading it takes wl-paste or xclip)" : "";
    throw new MercuryError(
      `Cannot paste an image: the clipboard gave none${needs}; paste an image file's path instead`,
    );
  });
}

/** Opens a text in the user's editor, and gives what was saved. The variable may hold flags, as in `code --wait`. */
export function editOutside(text: string, { env, platform, userHome }: Place): string {
  const editor = env.VISUAL || env.EDITOR || (platform === "win32" ? "notepad" : "vi");
  return withTempFile("prompt.md", (path) => {
    writeFileSync(path, text);
    const command = `${editor} ${platform === "win32" ? "\"%PROMPT_FILE%\"" : "\"$PROMPT_FILE\""}`;
    const options = { shell: true, cwd: userHome, env: { ...env, PROMPT_FILE: path } };
    if (spawnSync(command, { ...options, stdio: "inherit" }).status === 0) return readText(path)?.trimEnd() ?? "";
    throw new MercuryError(`Cannot edit the draft: "${editor}" failed; set EDITOR to an editor that you have`);
  });
}
