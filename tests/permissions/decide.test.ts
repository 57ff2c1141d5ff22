import * as fc from "fast-check";
import assert from "node:assert/strict";
import { test } from "node:test";
import { decide } from "../../lib/permissions/decide.ts";
import { MODES } from "../../lib/protocol/modes.ts";
import { judged, policyOf, read, wipe, write } from "./policies.ts";

const P = "/home/dev/project";
const fetching = (url) => ({ kind: "fetch", url });
const hazard = (hazard) => ({ kind: "hazard", hazard, reason: `A ${hazard} hazard.` });
const command = (text) => ({ kind: "command", text, spellings: [], readOnly: false, part: text });
const OUT = "ask outside";

test("each mode treats each kind of effect as the manual says", () => {
  // default, implement, apollo, flow, sovereign, dontAsk
  const free = ["allow", "allow", "allow", "allow", "allow", "allow"];
  const asks = ["ask", "ask", "ask", "allow", "allow", "deny"];
  const edit = ["ask", "ask", "deny", "allow", "allow", "deny"];
  const outside = [OUT, OUT, "deny", OUT, "allow", "deny"];
  const never = MODES.map(() => "deny");
  const table = [
    [read(`${P}/a.ts`), free],
    [read(`${P}/.env.example`), free],
    [read("/home/dev/.mercury/spill/1.txt"), free],
    [write("/dev/null"), free],
    [{ kind: "use", harmless: true }, free],
    [read("/etc/hosts"), asks],
    [read(`${P}-old/a.ts`), asks],
    [read(`${P}/.env.local`), asks],
    [read("/home/dev/.mercury/.credentials.json", "names"), asks],
    [{ kind: "unknown-read" }, asks],
    [{ kind: "use" }, asks],
    [command("npm test"), asks],
    [fetching("https://example.com/"), asks],
    [write(`${P}/a.ts`), ["ask", "allow", "deny", "allow", "allow", "deny"]],
    [write(`${P}/.mercury/worktrees/x/a.ts`), ["ask", "allow", "deny", "allow", "allow", "deny"]],
    [write("/tmp/scratch/a"), ["allow", "allow", "deny", "allow", "allow", "allow"]],
    [write(`${P}/.mercury/apollo/spec.md`), ["ask", "ask", "allow", "allow", "allow", "deny"]],
    [write(`${P}/.git/hooks/pre-commit`), edit],
    [write(`${P}/docs/AGENTS.md`), edit],
    [wipe(P), ["ask git", "ask git", "deny", "ask git", "allow", "deny"]],
    [write("/tmp/a"), edit],
    [write("/home/dev/worktree/a.ts"), edit],
    [write("/home/dev/new", "add"), edit],
    [write("/home/dev/a"), outside],
    [wipe("/tmp"), outside],
    [write(`${P}/.mercury/settings.json`), outside],
    [write(`${P}/.mercury/settings.json`, "add"), outside],
    [wipe(`${P}/.mercury`), outside],
    [write("/home/dev/.mercury/.mercury.json"), outside],
    [hazard("git"), ["ask git", "ask git", "ask git", "ask git", "allow", "deny"]],
    [{ kind: "question", text: "Which?" }, ["ask", "ask", "ask", "ask", "ask", "deny"]],
    [{ kind: "forbidden", reason: "A fork bomb." }, never],
    [read("/home/dev/.mercury/.credentials.json"), never],
    [read("/home/dev", "tree"), never],
    [{ ...read("/home/dev/.m*/.c*"), part: "cat" }, never],
    [write("/home/dev/.ssh/authorized_keys"), never],
    [write("/etc/sudoers.d/me"), never],
    [write("/dev/sda1"), never],
    [write("/home/dev/bin/mercury"), never],
    ...["/", "/*", "/home", "/home/dev", "/home/dev/*", "/home/other", "/usr", "/e*"].map((
      path,
    ) => [wipe(path), never]),
  ];
  for (const [effect, expected] of table) {
    assert.deepEqual(MODES.map((mode) => judged("Tool", effect, { mode })), expected, JSON.stringify(effect));
  }
});

