// Providers' model lists, kept in the config home so that a run rarely has to fetch one.
import { RecordFile } from "../../settings/record-file.ts";
import type { Place } from "../../workspace/place.ts";
import type { Account } from "../accounts/account.ts";
import type { Traits } from "../family.ts";
import type { Entry } from "./entry.ts";
import { undated } from "./versions.ts";

export interface ListedModel
  extends Pick<Traits, "contextWindow" | "maxOutputTokens" | "reasoning" | "efforts" | "images">
{
  /** As the provider spells it. */
  id: string;
  displayName?: string;
  /** In milliseconds since 1970. */
  createdAt?: number;
}

/** A model that exists, as far as can be told without calling it. */
export interface Chosen {
  /** As users spell it. */
  id: string;
  account: Account;
  /** Its id on the wire, and whatever the provider's list says of it. */
  listed: ListedModel;
  catalogued?: Entry;
}

export interface ModelList {
  fetchedAt: number;
  models: ListedModel[];
}

/** A file for each family, so that no run parses another's long list, and in it an entry for each address. */
export function savedLists({ family }: Account, place: Place): RecordFile<ModelList> {
  return new RecordFile(place, `cache/models/${family.id.replace("/", "-")}.json`, { disposable: true });
}

export const savedList = (account: Account, place: Place) => savedLists(account, place).read()[account.baseUrl];

export function newestFirst(models: readonly ListedModel[]): ListedModel[] {
  const padded = ({ id }: ListedModel) => undated(id).replace(/\d+/g, (digits) => digits.padStart(8, "0"));
  const byVersion = (a: ListedModel, b: ListedModel) => Number(padded(a) < padded(b)) - Number(padded(a) > padded(b));
  return models.toSorted((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0) || byVersion(a, b));
}

export const newestOf = (models: readonly ListedModel[]): ListedModel | undefined => newestFirst(models)[0];
