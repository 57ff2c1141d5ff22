// Small JSON requests to a provider: everything but the model call itself.
import * as v from "valibot";
import { attempt, MercuryError, messageOf } from "../protocol/errors.ts";
import { plain } from "../protocol/plain.ts";
import { http } from "../workspace/http.ts";
import type { Place } from "../workspace/place.ts";
import { maskedKey } from "./accounts/account.ts";

const TIMEOUT_MS = 5000;
const LONGEST_MESSAGE = 300;

export interface AskOptions {
  headers?: Record<string, string>;
  /** Makes it a POST: of a form, or else of JSON. */
  body?: object;
  /** For the whole exchange. */
  timeoutMs?: number;
}

/** A service could not be reached, said no, or answered in a shape that we do not know. */
export class ServiceError extends MercuryError {
  /** `code` is OAuth's word for the error. */
  constructor(readonly said: string, readonly status?: number, readonly code?: string) {
    super(status ? `HTTP ${status}: ${said}` : said, "server");
  }

  /** Whether it was the credential that was turned away. Gemini and xAI say so with a 400. */
  get isRefusal(): boolean {
    return this.status === 401 || (this.status === 400 && /api.?key/i.test(this.said));
  }
}

/** A field that counts as absent when it is anything but what we expect. */
export const lenient = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);

const text = lenient(v.string());
const Complaint = v.fallback(
  v.object({
    error: lenient(v.union([v.string(), v.object({ message: text })])),
    error_description: text,
    message: text,
    detail: text,
  }),
  {},
);

/** Words from outside as one short line, without the secrets that were sent, which some services repeat. */
function quotable(words: string, headers: Record<string, string>): string {
  const secrets = Object.entries(headers).filter(([name]) => /key|authorization|token/i.test(name))
    .map(([, value]) => value.replace(/^Bearer /, "")).filter((secret) => secret.length > 3);
  const masked = secrets.reduce((line, secret) => line.replaceAll(secret, () => maskedKey(secret)), words);
  return plain(masked).replace(/\s+/g, " ").trim().slice(0, LONGEST_MESSAGE);
}

function failureOf({ status, statusText }: Response, body: string, headers: Record<string, string>): ServiceError {
  const { error, error_description, message, detail } = v.parse(Complaint, attempt(() => JSON.parse(body)));
  const code = typeof error === "string" ? error : undefined;
  const said = (typeof error === "object" && error.message) || error_description || message || code || detail;
  return new ServiceError(quotable(said || body || statusText, headers), status, code);
}

/** The JSON at an address, or undefined for another kind of reply. Rejects with a `ServiceError`. */
export async function askService(url: string, { env }: Place, options: AskOptions = {}): Promise<unknown> {
  const { headers = {}, body, timeoutMs = TIMEOUT_MS } = options;
  const signal = AbortSignal.timeout(timeoutMs);
  const content = body && { method: "post", ...(body instanceof URLSearchParams ? { body } : { json: body }) };
  const request = { headers: { accept: "application/json", ...headers }, signal, ...content };
  const sent = { ...Object.fromEntries(new URL(url).searchParams), ...headers };
  let response: Response;
  let reply: string;
  try {
    response = await http(env)(url, { ...request, timeout: false, throwHttpErrors: false });
    reply = await response.text();
  } catch (error) {
    if (error instanceof MercuryError) throw error;
    const cause = messageOf((error instanceof Error && error.cause) || error);
    const why = signal.aborted ? `did not answer in ${timeoutMs / 1000} s` : `cannot be reached (${cause})`;
    throw new ServiceError(quotable(`${new URL(url).host} ${why}`, sent));
  }
  if (!response.ok) throw failureOf(response, reply, sent);
  return attempt(() => JSON.parse(reply));
}

/** A reply in the shape that we need, or a `ServiceError`. */
export function readAs<Schema extends v.GenericSchema>(schema: Schema, reply: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, reply);
  if (result.success) return result.output;
  throw new ServiceError("its reply is in a shape that Mercury does not know");
}

/** What a request gives, or undefined when the service lets it down. */
export function unlessItFails<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof ServiceError) return undefined;
    throw error;
  });
}
