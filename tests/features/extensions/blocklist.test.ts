import assert from "node:assert/strict";
import { test } from "node:test";
import { fenceAround } from "../../../lib/features/extensions/blocklist.ts";

test("a fence holds for an id, a label, a host, and an address however it is spelled", () => {
  const isFenced = (entry, origin) =>
    fenceAround("kit@team", [origin], { values: { extensions: { blocked: [entry] } } }) !== undefined;
  const origins = [
    "https://me@Code.example.test:8443/org/kit.git",
    "git@code.example.test:org/kit",
    "ssh://code.example.test/org/kit/",
  ];
  for (const origin of origins) {
    const fencing = ["kit@team", "team", "example.test", "https://code.example.test/org", ...origins];
    assert.deepEqual(fencing.filter((entry) => !isFenced(entry, origin)), []);
    const others = ["kit@other", "test", "ample.test", "https://code.example.test/org/ki"];
    assert.deepEqual(others.filter((entry) => isFenced(entry, origin)), []);
  }
});
