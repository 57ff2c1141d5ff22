// Where build tools keep downloads and state under a home. Folders of programs on the PATH are left out.
import { join } from "node:path";
import { findProgram } from "../../workspace/find-program.ts";
import type { Place } from "../../workspace/place.ts";

/** By the programs that use them. A confined command could not make them, so they are made for a first download. */
const MADE_FOR: Record<string, string> = {
  "sh": ".cache",
  "npm": ".npm",
  "pnpm": ".local/share/pnpm/store .local/state/pnpm",
  "yarn": ".yarn/berry",
  "bun": ".bun/install/cache",
  "node": ".config/configstore",
  "python3": ".config/matplotlib",
  "uv": ".local/share/uv",
  "pipenv": ".local/share/virtualenvs",
  "go": "go/pkg",
  "cargo": ".cargo/registry .cargo/git",
  "java": ".m2/repository .m2/wrapper .gradle",
  "dotnet": ".nuget .local/share/NuGet",
};

const OTHERS = `
  .android .bundle/cache .cabal/packages .cabal/store .cargo/.package-cache .cargo/.package-cache-mutate .ccache
  .composer/cache .conan2 .hex .ivy2 .konan .local/share/hatch .local/share/pdm .local/state/cabal .node-gyp
  .pnpm-store .pub-cache/hosted .pub-cache/hosted-hashes .pub-cache/_temp .rustup/downloads .rustup/tmp
  .rustup/toolchains .rustup/update-hashes .sbt/boot .stack Library/Caches Library/Developer/Xcode/DerivedData
  Library/pnpm/store .config/astro .config/nextjs-nodejs .config/Ultralytics .config/go/telemetry
  .config/.wrangler/logs .local/share/jupyter/runtime .keras/datasets .keras/models .nv .triton/cache`;

/** Settings inside those folders, which would run code in every later build. */
const SETTINGS = ".gradle/init.d .gradle/init.gradle .gradle/init.gradle.kts .gradle/gradle.properties "
  + ".config/matplotlib/matplotlibrc";

/** Variables that move one of the folders above. */
const MOVED_BY: Record<string, string> = {
  ".cache": "XDG_CACHE_HOME",
  ".config": "XDG_CONFIG_HOME",
  ".local/share": "XDG_DATA_HOME",
  ".local/state": "XDG_STATE_HOME",
  ".npm": "npm_config_cache",
  ".bun": "BUN_INSTALL",
  ".cargo": "CARGO_HOME",
  ".rustup": "RUSTUP_HOME",
  ".gradle": "GRADLE_USER_HOME",
  "go": "GOPATH",
};

/** Variables that name a cache, a build folder or an environment of their own. */
const VARIABLES =
  "MPLCONFIGDIR PIP_CACHE_DIR UV_CACHE_DIR GOCACHE GOMODCACHE CARGO_TARGET_DIR CCACHE_DIR SCCACHE_DIR HF_HOME "
  + "YARN_CACHE_FOLDER PLAYWRIGHT_BROWSERS_PATH VIRTUAL_ENV UV_PROJECT_ENVIRONMENT";

const words = (text: string) => text.trim().split(/\s+/);

export interface Caches {
  /** Made when they are missing. */
  needed: string[];
  others: string[];
  settings: string[];
}

export function cachesOf(place: Place): Caches {
  const { env, userHome } = place;
  const absolute = (variable: string) => env[variable]?.split(":").find((path) => path.startsWith("/"));
  const located = (given: string) => {
    const name = place.platform === "darwin" ? given.replace(".config/matplotlib", ".matplotlib") : given;
    const [usual, variable] = Object.entries(MOVED_BY).find(([top]) => `${name}/`.startsWith(`${top}/`)) ?? [];
    const moved = variable && absolute(variable);
    return moved ? join(moved, name.slice(usual!.length)) : join(userHome, name);
  };
  const rows = Object.entries(MADE_FOR);
  const installed = rows.filter(([program]) => findProgram(program, place));
  const pathsIn = (some: typeof rows) => some.flatMap(([, names]) => words(names)).map(located);
  return {
    needed: [...pathsIn(installed), ...words(VARIABLES).flatMap((name) => absolute(name) ?? [])],
    others: [...pathsIn(rows), ...words(OTHERS).map(located)],
    settings: words(SETTINGS).map(located),
  };
}
