import { stringify } from 'safe-stable-stringify';
import type { UndoCall } from '../../catalog/mcp/undo-call.ts';
import { effectOf } from '../../catalog/registry/effect.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Effect, Manifest } from '../../catalog/registry/manifest.ts';
import { sha256 } from '../../store/files/run-files.ts';

/** Whose word a call needs: its requester's, or that of one other person among those listed. */
export type Party = 'requester' | string[];

/** What a party has approved for one step. */
export interface Consent {
  party: Party;
  /** `id@version` */
  skill: string;
  /** The digest of the exact arguments. Absent when they were approved before they were known. */
  digest?: string;
  /** Without a digest: the parameters of a model's plan whose literal values were shown. */
  seen?: string[];
  /** What the party was told that the call would do. A skill can be edited without a new version. */
  effect: Effect;
  /** The party was told that results are missing. */
  sawBlank?: boolean;
  /** The connection by which the call acts as the requester. */
  connection?: string;
  /** They have signed in there again since, and perhaps as someone else. */
  isForOtherAccount?: boolean;
}

/** The scopes for lack of which a server has refused a step, and when it last did. Only a new sign-in grants them. */
export interface MoreAccess {
  scopes: string[];
  since: number;
}

/** Where a call's arguments came from, and what has been approved for it. */
export interface Provenance {
  /** The parameters whose values a model composed. */
  modelWritten: string[];
  /** What the requester typed, in which a destination may have been supplied. */
  requesterText: string;
  /** The requester, or a trigger's creator, confirmed the run's calls in advance. */
  confirmed: boolean;
  consents: Consent[];
  /** The earlier steps whose results its arguments or its condition were meant to read, and lack. */
  missingResults?: string[];
}

/** What a call sends, as it is shown for approval. */
export interface Sent {
  input: Input;
  undoCall?: UndoCall;
}

const GRAVITY: Record<Effect, number> = { none: 0, reversible: 1, irreversible: 2 };

/** An MCP undo sends what its mapping makes of the arguments, and the mapping can be edited without a new version. */
export function digestOf({ input, undoCall }: Sent): string {
  return sha256(stringify([input, undoCall]));
}

export function versionedId({ id, version }: Manifest): string {
  return `${id}@${version}`;
}

export function isSameParty(a: Party, b: Party): boolean {
  return stringify(a) === stringify(b);
}

/** The destinations that neither the requester nor a template supplied. */
export function modelDestinations(manifest: Manifest, input: Input, provenance: Provenance): string[] {
  return manifest.destinations.filter(
    (name) =>
      provenance.modelWritten.includes(name) &&
      [input[name] ?? []].flat().some((value) => !wasTyped(value, provenance.requesterText)),
  );
}

/** It would fetch as its requester where others read the answer. That takes their word, even with no effect. */
export function showsOwnResult({ uses }: Manifest, channel: string): boolean {
  return uses.connection !== undefined && !channel.startsWith('D');
}

/** The first party whose approval this call still lacks. */
export function missingParty(
  manifest: Manifest,
  sent: Sent,
  provenance: Provenance,
  approvers: string[][],
  isPersonal = false,
): Party | undefined {
  const { input } = sent;
  const effect = effectOf(manifest, input);
  // Neither such a destination nor such a blank is approved in advance: somebody must have seen the very value.
  const writesBlank = effect !== 'none' && (provenance.missingResults ?? []).length > 0;
  const chosen = modelDestinations(manifest, input, provenance);
  const mustBeSeen = writesBlank || chosen.length > 0;
  const needsRequester = mustBeSeen || ((effect !== 'none' || isPersonal) && !provenance.confirmed);
  const parties: Party[] = needsRequester ? ['requester', ...approvers] : approvers;

  const covers = (consent: Consent): boolean =>
    consent.skill === versionedId(manifest) &&
    !consent.isForOtherAccount &&
    GRAVITY[effect] <= GRAVITY[consent.effect] &&
    (!writesBlank || consent.sawBlank === true) &&
    (consent.digest
      ? consent.digest === digestOf(sent)
      : !writesBlank && chosen.every((name) => consent.seen?.includes(name)));
  return parties.find((party) => !provenance.consents.some((it) => isSameParty(it.party, party) && covers(it)));
}

/** Only a whole word counts: "example.co" was not supplied by someone who typed "example.com". */
function wasTyped(value: unknown, text: string): boolean {
  const bare = (word: string): string =>
    word.replace(/^(https?:\/\/|[@#])/, '').replace(/(?<![/.,;:!?)])[/.,;:!?)]+$/, '');
  const words = text.split(/[\s"'“”‘’(<>，。、：；？！]+/).flatMap((word) => [word, word.replace(/^\w+=/, '')]);
  return typeof value === 'string' && bare(value) !== '' && words.some((word) => bare(word) === bare(value));
}
