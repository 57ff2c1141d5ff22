import assert from "node:assert/strict";
import { test } from "node:test";
import { redact } from "../../../lib/programs/tune/book/redact.ts";

const BODY = "a1B2c3D4".repeat(5);
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

test("secrets are masked by their shape", () => {
  const keys = ["sk-ant-api03-", "ghp_", "github_pat_", "hf_", "xoxb-", "sk_live_", "glpat-"].map((start) =>
    start + BODY
  );
  const cases = [
    ...[...keys, `AKIA${"A1".repeat(8)}`, `AIza${BODY.slice(5)}`].map((key) => [`use ${key}.`, "use [masked:key]."]),
    [`${pem("BEGIN")}\n${BODY}\nab==\n${pem("END")}\nnext`, "[masked:private-key]\nnext"],
    [`1\t${pem("BEGIN")}\n2\t${BODY}\n3\t${BODY}\n(cut)`, "1\t[masked:private-key]\n(cut)"],
    [`eyJ${BODY}.eyJ${BODY}.${BODY}`, "[masked:token]"],
    ["postgres://app:p@ss@db/app", "postgres://app:[masked:password]@db/app"],
    [`curl -H 'Authorization: Bearer ${BODY}'`, "curl -H 'Authorization: Bearer [masked:token]'"],
    ["Authorization: Basic YWRhOmxvdmU=", "Authorization: Basic [masked:token]"],
    ["export DB_PASSWORD=hunter2 X=1", "export DB_PASSWORD=[masked:secret] X=1"],
    ["mysql --password=swordfish", "mysql --password=[masked:secret]"],
    ["{\"password\": \"correct horse\"}", "{\"password\": \"[masked:password]\"}"],
    [`const apiKey = '${BODY}';`, "const apiKey = '[masked:secret]';"],
    [`aws_secret_access_key = ${BODY}`, "aws_secret_access_key = [masked:secret]"],
    [`client_secret: ${BODY}\n`, "client_secret: [masked:secret]\n"],
    [`/hook?token=${BODY}&page=2`, "/hook?token=[masked:secret]&page=2"],
  ];
  for (const [text, masked] of cases) assert.deepEqual(redact([text], []), [masked]);
});

test("ordinary code is left as it is", () => {
  const code = [
    "const token = await fetchToken2(user);",
    "interface Login { password: string; apiKey: Uint8Array }",
    "API_TOKEN=$API_TOKEN DB_PASSWORD=${PASSWORD} max_tokens: 100000000",
    "if (token == 'identifier') pip install scikit-learn sk-learn-contrib-imbalanced",
    "https://example.com:8080/@scope postgres://app:${PASSWORD}@db",
    "commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904 PWD=/home/ada",
    "API_KEY=[masked:API_KEY]",
  ];
  assert.deepEqual(redact(code, []), code);
});

test("an argument is judged by its name, and half a character is replaced", () => {
  assert.deepEqual(
    redact({ arguments: { password: "open sesame", note: "\ud83d \": \"" } }, []),
    { arguments: { password: "[masked:password]", note: "\ufffd \": \"" } },
  );
});
