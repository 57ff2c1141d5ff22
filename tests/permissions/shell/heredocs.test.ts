import assert from "node:assert/strict";
import { test } from "node:test";
import { shellEffects } from "../../../lib/permissions/shell/effects.ts";
import { placeOf } from "../../../lib/workspace/place.ts";

const place = placeOf("/home/dev/app", { HOME: "/home/dev" }, "linux");
const isRefused = (line) => shellEffects(line, place).some(({ kind }) => kind === "forbidden");

test("thousands of here-documents on one line are refused, however the line is put together", () => {
  const lines = [
    `cat${" <<E".repeat(50_000)}\n${"E\n".repeat(50_000)}`,
    "cat <<-E;".repeat(2001),
    `cat${" <<E \\\n".repeat(2001)}`,
    `x=' <<E'; ${"x=$x$x; ".repeat(11)}eval "cat $x"`,
  ];
  assert.deepEqual(lines.map(isRefused), [true, true, true, true]);
});

test("here-documents on lines of their own, here-strings and shifts are judged as ever", () => {
  const lines = ["cat <<E\nx\nE\n".repeat(2001), `cat${" <<<x".repeat(2001)}`, `cat <<E\n${"a<<1;".repeat(2000)}\nE`];
  assert.deepEqual(lines.map(isRefused), [false, false, false]);
});
