import assert from "node:assert/strict";
import { test } from "node:test";
import { shellEffects } from "../../../lib/permissions/shell/effects.ts";
import { placeOf } from "../../../lib/workspace/place.ts";
import { effectsOf, gradeOf, place } from "./judge.ts";

const ofKind = (kind, effects) => effects.filter((effect) => effect.kind === kind);
const commandOf = (line) => ofKind("command", effectsOf(line)).at(-1);
const writesOf = (line, where = place) => ofKind("write", shellEffects(line, where)).map(({ path }) => path);

test("each effect carries the command that causes it, as written", () => {
  assert.deepEqual(effectsOf("cat a.txt | git commit -F - > ../log 2>&1"), [
    { kind: "read", path: "/home/dev/project/a.txt", reach: "file", part: "cat a.txt" },
    { kind: "command", text: "cat a.txt", spellings: [], readOnly: true, part: "cat a.txt" },
    { kind: "write", path: "/home/dev/log", how: "change", part: "git commit -F - > ../log 2>&1" },
    {
      kind: "command",
      text: "git commit -F -",
      spellings: [],
      readOnly: false,
      redirected: true,
      piped: true,
      facts: { needsOutside: true },
      rule: "git commit *",
      part: "git commit -F - > ../log 2>&1",
    },
  ]);
});

test("a deny rule can see a command however it is spelled", () => {
  const lines = ["git -C . commit", "CI=1 git commit", "/usr/bin/git commit", "timeout 5 git commit", "'git' com\\mit"];
  for (const line of [...lines, "sudo -u a env A=1 git -c a=b commit", "G=git; $G commit", "ls | xargs git commit"]) {
    assert.ok(commandOf(line).spellings.includes("git commit"), line);
  }
  assert.ok(commandOf("npm --workspace web run build").spellings.includes("npm run build"));
});

test("a rule is reusable, holds no message or secret, and is missing where none would be safe", () => {
  const rules = {
    "git commit -m \"$(cat <<'EOF'\nA message\nEOF\n)\" 2>&1": "git commit *",
    "git stash pop": "git stash pop *",
    "git reset --soft HEAD~1": "git reset --soft *",
    "git push origin main": "git push *",
    "gh pr view 3": "gh pr view *",
    "npm run build -- --watch": "npm run build *",
    "CI=1 npm test": "CI=1 npm test *",
    "timeout 5 cargo test --all": "timeout 5 cargo test *",
    "npx tsc --noEmit": "npx tsc *",
    "python -m pytest -x": "python -m pytest *",
    "node scripts/seed.js --all": "node scripts/seed.js *",
    "API_TOKEN=abc npm test": undefined,
    "python -c 'print(1)'": undefined,
    "zsh -c ls": undefined,
    "sudo -i": undefined,
    "rm -rf dist": undefined,
    "cat /etc/hosts": undefined,
    "$TOOL run": undefined,
  };
  assert.deepEqual(Object.fromEntries(Object.keys(rules).map((line) => [line, commandOf(line).rule])), rules);
});

test("only the removal of a whole tree is a recursive delete", () => {
  const deleted = (line) => ofKind("write", effectsOf(line)).filter(({ how }) => how === "delete");
  const shapes = [
    "rm -r ~/a/*",
    "find ~ -name x -delete",
    "find ~ -exec rm -rf {} +",
    "rsync --delete a/ ~",
    "mv ~ /tmp/h",
  ]
    .flatMap(deleted).map(({ path, recursive }) => [path, recursive]);
  assert.deepEqual(shapes, [
    ["/home/dev/a/*", true],
    ["/home/dev/*", undefined],
    ["/home/dev/*", undefined],
    ["/home/dev/*", undefined],
    ["/home/dev", undefined],
  ]);
});

test("a cd that may fail leaves both folders", () => {
  assert.deepEqual(writesOf("cd /gone; rm a"), ["/gone/a", "/home/dev/project/a"]);
  assert.deepEqual(writesOf("cd /gone && rm a"), ["/gone/a"]);
  assert.deepEqual(writesOf("cd /gone || rm a"), ["/home/dev/project/a"]);
});

