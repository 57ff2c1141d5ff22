// What a person would do on a page. Each is real input, so a covered or disabled control fails as it would for them.
import type { ElementHandle } from "puppeteer-core/internal/api/ElementHandle.js";
import type { Page } from "puppeteer-core/internal/api/Page.js";
import type { KeyInput } from "puppeteer-core/internal/common/USKeyboardLayout.js";
import { MercuryError } from "../../protocol/errors.ts";

/** These run in the page. As text, they are safe from the bundler, and need no types of the DOM. */
const IN_PAGE = {
  /** Gives true if the value is set, false if it is to be typed, or else what is wrong. */
  prepare: `(element, text) => {
    const changed = () => ["input", "change"].map((type) => element.dispatchEvent(new Event(type, { bubbles: true })));
    if (element.disabled || element.readOnly) return "it is disabled or read-only";
    element.focus();
    if (element.tagName === "SELECT") {
      const option = [...element.options].find(({ label, value }) => label === text || value === text);
      if (!option) return "its options are " + [...element.options].map(({ label }) => label).join(", ");
      return (option.selected = true, changed(), true);
    }
    if (/^(date|time|datetime-local|month|week|color|range)$/.test(element.type)) {
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(element, text);
      return (changed(), element.value === text || "it does not take that value");
    }
    if (element.isContentEditable) getSelection().selectAllChildren(element);
    else if (element.select && !/^(checkbox|radio|file|submit|button)$/.test(element.type)) element.select();
    else return "it takes no text";
    return false;
  }`,
  /** Names the element that lies over this one's middle, if there is one. */
  cover: `(element) => {
    element.scrollIntoViewIfNeeded();
    const [box] = element.getClientRects();
    const top = box && element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    const isOwn = !top || element.contains(top) || top.closest("label")?.control === element;
    return isOwn ? "" : top.cloneNode().outerHTML.slice(0, 200);
  }`,
};

async function inPage(element: ElementHandle, source: string, text = ""): Promise<unknown> {
  // The driver sends a function's text, and never calls it.
  return await element.evaluate(
    Object.assign(() => {}, { toString: () => source }) as (...all: unknown[]) => unknown,
    text,
  );
}

const MOST_KEYS = 200;

export async function typeInto(page: Page, element: ElementHandle, text: string): Promise<void> {
  const prepared = await inPage(element, IN_PAGE.prepare, text);
  if (typeof prepared === "string") throw new MercuryError(`Cannot type there: ${prepared}`);
  if (prepared) return;
  if (!text) await page.keyboard.press("Backspace");
  else await (text.length > MOST_KEYS ? page.keyboard.sendCharacter(text) : page.keyboard.type(text));
}

/** Returns a note when the click lands on something else. */
export async function click(element: ElementHandle): Promise<string | undefined> {
  const cover = await inPage(element, IN_PAGE.cover);
  await element.click();
  return cover ? `The click landed on ${cover}, which covers that element.` : undefined;
}

const KEY_NAMES: Record<string, string> = {
  ctrl: "Control",
  cmd: "Meta",
  esc: "Escape",
  return: "Enter",
  up: "ArrowUp",
  down: "ArrowDown",
  left: "ArrowLeft",
  right: "ArrowRight",
};

export async function press({ keyboard }: Page, chord: string): Promise<void> {
  const keys = chord.replace(/^<(.+)>$/, "$1").split(/(?<=.)\+/)
    .map((key) => KEY_NAMES[key.toLowerCase()] ?? key.replace(/^[a-z](?=.)/, (first) => first.toUpperCase()));
  const held: KeyInput[] = [];
  try {
    for (const key of keys as KeyInput[]) await keyboard.down(key).then(() => held.unshift(key));
  } finally {
    for (const key of held) await keyboard.up(key);
  }
}
