// deno-lint-ignore-file no-control-regex
const STRING_SEQUENCE = /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)/;
const CONTROL_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/;
/** With the marks that reorder a line, which can make it read as something else. */
const CONTROL_CHARACTER = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;
const CONTROLS = new RegExp([STRING_SEQUENCE, CONTROL_SEQUENCE, CONTROL_CHARACTER].map((r) => r.source).join("|"), "g");

/** Text that cannot steer a terminal: escape sequences and control characters go, tabs and line feeds stay. */
export function plain(text: string): string {
  return text.replace(CONTROLS, "");
}

/** The same JSON, with the controls that `JSON.stringify` leaves raw written as escapes. */
export function plainJson(json: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped);
}
