import type { Place } from "../../workspace/place.ts";
import { ServiceError } from "../ask-service.ts";
import { fetchModels } from "../catalogue/fetch-models.ts";
import { urlAt } from "../url-at.ts";
import type { Account } from "./account.ts";
import { askAccount } from "./ask-account.ts";

/**
 * Tries one key at each of its possible addresses in turn, and returns the first that takes it. When none does, the
 * failure is a refusal only if they all refused.
 */
export async function checkKey(
  accounts: Account[],
  place: Place,
): Promise<{ account: Account; failure?: ServiceError }> {
  const failures: { account: Account; failure: ServiceError }[] = [];
  for (const account of accounts) {
    const { id, keyCheckPath, cloud } = account.family;
    try {
      if (cloud) throw new ServiceError(`try it with mercury models check ${id}/<model>`);
      if (keyCheckPath) await askAccount(account, urlAt(account.baseUrl, keyCheckPath), place);
      else await fetchModels(account, place);
      return { account };
    } catch (failure) {
      if (!(failure instanceof ServiceError)) throw failure;
      failures.push({ account, failure });
    }
  }
  return failures.find(({ failure }) => !failure.isRefusal) ?? failures[0]!;
}
