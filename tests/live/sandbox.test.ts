// Real projects are installed, built, tested and committed in Flow, from an empty home, with no ask.
// Each needs its toolchain on the PATH and its registry.
import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { findProgram } from "../../lib/workspace/find-program.ts";
import { withBubblewrap } from "../permissions/policies.ts";
import { bash, cloned, turn } from "../permissions/sandbox/flow-turn.ts";
import { tempWorld } from "../support/world.ts";

const PASSED_ON = /^(PATH|JAVA_HOME|PYENV_ROOT|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|PIP_CERT)$/;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
  // Go would leave its downloads read-only, and the throw-away home could not be removed.
  GOFLAGS: "-modcacherw",
};

const POM = `<project><modelVersion>4.0.0</modelVersion><groupId>demo</groupId><artifactId>demo</artifactId>
<version>1</version><properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target></properties><dependencies><dependency><groupId>junit</groupId>
<artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`;

const PROJECTS = {
  npm: {
    files: {
      "package.json": { scripts: { build: "tsc a.ts", test: "node --test a.js" } },
      "a.ts": "console.log(1 + 1);",
      ".gitignore": "node_modules",
    },
    steps: ["npm install -D typescript@5", "npm run build", "npm test", "npx -y semver@7 1.2.3"],
  },
  python3: {
    files: {
      "pyproject.toml": "[project]\nname = \"demo\"\nversion = \"1\"\ndependencies = [\"six\", \"pytest\"]\n",
      "demo.py": "import six",
      "tests/test_demo.py": "def test_it():\n    import demo",
    },
    steps: [
      "python3 -m venv ~/.venvs/demo",
      "source ~/.venvs/demo/bin/activate && pip install -e .",
      "~/.venvs/demo/bin/python -m pip wheel --no-deps -w dist .",
      "~/.venvs/demo/bin/pytest -q",
    ],
  },
  cargo: {
    files: {},
    steps: ["cargo init --name demo", "cargo add itoa@1", "cargo build", "cargo test", "cargo install --path ."],
  },
  go: {
    files: {
      "a_test.go":
        "package demo\nimport (\"testing\"; \"github.com/google/uuid\")\nfunc TestIt(*testing.T) { uuid.New() }\n",
      "a.go": "package demo\n",
    },
    steps: ["go mod init demo", "go get github.com/google/uuid@v1.6.0", "go build ./...", "go test ./..."],
  },
  mvn: {
    files: { "pom.xml": POM, "src/test/java/ATest.java": "public class ATest { @org.junit.Test public void it() {} }" },
    // Java takes the home from the account, not from HOME.
    steps: ["MAVEN_OPTS=-Duser.home=$HOME mvn -q -B install"],
  },
};

for (const [program, { files, steps }] of Object.entries(PROJECTS)) {
  const skip = withBubblewrap.skip || !findProgram(program, { env, platform: process.platform });
  test(`a project that uses ${program} needs no ask`, { skip }, async () => {
    await using world = tempWorld(files);
    cloned(world);
    const all = [...steps, "git checkout --track origin/topic && git add -A && git commit -qm Built"];
    const run = await turn(world, all.map((line) => bash(line, { timeout: 600_000 })), { env });
    assert.deepEqual(run.statuses, all.map(() => "ok"), run.results.join("\n\n"));
    assert.deepEqual(run.ofType("notice").filter(({ code }) => code === "no_sandbox"), []);
    assert.doesNotMatch(run.results.join("\n"), /sandbox/);
  });
}

test("ssh reads the machine's settings when it is confined", withBubblewrap, async () => {
  await using world = tempWorld({ "show.sh": "ssh -TG example.invalid | grep ^hostname" });
  assert.deepEqual((await turn(world, ["sh show.sh"])).results, ["hostname example.invalid"]);
});
