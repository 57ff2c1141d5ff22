import assert from "node:assert/strict";
import { test } from "node:test";
import { shownPath } from "../../lib/tools/paths.ts";
import { bashCandidates } from "../../lib/tools/shell/find-bash.ts";
import { absolutePath } from "../../lib/workspace/absolute-path.ts";
import { placeOf } from "../../lib/workspace/place.ts";

test("paths are understood as Windows and Git Bash spell them", () => {
  const place = placeOf("C:\\work", { USERPROFILE: "C:\\Users\\me" }, "win32");
  const paths = ["src/a.ts", "/d/data/b", "~\\c", "C:/workshop"].map((path) =>
    shownPath(absolutePath(path, place), place)
  );
  assert.deepEqual(paths, ["src\\a.ts", "D:\\data\\b", "C:\\Users\\me\\c", "C:\\workshop"]);
});

test("bash is never taken from WSL or from a relative folder", () => {
  const windows = bashCandidates(
    { Path: "C:\\Windows\\System32;D:\\Tools\\Git\\cmd", ProgramFiles: "C:\\PF" },
    "win32",
  );
  assert.deepEqual(windows.slice(0, 2), ["D:\\Tools\\Git\\bin\\bash.exe", "C:\\PF\\Git\\bin\\bash.exe"]);
  assert.deepEqual(bashCandidates({ PATH: ".:/opt/bin:" }, "darwin"), ["/opt/bin/bash", "/bin/bash", "/usr/bin/bash"]);
});
