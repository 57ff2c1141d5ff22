// The review as a comment. A pull request can dictate the model's words, so they must have no effect on GitHub.
import process from "node:process";
import { type PullRequest, requiredInput } from "./job.ts";

const MARK = "<!-- mercury-review -->";
const PAGE = 100;
/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARS = 60_000;

/** A `<pre>` does not wrap. */
const wrapped = (text: string) => text.replace(/(?=.{101})(.{1,100}) /g, "$1\n");

/**
 * In a `<pre>` there are no links, pictures or mentions. Bots read the source instead, and look for `@name`, `/command`
 * and words at a line's start, so those characters and the line ends are written as entities, which show as usual.
 */
export function commentOf(answer: string, { head }: PullRequest): string {
  const visible = answer.trim().replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, "");
  const inert = wrapped(visible).replace(/[&<>@/#\n\u2028\u2029]/g, (character) => `&#${character.charCodeAt(0)};`);
  const cut = inert.length > MOST_CHARS
    ? `${inert.slice(0, MOST_CHARS).replace(/&#?\d*$/, "").toWellFormed()} [cut]`
    : inert;
  const caution = "A model wrote it, and the pull request's own text can sway a model.";
  return `${MARK}\nMercury's review of ${head.sha}. ${caution}\n\n<pre>${cut}</pre>\n`;
}

async function callApi(method: string, path: string, body?: object): Promise<Response> {
  const response = await fetch(`${process.env.GITHUB_API_URL}/repos/${process.env.GITHUB_REPOSITORY}/issues/${path}`, {
    method,
    headers: { authorization: `Bearer ${requiredInput("token")}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return response;
  const remedy = response.status === 403 ? "; give the job pull-requests: write, or set comment to false" : "";
  throw new Error(`Cannot post the review: GitHub answered ${response.status} ${await response.text()}${remedy}`);
}

/** Anyone can write the mark, and could edit a review that went into a comment of theirs. */
async function earlierComment(number: number): Promise<number | undefined> {
  for (let page = 1;; page++) {
    const listed = await callApi("GET", `${number}/comments?per_page=${PAGE}&page=${page}`);
    const comments: { id: number; body?: string; user: { login: string } | null }[] = await listed.json();
    const own = comments.find(({ user, body }) => user?.login === "github-actions[bot]" && body?.startsWith(MARK));
    if (own || comments.length < PAGE) return own?.id;
  }
}

/** Replaces the review of an earlier push, if there is one. */
export async function post(body: string, { number }: PullRequest): Promise<void> {
  const earlier = await earlierComment(number);
  if (earlier) await callApi("PATCH", `comments/${earlier}`, { body });
  else await callApi("POST", `${number}/comments`, { body });
}
