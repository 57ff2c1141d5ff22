import type { ElementHandle } from "puppeteer-core/internal/api/ElementHandle.js";
import type { Page } from "puppeteer-core/internal/api/Page.js";
import type { SerializedAXNode } from "puppeteer-core/internal/cdp/Accessibility.js";
import { MercuryError } from "../../protocol/errors.ts";
import { cutLine } from "../../tools/text.ts";

type TreeNode = SerializedAXNode & { backendNodeId?: number; loaderId?: string };

/** Roles that say nothing unless they have a name. Their children stand in their place. */
const WRAPPERS = /^(none|generic|Ignored|RootWebArea|LabelText|MenuListPopup|rowgroup|strong|emphasis|LayoutTable\w*)$/;
const NOISE = /^(InlineTextBox|LineBreak|ListMarker)$/;
const FLAGS = ["disabled", "focused", "selected", "required", "readonly", "modal"] as const;
const STATES = ["checked", "pressed", "expanded"] as const;
const MAX_TEXT_CHARS = 2000;

const isText = ({ role }: TreeNode) => role === "StaticText";
const squeezed = (text = "") => text.replace(/\s+/g, " ").trim();

/** A page's accessibility tree as text. An element keeps its reference for as long as it is on the page. */
export class PageTree {
  #references = new Map<string, string>();
  #nodes = new Map<string, TreeNode>();
  #count = 0;
  /** Links that start with this are shown without it. */
  #base = "";

  /** `mask` comes ahead of cutting and quoting, after which a secret could not be recognised. */
  constructor(private readonly mask: (text: string) => string) {}

  async read(page: Page): Promise<string> {
    const root = await page.accessibility.snapshot({ interestingOnly: false, includeIframes: true });
    const earlier = this.#references;
    this.#base = page.url().replace(/[?#].*/, "").replace(/[^/]*$/, "");
    [this.#references, this.#nodes] = [new Map(), new Map()];
    return (root ? childrenOf(root) : []).flatMap((node) => this.#lines(node, "", earlier)).join("\n");
  }

  async element(reference: string): Promise<ElementHandle> {
    const node = this.#nodes.get(reference.replace(/^\[|\]$/g, ""));
    const element = await node?.elementHandle().catch(() => null);
    if (element) return element;
    throw new MercuryError(`Cannot find "${reference}" on the page: use a reference from the tree below, such as e5`);
  }

  #lines(node: TreeNode, indent: string, earlier: Map<string, string>): string[] {
    const key = `${node.loaderId} ${node.backendNodeId}`;
    const reference = earlier.get(key) ?? `e${++this.#count}`;
    if (node.backendNodeId) this.#references.set(key, reference);
    this.#nodes.set(reference, node);

    const children = childrenOf(node);
    const words = children.every(isText) ? squeezed(children.map(({ name }) => name).join(" ")) : undefined;
    const name = squeezed(node.name) || (node.value === undefined ? words : "");
    const isSaid = words !== undefined && [name, squeezed(String(node.value ?? ""))].includes(words);
    const line = [
      isText(node) ? "text" : node.role,
      name && this.#quoted(name),
      `[${reference}]`,
      node.value !== undefined && node.value !== "" && `value=${this.#quoted(String(node.value))}`,
      node.role === "heading" && `level=${node.level}`,
      ...FLAGS.filter((flag) => node[flag]),
      ...STATES.map((state) => node[state] !== undefined && `${state}=${node[state]}`),
      node.invalid && "invalid",
      node.role === "link" && node.url && cutLine(this.mask(this.#relative(node.url)), 200),
    ].filter(Boolean).join(" ");
    return [indent + line, ...isSaid ? [] : children.flatMap((child) => this.#lines(child, `${indent}  `, earlier))];
  }

  #relative(url: string): string {
    return this.#base && url.startsWith(this.#base) ? `./${url.slice(this.#base.length)}` : url;
  }

  #quoted(text: string): string {
    return JSON.stringify(cutLine(this.mask(text), MAX_TEXT_CHARS));
  }
}

/** The children that say something. Pieces of text that stand side by side in one element are joined. */
function childrenOf({ children = [] }: TreeNode): TreeNode[] {
  const joined: TreeNode[] = [];
  for (const child of children.filter(({ role }) => !NOISE.test(role))) {
    const last = joined.at(-1);
    if (last && isText(last) && isText(child)) {
      joined[joined.length - 1] = { ...last, name: `${last.name}${child.name}` };
    } else joined.push(child);
  }
  return joined.flatMap((child) => {
    if (isText(child)) return child.name?.trim() ? { ...child, children: [] } : [];
    const isWrapper = WRAPPERS.test(child.role) && (!child.name || child.role === "RootWebArea") && !child.multiline;
    return isWrapper ? childrenOf(child) : child;
  });
}
