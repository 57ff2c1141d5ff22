import { tokensInText } from "../../providers/token-estimate.ts";
import { headOf } from "../../tools/text.ts";
import type { Instruction } from "./instructions.ts";

/** No compaction can shrink the system prompt, so the guides in it may fill only this share of the window. */
const SHARE = 0.4;

const CUT = "[The rest does not fit the context window. Search or read the file for it.]";

/** The guides, with the longest cut to an equal size if together they are too long. The others are the same objects. */
export function fitGuides(guides: readonly Instruction[], window: number): Instruction[] {
  const fitted = [...guides];
  const sizes = guides.map(({ text }, index) => ({ index, size: tokensInText(text) })).sort((a, b) => a.size - b.size);
  let room = window * SHARE;
  for (const [done, { index, size }] of sizes.entries()) {
    const kept = Math.min(size, room / (sizes.length - done));
    room -= kept;
    if (kept === size) continue;
    const { text, ...guide } = guides[index]!;
    const head = headOf(text, Math.floor(text.length * kept / size));
    fitted[index] = { ...guide, text: `${head.slice(0, head.lastIndexOf("\n") + 1) || `${head}\n`}${CUT}` };
  }
  return fitted;
}