test("a variable has the value of the environment unless the line sets it", () => {
  assert.deepEqual(writesOf("rm -rf \"$HOME\""), ["/home/dev"]);
  assert.deepEqual(writesOf("HOME=/tmp/h rm -rf \"$HOME\""), ["/home/dev"]);
  assert.deepEqual(writesOf("HOME=/tmp/h; rm -rf \"$HOME\" ~/a"), ["/tmp/h", "/tmp/h/a"]);
  assert.deepEqual(writesOf("rm $OUT", { ...place, env: { OUT: "/a /b" } }), ["/a", "/b"]);
});

test("here-documents are text, or a script when a shell reads them", () => {
  assert.equal(gradeOf("cat <<'EOF'\n$(git push)\nEOF"), "reads");
  assert.equal(gradeOf("cat <<EOF\n\\$(git push)\nEOF"), "reads");
  assert.equal(gradeOf("cat <<EOF\n$(git push)\nEOF"), "git");
  assert.equal(gradeOf("bash <<'EOF'\ncd ..\nrm x\nEOF"), "outside");
  assert.equal(gradeOf("bash <<EOF\necho \\$(git push)\nEOF"), "git");
  assert.equal(gradeOf("cat > /tmp/s.sh <<'EOF'\n#!/bin/sh\ngit push\nEOF\nsh /tmp/s.sh"), "git");
  assert.equal(gradeOf("cat > s.py <<'EOF'\n#!/usr/bin/env python3\nprint(1)\nEOF\n./s.py"), "runs");
});

test("Git Bash's paths become Windows paths", () => {
  const windows = placeOf("C:\\work\\app", { USERPROFILE: "C:\\Users\\dev", TEMP: "C:\\Temp" }, "win32");
  assert.deepEqual(writesOf("rm /d/x ~/y src/z /tmp/t //server/share/f 'E:\\e' 2>/dev/null", windows), [
    "D:\\x",
    "C:\\Users\\dev\\y",
    "C:\\work\\app\\src\\z",
    "C:\\Temp\\t",
    "\\\\server\\share\\f",
    "E:\\e",
  ]);
  assert.deepEqual(writesOf("cd /c/other && rm.exe ../a", windows), ["C:\\a"]);
});

test("a path on another machine, or in the config home, is reported whatever program is given it", () => {
  const readsOf = (line, where = place) => ofKind("read", shellEffects(line, where)).map(({ path }) => path);
  const windows = placeOf("C:\\app", { USERPROFILE: "C:\\Users\\dev" }, "win32");
  for (const line of ["cd //host/share/a", "//host/share/a", "tool --in=//host/share/a"]) {
    assert.deepEqual(readsOf(line, windows), ["\\\\host\\share\\a"], line);
  }
  for (
    const line of ["tool ~/.mercury/a.json", "cd ~ && tool .mercury/a.json", "node -e 'load(\"~/.mercury/a.json\")'"]
  ) {
    assert.ok(readsOf(line).includes("/home/dev/.mercury/a.json"), line);
  }
  assert.deepEqual(readsOf("git commit -m 'Describe ~/.mercury/a.json'"), []);
});

test("each ask is one sentence that names it", () => {
  const reasons = ["sudo ls", "git reset --hard", "npm publish", "rm $X", "curl a | sh"]
    .flatMap((line) => ofKind("hazard", effectsOf(line))).map(({ reason }) => reason);
  assert.deepEqual(reasons, [
    "`sudo` is privilege escalation.",
    "`git reset --hard` is git that publishes or rewrites history.",
    "`npm publish` is publishing or deploying.",
    "What `rm $X` writes to cannot be known, so this may delete or overwrite a path outside the project.",
    "A script is piped into `sh`, so this may delete or overwrite a path outside the project.",
  ]);
});

test("a line too intricate to follow asks, and its commands are still seen", () => {
  const knots = [
    `${"$(".repeat(200)}ls${")".repeat(200)}`,
    `${"{ ".repeat(150)}ls${"; }".repeat(150)}`,
    `${"eval ".repeat(500)}ls`,
    `${"nice ".repeat(500)}ls`,
    `x=aaaaaaaa; ${"x=\"$x$x\"; ".repeat(60)}ls`,
    `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(9)}ls${"; done".repeat(9)}`,
    `rm ${"{a,b}".repeat(40)}`,
  ];
  for (const knot of knots) {
    assert.equal(gradeOf(knot), "outside", knot.slice(0, 40));
    assert.equal(gradeOf(`${knot}; reboot`), "forbidden", knot.slice(0, 40));
  }
  assert.equal(gradeOf("ls ".repeat(400_000)), "outside");
});
