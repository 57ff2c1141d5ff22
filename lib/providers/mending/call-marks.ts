// The marks by which a call shows in a model's text. The chat knows them too, and needs no parser for that.
const TAGS = "tool_calls?|tools|tool_use|tool|function_calls?|toolcall";
export const PREFIX = String.raw`(?:\w+:|｜DSML｜)?`;
const SPECIAL = String
  .raw`<[|｜](?:tool[_▁]calls?\w*(?:▁begin|▁end)?|python_(?:tag|start|end)|call|eom_id|im_end)[|｜]>`;
export const HARMONY = String.raw`(?:<\|start\|>assistant)?<\|channel\|>\w+ to=`;

/** Marks that stand around and between calls, and say nothing of them. */
export const WRAPPING = new RegExp(
  String.raw`(?:\s|[,;]|</?${PREFIX}(?:${TAGS})>|</function>|${SPECIAL}|\[TOOL_CALLS\])*`,
  "iy",
);

/** How a run of calls can begin. */
export const OPENING = new RegExp(
  String.raw`<${PREFIX}(?:${TAGS})>|<function=|<${PREFIX}invoke name=|${SPECIAL}|\[TOOL_CALLS\]|${HARMONY}`,
  "gi",
);

/** Whether what follows this text would be in a code fence, in inline code or in a quotation. */
export function isQuoting(before: string): boolean {
  let fence: string | undefined;
  for (const [, mark, rest] of before.matchAll(/^[ \t]*(`{3,}|~{3,})(.*)/gm)) {
    if (!fence) fence = mark;
    else if (mark!.startsWith(fence) && !rest!.trim()) fence = undefined;
  }
  const line = before.slice(before.lastIndexOf("\n") + 1);
  return fence !== undefined || /^\s*>/.test(line) || line.split("`").length % 2 === 0;
}
