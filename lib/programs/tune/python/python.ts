// The Python that TRL, PEFT and llama.cpp's converter need, and the pinned environment that uv builds for it.
import { join } from "node:path";
import { writeFileSafely } from "../../../workspace/write-file.ts";
import merge from "./merge.py" with { type: "text" };
import requirements from "./requirements.txt" with { type: "text" };
import train from "./train.py" with { type: "text" };

export const PYTHON_FILES = { "requirements.txt": requirements, "train.py": train, "merge.py": merge };

/** Runs a script that is named after it, in a folder that `writePython` has filled. */
export const PYTHON = [
  ...["uv", "run", "--no-project", "--isolated"],
  ...["--python", ">=3.11,<3.15", "--with-requirements", "requirements.txt", "python"],
];

export const INSTALL_UV = "install uv (https://docs.astral.sh/uv/), which builds the Python environment";

export function writePython(folder: string): void {
  for (const [name, text] of Object.entries(PYTHON_FILES)) writeFileSafely(join(folder, name), text);
}
