// Preloaded into the Node bundle. Saving a prompt that holds a cue plants a bug in the work of that session.
const fs = require("node:fs");

const boom = () => {
  throw new Error("a planted bug");
};
const CUES = {
  "throw-in-a-timer": () => setTimeout(boom),
  "reject-unheard": () => Promise.resolve().then(boom),
};

const { appendFileSync } = fs;
fs.appendFileSync = (file, text, ...rest) => {
  for (const [cue, plant] of Object.entries(CUES)) if (String(text).includes(cue)) plant();
  return appendFileSync(file, text, ...rest);
};
require("node:module").syncBuiltinESMExports();
