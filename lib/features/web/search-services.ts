// The search services. To add one, add a row.
import type { SettingsValues } from "../../settings/schema.ts";
import type { Env } from "../../workspace/place.ts";

export const MOST_RESULTS = 10;

export interface Search {
  query: string;
  allowed: string[];
  blocked: string[];
}

export interface SearchService {
  name: string;
  /** What to do when it answers 401, 403 or 422. */
  remedy: string;
  baseUrl: string;
  request(search: Search): {
    path: string;
    headers?: Record<string, string>;
    searchParams?: Record<string, string>;
    method?: "post";
    json?: object;
  };
}

/** For a service that takes domains as operators in the query. */
function withSites({ query, allowed, blocked }: Search): string {
  const only = allowed.map((domain) => `site:${domain}`).join(" OR ");
  return [query, only, ...blocked.map((domain) => `-site:${domain}`)].filter(Boolean).join(" ");
}

/** The services that are set up, in the order that they are tried. */
export function searchServices(env: Env, settings: SettingsValues["web"] = {}): SearchService[] {
  const [braveKey, tavilyKey] = [env.BRAVE_API_KEY?.trim(), env.TAVILY_API_KEY?.trim()];
  const rows: (SearchService | "" | undefined)[] = [
    braveKey && {
      name: "Brave",
      remedy: "check BRAVE_API_KEY",
      baseUrl: settings.braveUrl ?? "https://api.search.brave.com",
      request: (search) => ({
        path: "/res/v1/web/search",
        headers: { "x-subscription-token": braveKey },
        searchParams: { q: withSites(search), count: String(MOST_RESULTS), text_decorations: "false" },
      }),
    },
    tavilyKey && {
      name: "Tavily",
      remedy: "check TAVILY_API_KEY",
      baseUrl: settings.tavilyUrl ?? "https://api.tavily.com",
      request: ({ query, allowed, blocked }) => ({
        path: "/search",
        method: "post",
        headers: { authorization: `Bearer ${tavilyKey}` },
        json: { query, max_results: MOST_RESULTS, include_domains: allowed, exclude_domains: blocked },
      }),
    },
    settings.searxngUrl && {
      name: "SearXNG",
      remedy: "add json to search.formats in its settings.yml",
      baseUrl: settings.searxngUrl,
      request: (search) => ({ path: "/search", searchParams: { q: withSites(search), format: "json" } }),
    },
  ];
  return rows.filter((row) => typeof row === "object");
}
