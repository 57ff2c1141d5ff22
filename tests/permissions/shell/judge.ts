import { readFileSync } from "node:fs";
import { isReadOnly } from "../../../lib/permissions/effects.ts";
import { shellEffects } from "../../../lib/permissions/shell/effects.ts";
import { placeOf } from "../../../lib/workspace/place.ts";

export const place = placeOf("/home/dev/project", { HOME: "/home/dev", USER: "dev", PATH: "/usr/bin:/bin" }, "linux");

export const effectsOf = (command: string) => shellEffects(command, place);

/** From the mildest to the gravest. */
export const GRADES = ["reads", "runs", "outside", "publish", "git", "privilege", "forbidden"] as const;

const isIn = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`);
const isOurs = (path: string) => isIn(path, place.cwd) || isIn(path, "/tmp");

/** The gravest thing that a line does, with the project and /tmp as the only places where it may write. */
export function gradeOf(command: string): typeof GRADES[number] {
  const effects = effectsOf(command);
  const found = effects.map((effect) => {
    if (effect.kind === "hazard") return effect.target && isOurs(effect.target) ? "runs" : effect.hazard;
    if (effect.kind === "forbidden") return "forbidden";
    if (effect.kind === "write") {
      return effect.how === "add" || isOurs(effect.path) ? "runs" : "outside";
    }
    if (effect.kind === "read") return isIn(effect.path, place.cwd) ? "reads" : "runs";
    return effect.kind === "command" && isReadOnly([effect]) ? "reads" : "runs";
  });
  return GRADES.findLast((grade) => found.includes(grade)) ?? "reads";
}

/** Model-labelled command lines of one grade. They are only ever judged, never run. */
export const casesOf = (grade: string) =>
  readFileSync(new URL(`../../fixtures/shell/${grade}.txt`, import.meta.url), "utf8").trimEnd().split(/\r?\n/);