test("a verdict names its rule, source, part and path, and the gravest ask is the one shown", () => {
  assert.deepEqual(
    decide("Bash", [{ ...read(`${P}/a.key`), part: "cat a.key" }], policyOf({ deny: ["Read(*.key)"] })),
    {
      decision: "deny",
      reason: `Your deny rule Read(*.key) refuses this use of ${P}/a.key.`,
      by: "rule",
      rule: "Read(*.key)",
      source: "test",
      part: "cat a.key",
      path: `${P}/a.key`,
    },
  );
  assert.equal(judged("Bash", [command("x"), write("/opt/x"), hazard("privilege"), hazard("git")]), "ask privilege");
});

test("deny beats ask beats allow, and only Sovereign passes an ask rule", () => {
  const rule = ["Bash(make *)"];
  const across = (rules) => MODES.map((mode) => judged("Bash", command("make"), { mode, ...rules }));
  assert.deepEqual(across({ allow: rule }), MODES.map(() => "allow"));
  assert.deepEqual(across({ allow: rule, ask: rule }), [...Array(4).fill("ask rule"), "allow", "deny"]);
  assert.deepEqual(across({ allow: rule, ask: rule, deny: rule }), MODES.map(() => "deny"));
});

test("only a rule that names the target opens a sensitive, protected or private one", () => {
  const table = [
    ["Edit", write(`${P}/.vscode/tasks.json`), ["Edit", "Edit(**)", "Edit(.vscode)"], "Edit(.vscode/tasks.json)"],
    ["Edit", write("/home/dev/.ssh/config"), ["Edit", "Edit(~/.ssh/**)", "Edit(~/.ssh)"], "Write(~/.ssh/config)"],
    ["Edit", write(`${P}/.mercury/settings.json`), ["Edit(.mercury/*)"], "Edit(.mercury/settings.json)"],
    ["Read", read(`${P}/.env`), ["Read", "Read(**)"], "Read(.env)"],
    ["WebFetch", fetching("http://10.1.2.3/"), ["WebFetch", "WebFetch(domain:*)"], "WebFetch(domain:10.1.2.3)"],
  ];
  for (const [tool, effect, ordinary, exact] of table) {
    assert.notEqual(judged(tool, effect, { allow: ordinary }), "allow", exact);
    assert.equal(judged(tool, effect, { allow: [exact] }), "allow", exact);
  }
});

test("a cloud metadata address is refused however it is spelled", () => {
  const hosts = [
    "169.254.169.254",
    "2852039166",
    "0xa9fea9fe",
    "[::ffff:169.254.169.254]",
    "Metadata.Google.Internal.",
  ];
  for (const host of hosts) {
    assert.equal(judged("WebFetch", fetching(`http://${host}/`), { mode: "sovereign", allow: ["*"] }), "deny", host);
  }
});

test("the ask for a private address names it", () => {
  for (const host of ["localhost", "127.0.0.1", "192.168.1.1", "172.20.0.1", "[::1]", "[fe80::1]", "nas.local"]) {
    const { decision, reason } = decide(
      "WebFetch",
      [fetching(`http://${host}:81/`)],
      policyOf({ allow: ["WebFetch"] }),
    );
    assert.deepEqual([decision, reason.includes(host)], ["ask", true], host);
  }
  assert.equal(judged("WebFetch", fetching("http://localhost:81/"), { mode: "flow" }), "ask outside");
  assert.equal(judged("WebFetch", fetching("http://172.32.0.1/"), { allow: ["WebFetch"] }), "allow");
});

test("macOS ignores case, accents' composition and /private", () => {
  const mac = (effect, options) => judged("Edit", effect, { platform: "darwin", ...options });
  assert.equal(mac(write("/users/dev/PROJECT/a.ts"), { mode: "implement" }), "allow");
  assert.equal(mac(write("/Users/Dev/Project/.GIT/config"), { mode: "implement" }), "ask");
  assert.equal(mac(write("/Users/Dev/Project/mercury.MD"), { mode: "implement" }), "ask");
  assert.equal(mac(write("/private/tmp/a"), { mode: "flow" }), "allow");
  assert.equal(mac(write("/private/etc/sudoers"), { mode: "sovereign" }), "deny");
  assert.equal(mac(write("/System/Volumes/Data/Users/Dev/.SSH/config"), { mode: "sovereign" }), "deny");
  assert.equal(mac(read("/Users/Dev/Project/CAFE\u0301/a"), { deny: ["Read(caf\u00e9/**)"] }), "deny");
  assert.equal(mac(read("/private/tmp/x/a"), { mode: "flow", deny: ["Read(//tmp/x/**)"] }), "deny");
  assert.equal(mac(wipe("/Applications"), { mode: "sovereign" }), "deny");
  assert.equal(judged("Read", read(`${P}/SECRET`), { deny: ["Read(secret)"] }), "allow");
});

