// The file tools on notebooks, PDFs, folders and files of data.
import { code, display, notebookOf } from "../support/notebook.ts";
import { pdfOf } from "../support/pdf.ts";
import { redPng } from "../support/pictures.ts";
import type { World } from "./run-isolated.ts";
import { group, type Scenario, step, tool, turn } from "./scenario.ts";
import { numbered } from "./workloads.ts";

const swap = (old_string: string, new_string: string) => ({ old_string, new_string });

/** There and back, so that each run finds the file as it was. */
const roundTrip = (file_path: string, text: string) =>
  turn([swap(text, `${text}0`), swap(`${text}0`, text)].map((edit) => step("Edit", { file_path, ...edit }, "Edited")));

const files = (count: number) => (world: World) => {
  const plot = display({ "image/png": redPng(640, 480).toString("base64") });
  world.write(
    "a.ipynb",
    notebookOf(numbered(count, (n) => code(`c${n}`, `size_${n} = ${n}`, ...n % 10 ? [] : [plot]))),
  );
  world.write("a.pdf", pdfOf(numbered(count / 10, (n) => `Words of page ${n}\n`.repeat(60))));
  for (const [name, sign] of [["a.yaml", ":"], ["a.toml", " ="]]) {
    world.write(name!, numbered(count, (n) => `size_${n}${sign} ${n}\n`).join(""));
  }
  for (const n of numbered(count, String)) world.write(`many/${n}.txt`, "");
};

const lines = numbered(20, (n) => `size_${n} = ${n}\n`);

export const amongFiles = (count: number): Scenario[] =>
  group(
    `files-${count}`,
    { setUp: files(count) },
    {
      "notebook-read": tool("Read", { file_path: "a.ipynb" }, "size_10 = 10"),
      "notebook-edit": roundTrip("a.ipynb", "size_7 = 7"),
      "notebook-cells": turn([
        step("Read", { file_path: "a.ipynb", limit: 1 }, "size_1"),
        step("NotebookEdit", { file_path: "a.ipynb", edit_mode: "insert", new_source: "1" }, "Added"),
        step("NotebookEdit", { file_path: "a.ipynb", edit_mode: "delete", cell_id: 1 }, "Deleted"),
      ]),
      "pdf-text": tool("Read", { file_path: "a.pdf" }, "Words of page 3"),
      "pdf-page": tool("Read", { file_path: "a.pdf", pages: "3", as_images: true }, "Page 3"),
      "yaml-edit": roundTrip("a.yaml", "size_7: 7"),
      "edits": tool("Edit", {
        file_path: "a.toml",
        edits: lines.flatMap((line) => [swap(line, `#${line}`), swap(`#${line}`, line)]),
      }, "Edited"),
      "folder": tool("Read", { file_path: "many" }, "1.txt"),
      "rg": tool("Bash", { command: "rg -c size_ a.yaml" }, `${count}`),
    },
  );
