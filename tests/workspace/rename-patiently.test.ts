import assert from "node:assert/strict";
import { test } from "node:test";
import { renamePatiently } from "../../lib/workspace/rename-patiently.ts";

/** The errors that are left unmet after a rename that fails with each in turn. */
function leftOf(platform, ...codes) {
  renamePatiently("a", "b", platform, () => {
    if (codes.length > 0) throw Object.assign(new Error(), { code: codes.shift() });
  });
  return codes;
}

test("a rename waits for a file that is in use, on Windows alone", () => {
  assert.deepEqual(leftOf("win32", "EBUSY", "EPERM", "EACCES"), []);
  assert.throws(() => leftOf("win32", "EBUSY", "ENOENT"), { code: "ENOENT" });
  assert.throws(() => leftOf("linux", "EBUSY"), { code: "EBUSY" });
});
