import { zipSync } from "fflate";
import { createTarPacker, packTar } from "modern-tar";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { unpack } from "../../lib/workspace/unpack.ts";
import { tempWorld } from "../support/world.ts";

const tarOf = async (...headers) =>
  gzipSync(await packTar(headers.map((header) => ({ header: { size: 0, ...header } }))));

async function assertRefused(name, bytes, reason) {
  await using world = tempWorld({ [name]: bytes });
  await assert.rejects(unpack(world.path(name), world.path("out")), reason);
  assert.deepEqual(readdirSync(world.project), [name]);
}

test("what the system's tar packs comes out whole, and executable but never setuid", async () => {
  const long = `${"deep/".repeat(30)}naïve.bin`;
  const bytes = randomBytes(700_000);
  await using world = tempWorld({ [`in/${long}`]: bytes, "in/run": "" });
  chmodSync(world.path("in/run"), 0o4777);
  execFileSync("tar", ["-czf", "a.tgz", "-C", "in", "."], { cwd: world.project });

  await unpack(world.path("a.tgz"), world.path("out"));

  assert.deepEqual(readFileSync(world.path(`out/${long}`)), bytes);
  assert.equal(statSync(world.path("out/run")).mode & 0o7122, 0o100);
});

test("a zip comes out whole", async () => {
  const bytes = randomBytes(300_000);
  await using world = tempWorld({ "a.zip": zipSync({ top: { one: bytes, empty: new Uint8Array(), two: bytes } }) });
  await unpack(world.path("a.zip"), world.path("out"));
  const sizes = ["one", "empty"].map((name) => statSync(world.path(`out/top/${name}`)).size);
  assert.deepEqual([sizes, readFileSync(world.path("out/top/two"))], [[300_000, 0], bytes]);
});

test("no name leads outside, in either format", async () => {
  for (const name of ["../x", "a/../../x", "/x", "..\\x", "C:x", "\\\\host\\x", ".. /x"]) {
    await assertRefused("a.tgz", await tarOf({ name }), /outside its folder/);
    await assertRefused("a.zip", zipSync({ [name]: new Uint8Array(1) }), /outside its folder/);
  }
});

test("links, devices and a name given twice are refused", async () => {
  for (const type of ["symlink", "link", "fifo"]) {
    await assertRefused("a.tgz", await tarOf({ name: "a", type, linkname: "b" }), new RegExp(`"a" is a ${type}`));
  }
  await assertRefused("a.tgz", await tarOf({ name: "a" }, { name: "a" }), /EEXIST/);
});

test("an archive that is cut short, or is none, is refused", async () => {
  const body = randomBytes(200_000);
  const tar = gzipSync(await packTar([{ header: { name: "a", size: body.length }, body }]));
  for (const [name, bytes] of [["a.tgz", tar], ["a.zip", zipSync({ a: body })]]) {
    for (const end of [100_000, -30]) await assertRefused(name, bytes.subarray(0, end), /: it is cut short/);
    await assertRefused(name, "<html>Not found</html>", /Cannot unpack ".*": it is /);
  }
});

test("more than 4 GiB is refused before a byte is written, and so are more than 100,000 entries", async () => {
  const { readable, controller } = createTarPacker();
  controller.add({ name: "huge", size: 4 * 1024 ** 3 + 1 });
  const { value: header } = await readable.getReader().read();
  const start = new Uint8Array(1024 * 1024);
  start.set(header);
  await assertRefused("a.tgz", gzipSync(start), /limit of 4 GiB/);

  const zip = zipSync({ "a/": new Uint8Array() }, { level: 0 });
  const entry = zip.subarray(0, 32);
  await assertRefused(
    "a.zip",
    Uint8Array.from({ length: 32 * 100_001 + 64 }, (_, i) => entry[i % 32]),
    /100,000 entries/,
  );
});
