// Preloaded into Mercury. Saving a prompt that holds a cue plants a bug in the work of that session.
const process = require("node:process");

const boom = () => {
  throw new Error("a planted bug");
};
const terminal = { columns: 80, rows: 24 };
const cues = new Map(Object.entries({
  "throw-in-a-timer": () => setTimeout(boom),
  "reject-unheard": () => Promise.resolve().then(boom),
  "throw-at-output": () =>
    require("../../lib/runtime/bun.ts").runtime.spawn(["/bin/echo"], { cwd: "/", env: {}, terminal, onStdout: boom }),
}));

const { stringify } = JSON;
JSON.stringify = (value, ...rest) => {
  const text = stringify(value, ...rest);
  if (value?.type !== "input") return text;
  for (const [cue, plant] of cues) if (text.includes(cue) && cues.delete(cue)) plant();
  return text;
};

// On Bun, Mercury takes the executable for its build, and only windows of the daemon's build share a runner.
if (process.versions.bun) process.execPath = process.argv[1];
