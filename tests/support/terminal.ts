// The real program in a real pseudo-terminal, read through a terminal emulator.
import xterm from "@xterm/headless";
import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { BUILDS, ROOT } from "./world.ts";

const KEYS = {
  enter: "\r",
  // The unambiguous spelling: a bare escape byte would join the key after it.
  escape: "\x1b[27u",
  tab: "\t",
  "shift+tab": "\x1b[Z",
  backspace: "\x7f",
  space: " ",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  "shift+right": "\x1b[1;2C",
  "shift+left": "\x1b[1;2D",
  "alt+enter": "\x1b[13;3u",
};

const bytesOf = (key) => KEYS[key] ?? (key.startsWith("ctrl+") ? String.fromCharCode(key.charCodeAt(5) & 31) : key);

/**
 * Starts Mercury in a terminal. `wrap` turns its command into another, such as a shell that runs it.
 *
 *     await using terminal = openTerminal(world, ["--chat"], { env: model.env });
 *     await terminal.submit("Hello");
 *     await terminal.waitFor("Hi there");
 */
export function openTerminal(world, args = [], options = {}) {
  const { cols = 100, rows = 30, cwd = world.project, wrap = (argv) => argv } = options;
  const argv = wrap([...BUILDS[options.build ?? process.env.MERCURY_TEST_BUILD ?? "executable"], ...args]);
  const env = { ...world.env, TERM: "xterm-256color", ...options.env };
  const relay = spawn(
    join(ROOT, "node_modules", ".bin", "bun"),
    [join(ROOT, "tests", "support", "pty-relay.mjs"), JSON.stringify({ argv, cwd, env, cols, rows })],
    { env: world.env, stdio: ["pipe", "pipe", "inherit"] },
  );
  const relayClosed = once(relay, "close");
  const order = (message) => relay.stdin.write(`${JSON.stringify(message)}\n`);
  relay.stdin.on("error", () => {});

  const emulator = new xterm.Terminal({ cols, rows, scrollback: 100_000, allowProposedApi: true });
  const events = new EventEmitter();
  const chunks = [];
  emulator.onData((reply) => order({ write: reply }));
  if (options.background) {
    emulator.parser.registerOscHandler(11, () => (order({ write: `\x1b]11;rgb:${options.background}\x07` }), true));
  }
  emulator.onBell(() => terminal.bells++);
  createInterface({ input: relay.stdout }).on("line", (line) => {
    const [[name, value]] = Object.entries(JSON.parse(line));
    if (name === "pid") terminal.pid = value;
    if (name !== "data") return emulator.write("", () => events.emit(name, value));
    chunks.push(Buffer.from(value, "base64"));
    emulator.write(chunks.at(-1), () => emulator.modes.synchronizedOutputMode || events.emit("frame"));
  });

  function linesFrom(first) {
    const buffer = emulator.buffer.active;
    const lines = Array.from({ length: buffer.length - first }, (_, index) => buffer.getLine(first + index));
    return lines.map((line) => line.translateToString().trimEnd()).join("\n").trimEnd();
  }

  const terminal = {
    emulator,
    pid: undefined,
    bells: 0,
    /** Resolves to `{ code, signal }`, once all that it wrote has been read. */
    exited: Promise.all([once(events, "exit"), once(events, "drained")]).then(([[exit]]) => exit),

    /** The window as text. */
    screen: () => linesFrom(emulator.buffer.active.baseY),
    /** The scrollback and the window. */
    text: () => linesFrom(0),
    /** The same, with the lines that a narrower window wrapped joined again. */
    unwrapped() {
      const buffer = emulator.buffer.active;
      const lines = Array.from({ length: buffer.length }, (_, index) => buffer.getLine(index));
      return lines.map((line) => (line.isWrapped ? "" : "\n") + line.translateToString(true)).join("");
    },
    /** Every byte that was written. */
    raw: () => Buffer.concat(chunks).toString(),
    cursor: () => ({ x: emulator.buffer.active.cursorX, y: emulator.buffer.active.cursorY }),

    type: (text) => order({ write: text }),
    /** Takes names such as `enter`, `shift+tab` and `ctrl+c`, and single characters. */
    press: (...keys) => terminal.type(keys.map(bytesOf).join("")),
    paste: (text) => terminal.type(`\x1b[200~${text}\x1b[201~`),
    /** Types a line, sees it echoed, and presses Enter. */
    async submit(text) {
      terminal.type(text);
      await terminal.waitFor(text);
      terminal.press("enter");
    },
    resize(newCols, newRows) {
      emulator.resize(newCols, newRows);
      order({ resize: [newCols, newRows] });
    },
    /** Closes the terminal under the program, as closing its tab does. */
    hangUp: () => order({ hangUp: true }),
    kill: (signal) => process.kill(terminal.pid, signal),

    /** Resolves to the window once it holds a text, matches a pattern or satisfies a function. */
    async waitFor(wanted, timeoutMs = 30_000) {
      const isMet = typeof wanted === "function"
        ? wanted
        : (screen) => (wanted instanceof RegExp ? wanted.test(screen) : screen.includes(wanted));
      const signal = AbortSignal.timeout(timeoutMs);
      while (emulator.modes.synchronizedOutputMode || !isMet(terminal.screen())) {
        await once(events, "frame", { signal }).catch(() => {
          throw new Error(`The screen never showed ${wanted}:\n${terminal.screen()}`);
        });
      }
      return terminal.screen();
    },
    waitForGone: (text) => terminal.waitFor((screen) => !screen.includes(text)),

    async [Symbol.asyncDispose]() {
      relay.stdin.end();
      await relayClosed;
    },
  };
  return terminal;
}
