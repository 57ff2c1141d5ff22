// An MCP server's question: a card says who asks and what for, and then each field is a dialog.
import * as v from "valibot";
import type { Elicitation, ElicitationAnswer } from "../../../../lib/protocol/methods/mcp.ts";
import { openBrowser } from "../../../../lib/workspace/open-browser.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import type { Screen } from "../../terminal.ts";
import { theme } from "../../theme.ts";
import { clean, oneLine, wrap } from "../../widgets/layout.ts";
import type { Cards } from "./cards.ts";
import { exactly } from "./offers.ts";

interface Context {
  screen: Screen;
  place: Place;
  cards: Cards;
  signal: AbortSignal;
}

const maybeText = v.optional(v.string());
const titled = v.optional(v.array(v.object({ const: v.string(), title: maybeText })));
const options = { enum: v.optional(v.array(v.string())), oneOf: titled, anyOf: titled };

const FieldSchema = v.object({
  ...options,
  type: maybeText,
  title: maybeText,
  description: maybeText,
  default: v.optional(v.unknown()),
  items: v.optional(v.object(options)),
});
const FormSchema = v.object({
  properties: v.optional(v.record(v.string(), FieldSchema), {}),
  required: v.optional(v.array(v.string()), []),
});
type Field = v.InferOutput<typeof FieldSchema>;

/** The answer to an optional field that is left empty. */
const SKIPPED = null;

function choicesOf(field: Pick<Field, keyof typeof options | "type">): { value: unknown; label: string }[] | undefined {
  if (field.type === "boolean") return [{ value: true, label: "Yes" }, { value: false, label: "No" }];
  return field.enum?.map((value) => ({ value, label: value }))
    ?? (field.oneOf ?? field.anyOf)?.map(({ const: value, title }) => ({ value, label: title ?? value }));
}

function faultIn(typed: string, { type }: Field, isRequired: boolean): string | undefined {
  if (typed === "") return isRequired ? "This field is required." : undefined;
  if (type === "integer" && !Number.isInteger(Number(typed))) return "Enter a whole number.";
  return type === "number" && !Number.isFinite(Number(typed)) ? "Enter a number." : undefined;
}

/** Resolves to `undefined` when the user cancels. */
async function askField(name: string, field: Field, isRequired: boolean, context: Context): Promise<unknown> {
  const { screen: { dialogs }, signal } = context;
  const heading = { title: field.title ?? name, text: field.description };
  const several = field.items && choicesOf(field.items);
  if (several) return askSeveral(heading, several, context);
  const choices = choicesOf(field);
  if (choices) {
    if (!isRequired) choices.push({ value: SKIPPED, label: "Skip" });
    return dialogs.choose({ ...heading, choices, current: field.default }, signal);
  }
  const check = (typed: string) => faultIn(typed, field, isRequired);
  const typed = await dialogs.input({ ...heading, initial: oneLine(String(field.default ?? "")), check }, signal);
  if (!typed) return typed === "" ? SKIPPED : undefined;
  return field.type === "number" || field.type === "integer" ? Number(typed) : typed;
}

async function askSeveral(heading: { title: string }, all: { value: unknown; label: string }[], context: Context) {
  const ticked = new Set<unknown>();
  let current: unknown;
  while (true) {
    const boxes = all.map(({ value, label }) => ({ value, label: `[${ticked.has(value) ? "✓" : " "}] ${label}` }));
    const choices = [...boxes, { value: SKIPPED, label: "Done" }];
    current = await context.screen.dialogs.choose({ ...heading, choices, current }, context.signal);
    if (current === undefined) return undefined;
    if (current === SKIPPED) return [...ticked];
    if (!ticked.delete(current)) ticked.add(current);
  }
}

/** Puts a server's form, or its page, to the user. */
export async function elicit(
  { server, message, url, schema }: Elicitation,
  context: Context,
): Promise<ElicitationAnswer> {
  const { properties, required } = v.parse(FormSchema, schema ?? {});
  if (context.cards.count === 0) context.screen.notify(`Answer ${server}`);
  const action = await context.cards.offer<ElicitationAnswer["action"]>({
    title: `The MCP server ${oneLine(server)} asks`,
    edge: theme.special,
    body: (width) => [...wrap(clean(message), width), ...url ? exactly(url, width).map(theme.accent) : []],
    question: theme.bold(url ? "Open this page?" : "Answer it?"),
    yeses: [{ label: "Yes", answer: "accept" }],
    no: { label: "No", verb: "declines", answer: "decline" },
    escape: "cancel",
  }, context.signal);
  if (action === "accept" && url) await openBrowser(url, context.place);
  if (action !== "accept" || url) return { action };

  const given: [string, unknown][] = [];
  for (const [name, field] of Object.entries(properties)) {
    const value = await askField(name, field, required.includes(name), context);
    if (value === undefined) return { action: "cancel" };
    if (value !== SKIPPED) given.push([name, value]);
  }
  return { action, content: Object.fromEntries(given) };
}
