// What a list shows of a session, kept where it can be read without the transcript: as it first stood, in the journal's
// header; once it has changed, in a small file beside the journal.
import { textOf } from "../protocol/messages.ts";
import { readText } from "../workspace/read-text.ts";
import { readRecords } from "./read-records.ts";
import type { JournalRecord } from "./records.ts";

export const PROMPT_LENGTH = 200;
const BRANCH = /\(git branch (\S+)\)/;

export interface Label {
  title?: string;
  /** How its first prompt begins. */
  prompt?: string;
  /** The folder that it last ran in. */
  cwd?: string;
  /** The git branch that the model was last told of. */
  branch?: string;
}

export const labelFile = (journal: string) => `${journal}.label`;

/** The start of a text, on one line. */
export function opening(text: string, length: number): string {
  return [...text.trimStart().slice(0, length * 4).replace(/\s+/g, " ").trim()].slice(0, length).join("");
}

/** A label after one more record. It is the same object unless something changed. */
export function relabel(label: Label, record: JournalRecord): Label {
  const withField = (field: keyof Label, value: unknown) =>
    typeof value === "string" && value !== label[field] ? { ...label, [field]: value } : label;
  if (record.type === "journal") return withField("cwd", record.cwd);
  if (record.type === "row" && record.row.type === "session") return withField("cwd", record.row.cwd);
  if (record.type === "choices") return withField("title", record.title);
  if (record.type === "news" && record.topic === "situation") return withField("branch", BRANCH.exec(record.text)?.[1]);
  if (record.type !== "input" || label.prompt !== undefined) return label;
  // A command such as /diff sends the model nothing, and says nothing of what the session is about.
  if (record.sent?.length === 0) return label;
  return withField("prompt", opening(textOf(record.content), PROMPT_LENGTH));
}

function checked(stored: unknown): Label {
  const { title, prompt, cwd, branch } = Object(stored);
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  return { title: text(title), prompt: text(prompt), cwd: text(cwd), branch: text(branch) };
}

/** The label at the head of a journal. One that cannot be read has an empty label, and says why when it is opened. */
export function firstLabel(file: string): Label {
  let label: Label = {};
  try {
    for (const record of readRecords(file)) {
      if (record.type === "journal" && "label" in record) return checked(record.label);
      label = relabel(label, record);
      if (label.prompt !== undefined) break;
    }
    return label;
  } catch {
    return label;
  }
}

/** A journal's label as it now stands. */
export function readLabel(file: string): Label {
  try {
    const text = readText(labelFile(file));
    return text === undefined ? firstLabel(file) : checked(JSON.parse(text));
  } catch {
    return firstLabel(file);
  }
}
