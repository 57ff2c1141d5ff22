export interface DiffLine {
  sign: " " | "+" | "-" | "file" | "gap" | "note" | "other";
  number?: number;
  text: string;
}

/** Reads by each hunk's own counts, so that a removed `-- comment` is no header. The `diff` package refuses a cut diff. */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after, remaining, oldName] = [0, 0, 0, ""];
  for (const raw of diff.split(/\r?\n/)) {
    const [sign, text] = [raw[0], raw.slice(1)];
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(raw);
    if (hunk) {
      [before, after, remaining] = [Number(hunk[1]), Number(hunk[3]), Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1)];
      if (lines.at(-1)?.number !== undefined) lines.push({ sign: "gap", text: "" });
    } else if (remaining > 0 && (sign === " " || sign === "+" || sign === "-")) {
      lines.push({ sign, number: sign === "-" ? before : after, text });
      before += Number(sign !== "+");
      after += Number(sign !== "-");
      remaining -= sign === " " ? 2 : 1;
    } else if (raw.startsWith("--- ")) oldName = raw.slice(4);
    else if (raw.startsWith("+++ ")) {
      // Git's own header has named the file already.
      if (diff.startsWith("diff --git ")) continue;
      lines.push({ sign: "file", text: raw === "+++ /dev/null" ? oldName : raw.slice(4) });
    } else if (sign === "\\" && !raw.includes("No newline")) lines.push({ sign: "note", text: text.trim() });
    else if (raw.startsWith("diff --git ")) lines.push({ sign: "file", text: raw.split(" b/").at(-1)! });
    else if (!/^(index |\\|$)/.test(raw)) lines.push({ sign: "other", text: raw });
  }
  return lines;
}
