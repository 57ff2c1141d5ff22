// Says once what other agents have set up that a session goes without. Every launch comes here, so it starts light.
import { sha256 } from "#sha256";
import type { Agent } from "../../agent/agent.ts";
import { attempt } from "../../protocol/errors.ts";
import { RecordFile } from "../../settings/record-file.ts";
import type { Settings } from "../../settings/settings.ts";
import { statsOf } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";
import type { Findings, Leftover, Offer, Origin } from "./findings.ts";
import { setupFiles } from "./setup-files.ts";

interface Told {
  /** Of the files, when they were last looked through. */
  stamp?: string;
  /** Digests of what has been named. */
  items?: string[];
  /** Whether the screen has offered to import. */
  isOffered?: true;
}

/** By project, with the user's own things under `user`. */
const toldRecords = (place: Place) => new RecordFile<Told>(place, "other-agents.json", { disposable: true });

const projectName = ({ folders }: Settings) => folders.at(-1) ?? "untrusted";

/** The scopes that the screen has not offered to import yet, if there is any file to look at. */
export function scopesToOffer(place: Place, settings: Settings): Origin["scope"][] {
  if (setupFiles(place, settings).length === 0) return [];
  const told = attempt(() => toldRecords(place).read()) ?? {};
  return (["user", "local"] as const).filter((scope) =>
    !told[scope === "user" ? scope : projectName(settings)]?.isOffered
  );
}

const digestOf = ({ file, text }: Offer | Leftover) => sha256(`${file}\n${text}`).slice(0, 8);

/** Records that the user has seen these findings. Resolves to those that they had not. */
export async function markTold(
  findings: Findings,
  place: Place,
  settings: Settings,
  more: Told = {},
): Promise<Findings> {
  const fresh: Findings = { offers: [], leftovers: [] };
  for (const [scope, name] of [["user", "user"], ["local", projectName(settings)]] as const) {
    await toldRecords(place).update(name, (old = {}) => {
      const isNew = (item: Offer | Leftover) => item.scope === scope && !old.items?.includes(digestOf(item));
      const [offers, leftovers] = [findings.offers.filter(isNew), findings.leftovers.filter(isNew)];
      fresh.offers.push(...offers);
      fresh.leftovers.push(...leftovers);
      return { ...old, ...more, items: [...old.items ?? [], ...[...offers, ...leftovers].map(digestOf)] };
    }).catch(() => {}); // A config home that cannot be written stops no launch, and health names the same things.
  }
  return fresh;
}

/** Does no more than look at a few names when there are no such files, or when none has changed. */
export async function unreadNotice({ place, settings, launch }: Agent): Promise<undefined> {
  const files = setupFiles(place, settings, ["agents", "skills", "commands"]);
  if (files.length === 0 || launch.ephemeral) return;
  const stamp = sha256(files.map(({ path }) => `${path} ${statsOf(path)?.mtimeMs}`).join("\n")).slice(0, 16);
  if (attempt(() => toldRecords(place).read())?.[projectName(settings)]?.stamp === stamp) return;

  const [{ survey }, { readInPlace }, { agentsOf, offerCounts }] = await Promise.all([
    import("./survey.ts"),
    import("./in-place.ts"),
    import("./describe.ts"),
  ]);
  const findings = survey(place, settings);
  // The session's own features report what is broken.
  findings.leftovers.push(...(await readInPlace(place, settings, { warn() {} })).leftovers);
  const { offers, leftovers } = await markTold(findings, place, settings, { stamp });
  if (offers.length > 0) {
    settings.warn(
      `Not in use from ${agentsOf(offers)}: ${offerCounts(offers)}. Run mercury import to bring them over.`,
    );
  } else if (leftovers.length > 0) {
    settings.warn(
      `Some of the set-up of ${agentsOf(leftovers)} has no effect here. Run mercury import --dry-run to see what.`,
    );
  }
}
