// Reads a fault from whatever the provider said. A run in which nothing fails never loads this.
import { attempt } from "../../protocol/errors.ts";
import { sumOfSpans } from "../../protocol/time-spans.ts";
import { type Cause, Fault } from "./fault.ts";

/** The fields in which providers describe an error. */
interface Described {
  message?: unknown;
  Message?: unknown;
  /** OpenRouter keeps here what the host behind it said. */
  metadata?: { raw?: unknown; provider_name?: string };
  detail?: unknown;
  code?: unknown;
  resets_in_seconds?: number;
  error?: Described | string;
  base_resp?: { status_code?: number; status_msg?: string };
}

const OVERFLOW = new RegExp(
  [
    "(prompt|input) (is )?too long",
    "prompt exceeds max length",
    "range of input length should be",
    "longer than the (model's context|maximum model) length",
    "context[_ ]?(length|window|size)[_ ]?(has been )?exceeded",
    "exceed(s|ed)? (the )?(model's )?(max(imum)? )?(allowed )?(context|input) (window|length|limit|size)",
    "configured context size",
    "too many (input )?tokens(?!, please wait| per)",
    "\"code\":\\s*\"?1261\\b",
    "input token count",
    "maximum (prompt|context) length",
    "reduce the length",
    "exceeded model token limit",
    "context window exceeds limit",
    "available context size",
    "greater than the context length",
  ].join("|"),
  "i",
);

const ABOUT_THE_KEY =
  /(invalid|expired|revoked|leaked|missing|incorrect|bad|no)\b.{0,30}(key|token|credential)|(key|token|credential).{0,50}(invalid|not valid|expired|revoked|leaked)|unregistered caller|authentication failed|signature we calculated/i;

/** The first row that fits decides: by its statuses, or by its words unless a row above it has the status. */
const CAUSES: { cause: Cause; statuses?: number[]; words?: RegExp; onlyWith?: number }[] = [
  { cause: "no_quota", words: /quota.*\blimit: 0(?![\d.])/is },
  {
    cause: "billing",
    statuses: [402],
    words:
      /insufficient[_ ](quota|balance|credits)|billing_error|credit balance is too low|exceeded_current_quota|used all available credits|budget has been exceeded|"Arrearage"/i,
  },
  { cause: "auth", statuses: [401], words: /authentication_error|invalid_api_key|API_KEY_INVALID|API key not valid/ },
  {
    cause: "spent",
    words: /"quotaId":\s*"\w*PerDay|-per-day|UsageLimitError|usage_limit_reached|"code":\s*"?13(08|10)\b/,
  },
  // This one request is larger than the limit for a whole minute, so no wait would help.
  { cause: "context_overflow", words: /Request too large for/, onlyWith: 429 },
  { cause: "rate_limit", words: /rate limit/i, onlyWith: 503 },
  { cause: "context_overflow", words: OVERFLOW, onlyWith: 503 },
  {
    cause: "busy",
    statuses: [503, 529],
    words: /overloaded_error|server_is_overloaded|"UNAVAILABLE"|"code":\s*"?1305\b|serviceUnavailableException/,
  },
  { cause: "rate_limit", statuses: [429], words: /rate_limit_error|RESOURCE_EXHAUSTED|throttlingException/ },
  {
    cause: "image",
    words:
      /\bimage.{0,60}(exceed|too large|invalid|not valid|not supported|only supported|does not match)|(process|invalid|unsupported|support)[_ a-z]{0,12}image|not (a )?multi-?modal|not support (vision|multi-?modal)|unknown variant .image_url/i,
  },
  { cause: "too_large", words: /request_too_large|payload size exceeds|body exceeds \d+ bytes|entity too large/i },
  { cause: "context_overflow", statuses: [413], words: OVERFLOW },
  { cause: "rate_limit", words: /rate_limit_exceeded/ },
  {
    cause: "stale_signature",
    words:
      /bound to a different conversation|(invalid|corrupted) .?(thought[_ ])?signature|thought[_ ]signature is (not |in)valid|invalid_encrypted_content/i,
  },
  { cause: "stale_signature", words: /Items are not persisted|without its required following item/ },
  {
    cause: "model",
    statuses: [404, 410],
    words: /model_not_found|model_decommissioned|model not exist|not a valid model|model identifier is invalid/i,
  },
  { cause: "auth", words: ABOUT_THE_KEY, onlyWith: 403 },
  { cause: "forbidden", statuses: [403], words: /location is not supported/ },
  { cause: "server", statuses: [408, 409, 424] },
  { cause: "invalid_request", statuses: [501, 505], words: /invalid_request_error|invalid_prompt|validationException/ },
];

/** MiniMax reports errors inside a 200, by codes of its own. */
const MINIMAX_STATUSES: Record<number, number> = { 1004: 401, 2049: 401, 1008: 402, 1002: 429, 2056: 429, 2013: 400 };

const errorIn = (body: Described): Described => (typeof body.error === "object" && body.error) || body;

const parse = (text: string): Described => [attempt(() => JSON.parse(text))].flat()[0] ?? {};

const SPAN = /(\d+(?:\.\d+)?) ?(ms|milli|[smhd])[a-z]*/gi;
const WAIT = new RegExp(`(?:(?:try again|retry|resets?) (?:in|after)|wait) ((?:${SPAN.source}(?:,| and)? ?)+)`, "i");

/** Reads "try again in 1m23.4s", "retry after 20 seconds" and the like. */
function waitInWords(text: string): number {
  const spans = [...WAIT.exec(text)?.[1]?.matchAll(SPAN) ?? []];
  return spans.length > 0 ? sumOfSpans(spans) : NaN;
}

/** The provider's own sentence, and that of any host behind it. */
function wordsIn(text: string): string {
  const body = parse(text);
  const error = errorIn(body);
  const said = [error.message, error.Message, body.error, body.detail, body.base_resp?.status_msg]
    .find((field): field is string => typeof field === "string" && field !== "");
  const { raw, provider_name: host = "its host" } = error.metadata ?? {};
  if (raw) return `${said ?? "failed"} (${host}: ${wordsIn(typeof raw === "string" ? raw : JSON.stringify(raw))})`;
  return said ?? /<title>([^<]+)/i.exec(text)?.[1] ?? text;
}

function waitOf(text: string, error: Described, headers?: Headers): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const waits = [
    parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(text)?.[1]) * 1000,
    Number(error.resets_in_seconds) * 1000,
    waitInWords(text),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.round(wait));
}

/** Reads the body of a failed response, or an error event from a stream that began well. */
export function faultOf(text: string, response?: Response): Fault {
  const body = parse(text);
  const error = errorIn(body);
  const statedCode = Number(error.code);
  const status = response?.status ?? MINIMAX_STATUSES[body.base_resp?.status_code ?? 0]
    ?? (statedCode >= 400 && statedCode < 600 ? statedCode : undefined);
  const row = CAUSES.find(({ statuses, words, onlyWith = status }) =>
    onlyWith === status && ((status && statuses?.includes(status)) || words?.test(text))
  );
  const verdict = response?.headers.get("x-should-retry");
  return new Fault(row?.cause ?? (status && status < 500 ? "invalid_request" : "server"), wordsIn(text), {
    status,
    waitMs: waitOf(text, error, response?.headers),
    shouldRetry: verdict ? verdict === "true" : undefined,
  });
}
