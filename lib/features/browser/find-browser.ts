import { findProgram } from "../../workspace/find-program.ts";
import { pathsOf, type Place } from "../../workspace/place.ts";
import { windowsVariable } from "../../workspace/windows-variable.ts";

type Where = Pick<Place, "env" | "platform" | "userHome">;

export const HOW_TO_GET_ONE = "install Chrome, Chromium or Edge (on Debian: apt install chromium), or set CHROME_PATH";

const ON_PATH = ["google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "microsoft-edge"];

/** The names and paths that a browser may have, best first. */
export function browserCandidates({ env, platform, userHome }: Where): string[] {
  if (env.CHROME_PATH) return [env.CHROME_PATH];
  const { join } = pathsOf(platform);
  if (platform === "linux") return ON_PATH;
  if (platform === "darwin") {
    const folders = ["/Applications", join(userHome, "Applications")];
    return ["Google Chrome", "Chromium", "Microsoft Edge"]
      .flatMap((name) => folders.map((folder) => join(folder, `${name}.app`, "Contents", "MacOS", name)));
  }
  const folders = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].flatMap((name) =>
    windowsVariable(name, env) ?? []
  );
  return [["Google/Chrome", "chrome.exe"], ["Chromium", "chrome.exe"], ["Microsoft/Edge", "msedge.exe"]]
    .flatMap(([maker = "", program = ""]) => folders.map((folder) => join(folder, maker, "Application", program)));
}

export function findBrowser(where: Where): string | undefined {
  return browserCandidates(where).map((name) => findProgram(name, where)).find(Boolean);
}
