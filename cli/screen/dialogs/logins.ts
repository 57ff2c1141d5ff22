import { type Component, hyperlink } from "@earendil-works/pi-tui";
import { MercuryError } from "../../../lib/protocol/errors.ts";
import { type SignInState, signInStates } from "../../../lib/providers/accounts/sign-in-state.ts";
import type { Family } from "../../../lib/providers/family.ts";
import { familyNamed } from "../../../lib/providers/known-families.ts";
import type { SignInGuide } from "../../../lib/providers/sign-in/callback.ts";
import { type Flow, flowsOf, signInWithFlow, signInWithKey, signOut } from "../../../lib/providers/sign-in/sign-in.ts";
import { openBrowser } from "../../../lib/workspace/open-browser.ts";
import { clean, wrap } from "../widgets/layout.ts";
import { TextField } from "../widgets/text-field.ts";
import { type DialogContext, providersOf } from "./dialog-context.ts";
import { whileWaiting } from "./while-waiting.ts";

type Way = Flow | "key" | "out";

const WAYS: Record<Way, string> = {
  browser: "Sign in through a browser",
  device: "Sign in with a code",
  key: "Enter an API key",
  out: "Sign out",
};

function standing({ source, disabled, refusal }: SignInState): string {
  if (refusal) return refusal.line;
  if (disabled) return "turned off by engine.disabledProviders";
  return source ? `✓ signed in: ${source}` : "";
}

async function byKey(context: DialogContext, family: Family): Promise<string[] | undefined> {
  const { dialogs } = context;
  const regions = Object.keys(family.regions ?? {}).map((region) => ({ value: region, label: region }));
  const choices = [{ value: "", label: "The usual one" }, ...regions];
  const region = regions.length > 0 ? await dialogs.choose({ title: "Which region or plan?", choices }) : "";
  if (region === undefined) return undefined;
  // A key that is refused is asked for again, since the user is about to type it again.
  for (let fault: string | undefined;;) {
    const key = await dialogs.input({
      title: `${family.label} API key`,
      text: `The key is checked with ${family.label}, then kept in a file that only you can read.`,
      placeholder: "paste it here",
      secret: true,
      fault,
      check: (value) => value ? undefined : "Paste a key, or press Esc.",
    });
    if (!key) return undefined;
    try {
      return await whileWaiting(
        context,
        "Checking the key",
        () => signInWithKey(family, key, providersOf(context), region),
      );
    } catch (error) {
      if (!(error instanceof MercuryError)) throw error;
      fault = error.message;
    }
  }
}

/** The page's address stands outside the box and unindented, so that it can be copied whole. */
function redirectField(title: string, page: string, done: (address?: string) => void): Component {
  const text = "Sign in on the page above. If your browser is on another machine, paste the address that it ends on.";
  const field = new TextField({ title, text }, done);
  const link = clean(page);
  return {
    render: (width) => [...wrap(link, width).map((part) => hyperlink(part, link)), "", ...field.render(width)],
    handleInput: (data) => field.handleInput(data),
    invalidate() {},
  };
}

function byFlow(context: DialogContext, family: Family, flow: Flow): Promise<string[] | undefined> {
  const title = `Sign in to ${family.label}`;
  return whileWaiting(context, title, ({ signal, status }) => {
    const abandoned = new AbortController();
    let page = "";
    const guide: SignInGuide = {
      signal: AbortSignal.any([signal, abandoned.signal]),
      visit(url, userCode) {
        page = url;
        status(userCode ? `Open ${url}\nand enter the code ${userCode}` : "Waiting for the browser…");
        openBrowser(url, context.place);
      },
      async askForRedirect(settled) {
        const address = await context.dialogs.custom<string>((done) => redirectField(title, page, done), settled);
        if (address === undefined && !settled.aborted) abandoned.abort();
        return address ?? new Promise<never>(() => {});
      },
    };
    return signInWithFlow(family, flow, guide, providersOf(context)).catch((error) => {
      if (guide.signal?.aborted) return undefined;
      throw error;
    });
  });
}

async function chooseWay(context: DialogContext, family: Family, state: SignInState): Promise<Way | undefined> {
  const isStored = state.slots.some(({ kind }) => kind === "key" || kind === "oauth");
  const ways: Way[] = [...flowsOf(family, providersOf(context)), "key", ...isStored ? ["out" as const] : []];
  if (ways.length === 1 && !state.refusal) return "key";
  const choices = ways.map((way) => ({ value: way, label: WAYS[way] }));
  return await context.dialogs.choose({ title: family.label, text: standing(state), choices });
}

/** Signs in to a provider, or out: the one named, or one from a list. */
export async function logins(context: DialogContext, name?: string): Promise<void> {
  const providers = providersOf(context);
  const states = signInStates(providers).sort((a, b) => Number(b.signedIn) - Number(a.signedIn));
  const choices = states.map((state) => ({ value: state.id, label: state.label, detail: standing(state) }));
  const chosen = name || await context.dialogs.choose({ title: "Logins", choices });
  if (!chosen) return;
  const family = familyNamed(chosen, providers);
  const way = await chooseWay(context, family, states.find(({ id }) => id === family.id)!);
  let lines: string[] | undefined;
  if (way === "out") lines = await signOut(family, providers);
  else if (way === "key") lines = await byKey(context, family);
  else if (way) lines = await byFlow(context, family, way);
  if (lines) context.print(lines.join("\n"));
}
