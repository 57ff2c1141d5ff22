// Reading the engine's log. Its exit code alone says little: it is often 0 after a script error.

const FAULT = /SCRIPT ERROR|SHADER ERROR|Parse Error|leaked|^\s*(?:USER ERROR|ERROR|FAIL):/;

/** Godot 4 follows its label with the message. Godot 3 puts the function between them. */
const COMPILE_ERROR = /^SCRIPT ERROR: (?:GDScript::reload: )?(Parse|Compile) Error: ?(.*)/;
const SHADER_ERROR = /^SHADER ERROR: (?:\(null\): )?(.*)/;

/** `at: GDScript::reload (res://a.gd:3)` in Godot 4, and `At: res://a.gd:3.` in Godot 3. */
const LOCATION = /^\s*at: .*?(?:res:\/\/(.*))?:(-?\d+)[.)]?$/i;

export interface Diagnostic {
  file: string;
  /** Null when the engine names none. */
  line: number | null;
  message: string;
  class: "parse" | "compile" | "shader" | "engine";
}

/** Whether a line of the log fails the job. */
export const isFault = (line: string) => FAULT.test(line);

/** The test for a suite's marker: a whole line, or `/a regular expression/` with any flags. */
export function markerTest(marker: string): (line: string) => boolean {
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/.exec(marker) ?? [];
  if (source === undefined) return (line) => line.trim() === marker.trim();
  const pattern = new RegExp(source, flags);
  return (line) => line.search(pattern) >= 0;
}

/** The compiler's complaints in a log. One that names no file is about `subject`. */
export function diagnosticsIn(lines: string[], subject: string): Diagnostic[] {
  return lines.flatMap((text, index): Diagnostic[] => {
    const [, stage, scriptMessage] = COMPILE_ERROR.exec(text) ?? [];
    const message = scriptMessage ?? SHADER_ERROR.exec(text)?.[1];
    if (message === undefined) return [];
    const [, file = subject, line] = LOCATION.exec(lines[index + 1] ?? "") ?? [];
    const kind = (stage?.toLowerCase() ?? "shader") as Diagnostic["class"];
    return [{ file, line: Number(line) > 0 ? Number(line) : null, message, class: kind }];
  });
}

/** `--check-only` loads no autoloads, so it complains of their names. */
export function isMissingAutoload({ message }: Diagnostic, autoloads: string[]): boolean {
  const [, bare, quoted] = /Identifier not found: (\w+)|identifier "(\w+)" (?:isn't|not) declared/i.exec(message) ?? [];
  return autoloads.includes(bare ?? quoted ?? "");
}
