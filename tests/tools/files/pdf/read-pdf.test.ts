import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, replies, says, scriptedModel } from "../../../../lib/testing/scripted-model.ts";
import { pdfOf } from "../../../support/pdf.ts";
import { picturesIn } from "../../../support/pictures.ts";
import { runCalls } from "../../../support/programs.ts";
import { runRows } from "../../../support/run.ts";
import { tempWorld } from "../../../support/world.ts";

const HINT = "[To see a page, read it with as_images: true.]";

for (const build of ["executable", "node"]) {
  test(`Read takes the text of a PDF's pages, and says what is wrong with a bad one (${build})`, async () => {
    await using world = tempWorld({
      "a.pdf": pdfOf(["First line\nSecond line", "", "Last page"]),
      "long.pdf": pdfOf(Array(14).fill(`${"word ".repeat(20)}\n`.repeat(70))),
      "torn.pdf": "%PDF-1.4\nand no more",
    });
    const read = (file_path, pages) => calls("Read", { file_path, pages });
    await using model = await scriptedModel([
      replies(read("a.pdf"), read("a.pdf", "3-9,1"), read("a.pdf", "4"), read("a.pdf", "2-1"), read("torn.pdf")),
      read("long.pdf"),
      says("Done"),
    ]);
    const { stderr } = await runRows(world, model, ["Read them"], { build });

    const [first, last] = ["[Page 1 of 3]\nFirst line\nSecond line", "[Page 3 of 3]\nLast page"];
    assert.deepEqual(model.toolResults().slice(0, 5), [
      `${first}\n\n[Page 2 of 3]\n[No text: this page may be blank or a scan.]\n\n${last}\n\n${HINT}`,
      `${last}\n\n${first}`,
      "Cannot read \"a.pdf\": it has 3 pages, so there is no page 4.",
      "Cannot read \"a.pdf\": pages is \"2-1\"; write it like \"3\" or \"1-5,8\".",
      "Cannot read \"torn.pdf\": the PDF is damaged.",
    ]);
    assert.match(model.lastToolResult(), /\[Page 11 of 14\][^[]+\[More follows: continue with pages "12-14"\.\]$/);
    assert.equal(stderr, "");
  });
}

test("the text says where a figure is, and the page can be seen", async () => {
  const bars = Array.from({ length: 10 }, (_, bar) => `${320 + 20 * bar} 79 18 238 re f`).join(" ");
  const rule = "20 700 m 590 700 l S";
  await using world = tempWorld({ "a.pdf": pdfOf(Array(7).fill("Sales"), `${rule} 1 0 0 rg ${bars}`) });
  const { results, requests } = await runCalls(world, [
    calls("Read", { file_path: "a.pdf", pages: "2" }),
    calls("Read", { file_path: "a.pdf", as_images: true }),
  ]);
  assert.equal(
    results[0],
    `[Page 2 of 7]\n[A figure or table is 60–90% down the page on the right.]\nSales\n\n${HINT}`,
  );
  assert.match(results[1], /continue with pages "6-7"/);
  const [{ width, height, at }, ...others] = picturesIn(requests[2]);
  assert.deepEqual([width, height, others.length], [1212, 1568, 4]);
  assert.deepEqual([at(0.535, 0.75), at(0.2, 0.75)], [[255, 0, 0], [255, 255, 255]]);
});
