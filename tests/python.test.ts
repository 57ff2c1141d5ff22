// Ruff, as WebAssembly, so that no Python is needed. `npm run format` runs this with `--write`.
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/world.ts";

const FILES = ["examples", "integrations", "tests/live"]
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((file) => join(ROOT, top, file)))
  .filter((file) => file.endsWith(".py"));

test("the Python files are formatted, and pass the linter", () => {
  const settings = { "line-length": 120, "target-version": "py312", lint: { select: ["E", "F", "W", "B", "UP"] } };
  const ruff = new Workspace(settings, PositionEncoding.Utf16);
  const faults = FILES.flatMap((file) => {
    if (Deno.args.includes("--write")) writeFileSync(file, ruff.format(readFileSync(file, "utf8")));
    const text = readFileSync(file, "utf8");
    const found = ruff.check(text).map(({ start_location, message }) => `${file}:${start_location.row}: ${message}`);
    return ruff.format(text) === text ? found : [...found, `${file}: run npm run format`];
  });
  assert.deepEqual(faults, []);
});
