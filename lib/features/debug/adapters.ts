// The debug adapters that Mercury knows. For a program, the first that suits it and is installed is used.
import { dirname, join } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import { findProgram } from "../../workspace/find-program.ts";
import type { Place } from "../../workspace/place.ts";

export interface Adapter {
  id: string;
  /** The names that its program goes by. */
  programs: string[];
  words: string[];
  /** The ending of the source files that it runs. Without one, it debugs compiled programs. */
  ending?: string;
  /** What would run such a file from a shell. The launch is judged as that command. */
  runner?: string[];
  /** Folders of the project in which to seek it before PATH. */
  folders?: string[];
  /** Its own additions to the launch request. */
  launch?(program: string): object;
  /** For one that talks only over a socket: finds the port in what it prints. */
  port?: RegExp;
  /** Whether the program may start at the launch request, so that breakpoints must be sent ahead of it. */
  configuresFirst?: boolean;
  remedy: string;
}

export const ADAPTERS: Adapter[] = [
  {
    id: "debugpy",
    programs: ["python3", "python"],
    // As `-m debugpy.adapter`, but a project's own json.py or debugpy.py is not imported in place of the real one.
    words: ["-c", "import sys; del sys.path[0]; import runpy; runpy.run_module('debugpy.adapter', {}, '__main__')"],
    ending: ".py",
    runner: ["python3"],
    folders: [".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts"],
    launch: () => ({ console: "internalConsole", subProcess: false, variablePresentation: { special: "hide" } }),
    remedy: "It needs Python with debugpy: python3 -m pip install debugpy",
  },
  {
    id: "delve",
    programs: ["dlv"],
    words: ["dap", "--listen=127.0.0.1:0"],
    ending: ".go",
    runner: ["go", "run"],
    launch: (file) => ({
      mode: file.endsWith("_test.go") ? "test" : "debug",
      program: dirname(file),
      outputMode: "remote",
    }),
    port: /listening at: 127\.0\.0\.1:(\d+)\s/,
    remedy: "It needs dlv on PATH: go install github.com/go-delve/delve/cmd/dlv@latest",
  },
  {
    id: "lldb-dap",
    programs: ["lldb-dap", "lldb-vscode"],
    words: [],
    remedy: "It needs lldb-dap on PATH, which comes with LLVM and with Xcode",
  },
  {
    id: "gdb",
    programs: ["gdb"],
    words: ["--quiet", "--interpreter=dap"],
    configuresFirst: true,
    remedy: "It needs GDB 14 or later",
  },
];

/** The adapters that could debug a program, or the one that is named. */
export function adaptersFor(program: string, id: string | undefined): Adapter[] {
  if (id) return ADAPTERS.filter((adapter) => adapter.id === id);
  const forScript = ADAPTERS.filter(({ ending }) => ending && program.toLowerCase().endsWith(ending));
  return forScript.length > 0 ? forScript : ADAPTERS.filter(({ ending }) => !ending);
}

/** The first of these that is installed, and the words that start it. An untrusted project's own is passed over. */
export function installedAdapter(adapters: Adapter[], place: Place, trusted: boolean) {
  for (const adapter of adapters) {
    const folders = trusted ? adapter.folders?.map((folder) => join(place.cwd, folder)) : [];
    const inProject = adapter.programs.map((name) => findProgram(name, { ...place, env: {} }, folders));
    const program = [...inProject, ...adapter.programs.map((name) => findProgram(name, place))].find(Boolean);
    if (program) return { adapter, argv: [program, ...adapter.words] };
  }
  const remedies = adapters.map(({ id, remedy }) => `${id}: ${remedy}.`);
  throw new MercuryError(`Cannot debug: no adapter is installed. ${remedies.join(" ")}`);
}
