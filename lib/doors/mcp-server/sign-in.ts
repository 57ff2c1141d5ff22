// OAuth, for clients that cannot be handed a token: an authorization code with PKCE. Six digits from the terminal prove
// that whoever is at the browser also runs the server.
import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { auth as basicCredentials } from "hono/utils/basic-auth";
import { randomInt } from "node:crypto";
import type { Client } from "./clients.ts";
import { digestOf, isSameSecret, newSecret } from "./secrets.ts";

const PATIENCE_MS = 5 * 60_000;
/** Counted for each client over the server's life, so that starting again buys no more guesses. */
const MOST_WRONG_CODES = 10;

const PAGE_HEADERS = { "content-security-policy": "default-src 'none'; frame-ancestors 'none'" };

/** A sign-in under way. A client has one at a time. */
interface Attempt {
  id: string;
  redirectUri: string;
  challenge: string;
  state?: string;
  digits: string;
  expiresAt: number;
  /** Set once the digits have been given. */
  code?: string;
}

interface SignInHost {
  /** The address that a request came to. */
  originOf(context: Context): string;
  /** Shows a line in the server's terminal. */
  tell(text: string): void;
  /** Lets a token in, until the server ends. */
  admit(token: string, client: Client): void;
}

const page = ({ name }: Client, { id }: Attempt, complaint = "") => html`<!doctype html>
    <title>Mercury</title>
    <form method="post" action="/authorize">
      <p>To let ${name} in, enter the six digits that mercury mcp-server shows in its terminal. ${complaint}</p>
      <input type="hidden" name="attempt" value="${id}">
      <input name="digits" aria-label="Six digits" inputmode="numeric" autocomplete="off" autofocus>
      <button>Allow</button>
    </form>`;

const formOf = async (context: Context) => Object.fromEntries(new URLSearchParams(await context.req.text()));

class SignIns {
  readonly #attempts = new Map<Client, Attempt>();
  readonly #wrongCodes = new Map<Client, number>();

  constructor(private readonly clients: Client[], private readonly host: SignInHost) {}

  begin(context: Context) {
    const { client_id, redirect_uri: redirectUri = "", code_challenge: challenge, state, ...rest } = context.req
      .query();
    const client = this.#clientWith(client_id);
    if (!client?.oauth?.redirect_uris.includes(redirectUri)) {
      return context.text("The token file has no client with that client_id and redirect_uri.", 400);
    }
    if (rest.response_type !== "code" || rest.code_challenge_method !== "S256" || !challenge) {
      return context.text("Ask for response_type=code, with a code_challenge of the method S256.", 400);
    }
    const digits = String(randomInt(1_000_000)).padStart(6, "0");
    const attempt = { id: newSecret(), redirectUri, challenge, state, digits, expiresAt: Date.now() + PATIENCE_MS };
    this.#attempts.set(client, attempt);
    this.host.tell(`To let "${client.name}" in, enter ${digits} in the browser.`);
    return context.html(page(client, attempt), 200, PAGE_HEADERS);
  }

  async confirm(context: Context) {
    const { attempt: id = "", digits = "" } = await formOf(context);
    const [client, attempt] = [...this.#attempts].find(([, each]) => isSameSecret(id, each.id)) ?? [];
    if (!client || !attempt || attempt.code || attempt.expiresAt < Date.now()) {
      return context.text("This sign-in is over. Start it again from the client.", 400);
    }
    const wrong = this.#wrongCodes.get(client) ?? 0;
    if (wrong >= MOST_WRONG_CODES) return context.text("Too many wrong codes. Restart mercury mcp-server.", 429);
    if (!isSameSecret(digits.trim(), attempt.digits)) {
      this.#wrongCodes.set(client, wrong + 1);
      return context.html(page(client, attempt, "Those were not the digits."), 403, PAGE_HEADERS);
    }
    const back = new URL(attempt.redirectUri);
    back.searchParams.set("code", attempt.code = newSecret());
    if (attempt.state !== undefined) back.searchParams.set("state", attempt.state);
    return context.redirect(back.href, 303);
  }

  async exchange(context: Context) {
    const form = await formOf(context);
    const { username = form.client_id, password = form.client_secret } = basicCredentials(context.req.raw) ?? {};
    const client = this.#clientWith(username);
    const secret = client?.oauth?.client_secret;
    if (!client || (secret && !isSameSecret(password ?? "", secret))) {
      return context.json({ error: "invalid_client" }, 401);
    }
    if (form.grant_type !== "authorization_code") return context.json({ error: "unsupported_grant_type" }, 400);

    const attempt = this.#attempts.get(client);
    if (!attempt?.code || !isSameSecret(form.code ?? "", attempt.code)) {
      return context.json({ error: "invalid_grant" }, 400);
    }
    this.#attempts.delete(client);
    const isProven = digestOf(form.code_verifier ?? "").toString("base64url") === attempt.challenge;
    if (
      !isProven || (form.redirect_uri ?? attempt.redirectUri) !== attempt.redirectUri || attempt.expiresAt < Date.now()
    ) {
      return context.json({ error: "invalid_grant" }, 400);
    }
    const token = newSecret();
    this.host.admit(token, client);
    return context.json({ access_token: token, token_type: "Bearer" }, 200, { "cache-control": "no-store" });
  }

  #clientWith(id: string | undefined): Client | undefined {
    return this.clients.find(({ oauth }) => oauth && oauth.client_id === id);
  }
}

export function signInRoutes(clients: Client[], host: SignInHost): Hono {
  const signIns = new SignIns(clients, host);
  return new Hono()
    .get("/.well-known/oauth-protected-resource/*", (context) => {
      const origin = host.originOf(context);
      return context.json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
    })
    .get("/.well-known/oauth-authorization-server", (context) => {
      const issuer = host.originOf(context);
      return context.json({
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        response_types_supported: ["code"],
        grant_types_supported: ["authorization_code"],
        code_challenge_methods_supported: ["S256"],
        token_endpoint_auth_methods_supported: ["client_secret_post", "client_secret_basic", "none"],
      });
    })
    .get("/authorize", (context) => signIns.begin(context))
    .post("/authorize", (context) => signIns.confirm(context))
    .post("/token", (context) => signIns.exchange(context));
}
