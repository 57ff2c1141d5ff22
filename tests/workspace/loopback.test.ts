import assert from "node:assert/strict";
import { test } from "node:test";
import { isLoopback, urlHost } from "../../lib/workspace/loopback.ts";

test("every spelling of this machine is loopback, and nothing that only looks like one", () => {
  const own = [
    "localhost",
    "LOCALHOST.",
    "app.localhost",
    "127.0.0.1",
    "127.1",
    "0x7f.9.9.9",
    "::1",
    "::ffff:127.0.0.1",
    "0",
    "::",
  ];
  const others = [
    "localhost.example",
    "notlocalhost",
    "127.0.0.1.example",
    "128.0.0.1",
    "::2",
    "::ffff:10.0.0.1",
    "a@localhost",
    "",
  ];
  assert.deepEqual([...own, ...others].filter((host) => isLoopback(urlHost(host))), own);
});
