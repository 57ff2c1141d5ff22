import { UsageError } from "../../lib/protocol/errors.ts";
import {
  activeFamily,
  describeSignIn,
  routeStates,
  signInState,
  signInStates,
} from "../../lib/providers/accounts/sign-in-state.ts";
import type { Family, ProviderContext } from "../../lib/providers/family.ts";
import { familyNamed } from "../../lib/providers/known-families.ts";
import { providerContext } from "../../lib/providers/provider-context.ts";
import type { SignInGuide } from "../../lib/providers/sign-in/callback.ts";
import * as signIn from "../../lib/providers/sign-in/sign-in.ts";
import { storedCredentials } from "../../lib/settings/credentials.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import { openBrowser } from "../../lib/workspace/open-browser.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { print, printJson, warn } from "../output.ts";

interface LoginFlags {
  key?: string;
  console?: true;
  browser?: true;
  device?: true;
  coding?: true;
  region?: string;
  email?: string;
  sso?: true;
}

const BROWSER_FLAGS = ["browser", "email", "sso"];
const KEY_FLAGS = ["key", "console", "coding", "region"];

export default function auth(verb: Verb, { place, exitWith }: Launch): void {
  const open = () => providerContext(place, openSettings(place, { warn }));

  verb.command("login")
    .description("sign in to a provider; a key is typed unseen, or read from the first line of standard input")
    .argument("[family]", "a provider, or compat/<name>", "anthropic")
    .addOption(new Option("--key <key>", "the API key").conflicts(BROWSER_FLAGS))
    .addOption(new Option("--console", "ask for an API key even where a browser would do").conflicts(BROWSER_FLAGS))
    .addOption(new Option("--browser", "sign in through a browser").conflicts(KEY_FLAGS))
    .addOption(new Option("--device", "sign in with a code").conflicts([...KEY_FLAGS, ...BROWSER_FLAGS]))
    .addOption(new Option("--coding", "the key is for Z.AI's Coding Plan").conflicts("region"))
    .option("--region <region>", "where a Moonshot key is from: global or mainland-cn")
    .option("--email <address>", "fill in the address on the sign-in page")
    .option("--sso", "ask the sign-in page for single sign-on")
    .action(async (name, flags) => {
      const context = open();
      print((await login(familyNamed(name, context), flags, context)).join("\n"));
    });

  verb.command("list")
    .description("list every provider and whether you are signed in to it")
    .option("--json", "print JSON")
    .action(({ json }) => {
      const context = open();
      const routes = routeStates(context);
      const families = signInStates(context).filter(({ id }) => !routes.some((route) => route.id === id));
      const brief = (states: typeof routes) => states.map(({ slots: _slots, ...state }) => state);
      if (json) return printJson({ families: brief(families), routes: brief(routes) });
      const inUse = routes.filter(({ signedIn }) => signedIn).map(describeSignIn);
      print([...families.map(describeSignIn), ...(inUse.length > 0 ? ["", "Routes:", ...inUse] : [])].join("\n"));
    });

  verb.command("status")
    .description("exit 0 if you are signed in to a provider")
    .argument("[family]", "by default, the one that a new session would use")
    .option("--json", "print JSON")
    .action((name, { json }) => exitWith(status(name, json ?? false, open()) ? 0 : 1));

  verb.command("logout")
    .description("forget a stored key or sign-in")
    .argument("[family]", "by default, anthropic or the only one that is stored")
    .action(async (name) => {
      const context = open();
      print((await signIn.signOut(familyNamed(name ?? onlyStored(context), context), context)).join("\n"));
    });

  verb.command("mint")
    .description("print a long-lived Anthropic token, for MERCURY_OAUTH_TOKEN")
    .action(async () => {
      const context = open();
      const { accessToken, expiresAt } = await signIn.mintToken(await terminalGuide(context), context);
      const until = expiresAt ? ` It works until ${new Date(expiresAt).toISOString()}.` : "";
      warn(`Set MERCURY_OAUTH_TOKEN to this token. Mercury has not stored it.${until}`);
      print(accessToken);
    });
}

async function terminalGuide({ place }: ProviderContext): Promise<SignInGuide> {
  const { askLine, canAsk } = await import("../prompt.ts");
  const question = "If the browser is on another machine, paste the address that it ends on: ";
  return {
    visit(url, userCode) {
      warn(`Open ${url}${userCode ? `\nand enter the code ${userCode}` : ""}`);
      openBrowser(url, place);
    },
    askForRedirect: canAsk() ? (signal) => askLine(question, { signal }) : undefined,
  };
}

async function login(family: Family, flags: LoginFlags, context: ProviderContext): Promise<string[]> {
  const { askLine, canAsk } = await import("../prompt.ts");
  const hints = { ...(flags.email && { login_hint: flags.email }), ...(flags.sso && { login_method: "sso" }) };
  const through = async (flow: signIn.Flow) =>
    signIn.signInWithFlow(family, flow, await terminalGuide(context), context, hints);
  if (flags.device) return through("device");
  if (BROWSER_FLAGS.some((flag) => flag in flags)) return through("browser");

  const [flow] = KEY_FLAGS.some((flag) => flag in flags) ? [] : signIn.flowsOf(family, context);
  if (flow && canAsk()) return through(flow);
  const region = flags.coding ? "coding" : flags.region;
  // A wrong region is refused before anyone types a key.
  if (region) signIn.regionAddress(family, region);
  const key = flags.key?.trim() ?? await askLine(`${family.label} API key: `, { hidden: true });
  return flow && !key ? through(flow) : signIn.signInWithKey(family, key, context, region);
}

function status(name: string | undefined, json: boolean, context: ProviderContext): boolean {
  const family = name === undefined ? activeFamily(context) : familyNamed(name, context);
  const state = family && signInState(family, context);
  if (json) {
    const { id = null, signedIn = false, source = null, slots = [], refusal } = state ?? {};
    printJson({ family: id, signedIn, source, slots, refusal });
  } else {
    print(state ? describeSignIn(state) : "not signed in: run mercury auth login, unless you use a local model");
    const others = name === undefined ? signInStates(context).filter(({ id }) => id !== family?.id) : [];
    for (const other of others) if (other.refusal) print(describeSignIn(other));
  }
  return state?.signedIn ?? false;
}

function onlyStored({ place }: ProviderContext): string {
  // Other secrets, such as an extension's, are stored beside the providers' under names with a colon.
  const stored = Object.keys(storedCredentials(place).read()).filter((name) => !name.includes(":"));
  if (stored.length === 0 || stored.includes("anthropic")) return "anthropic";
  if (stored.length === 1) return stored[0]!;
  throw new UsageError(`Cannot tell which provider to sign out of: name one of ${stored.join(", ")}`);
}