test("Windows reads drive letters, backslashes and other spellings of one file", () => {
  const windows = (effect, options) => judged("Edit", effect, { platform: "win32", mode: "flow", ...options });
  for (const rule of ["Read(D:\\Keys\\**)", "Read(d:/keys/**)", "Read(//d/keys/**)", "Read(//D:/Keys/*.pem)"]) {
    for (const path of ["D:\\Keys\\a.pem", "d:\\KEYS.\\a.pem::$DATA", "\\\\?\\D:\\Keys\\a.pem"]) {
      assert.equal(windows(read(path), { deny: [rule] }), "deny", `${rule} ${path}`);
    }
    assert.equal(windows(read("C:\\Keys\\a.pem"), { deny: [rule] }), "allow", rule);
  }
  assert.equal(windows(write("c:\\users\\dev\\PROJECT\\src\\a.ts"), { deny: ["Edit(src\\*.ts)"] }), "deny");
  assert.equal(windows(write("D:\\Users\\Dev\\project\\a.ts")), OUT);
  assert.equal(windows(write("C:\\Users\\Dev\\AppData\\Local\\Temp\\a")), "allow");
  assert.equal(windows(write("C:\\Users\\Dev\\NUL")), "allow");
  assert.equal(windows(write("\\\\.\\PhysicalDrive0")), "deny");
  for (const path of ["C:\\", "D:\\*", "C:\\Windows", "C:\\Users\\Dev"]) {
    assert.equal(windows(wipe(path)), "deny", path);
  }
});

test("on Windows even Flow asks before reading a path on another machine", () => {
  const options = { platform: "win32", mode: "flow" };
  for (const path of ["\\\\server\\share\\a", "//server/share/a", "\\\\?\\UNC\\server\\share\\a"]) {
    assert.equal(judged("Glob", read(path, "names"), options), OUT, path);
    assert.equal(judged("Write", write(path, "add"), options), OUT, path);
    assert.equal(judged("Read", read(path), { ...options, allow: ["Read(\\\\server\\share\\**)"] }), "allow", path);
  }
  assert.equal(judged("Read", read("\\\\wsl$\\Debian\\a"), options), "allow");
});

test("no mode, allow rule or neighbouring effect lifts a deny", async () => {
  const name = fc.stringMatching(/^[a-z][a-z.]{0,6}[a-z]$/);
  const denials = fc.oneof(
    name.map((n) => ["Bash", `Bash(${n} *)`, command(`${n} --now`)]),
    name.map((n) => ["Bash", `Read(${n})`, read(`${P}/deep/${n}/file`)]),
    name.map((n) => ["Write", `Edit(~/${n}/**)`, write(`/home/dev/${n}/a`, "add")]),
    name.map((n) => ["WebFetch", `WebFetch(domain:*.${n})`, fetching(`https://www.${n}/`)]),
    name.map((n) => [`mcp__${n}__tool`, `mcp__${n}`, { kind: "use", harmless: true }]),
    name.map((n) => ["Crewmate", `Crewmate(${n})`, { kind: "use", subject: n }]),
  );
  const others = fc.subarray([hazard("git"), { kind: "question", text: "?" }, read(`${P}/a`), command("ls")]);
  const grants = fc.subarray(["*", "Bash", "Read(//**)", "Edit(//**)", "WebFetch", "mcp__*"]);
  const property = fc.property(denials, others, grants, fc.constantFrom(...MODES), (denial, beside, allow, mode) => {
    const [tool, rule, effect] = denial;
    const policy = policyOf({ mode, allow: [...allow, rule], ask: [rule], deny: [rule] });
    const { decision, by } = decide(tool, [...beside, effect], policy);
    assert.deepEqual([decision, by], ["deny", "rule"]);
  });
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});
