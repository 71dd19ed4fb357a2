import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Effect } from '../../catalog/registry/manifest.ts';
import { say } from '../../language/line.ts';
import { mapFiles } from '../../store/files/run-files.ts';
import type { Directory } from '../people/directory.ts';
import type { Preview } from '../record/events.ts';
import { withoutSealed } from '../secrets/sealed.ts';

const SLACK_ID = /^[UWCG][A-Z0-9]{4,20}$/;
/** Each is a call to Slack. */
const MAX_NAMES = 20;
const DIGEST_SHOWN = 8;

/** Looks up who and where the arguments mean. An id that cannot be looked up stays an id, and holds nothing up. */
export async function withNames(directory: Directory, channel: string, calls: Preview[]): Promise<Preview[]> {
  const ids = [...new Set(calls.flatMap((call) => idsIn(sentBy(call))))].slice(0, MAX_NAMES);
  const found = await Promise.all(ids.map((id) => directory.nameOf(id, channel).catch(() => undefined)));
  return calls.map((call) => {
    const named = idsIn(sentBy(call)).flatMap((id) => (found[ids.indexOf(id)] ? [[id, found[ids.indexOf(id)]]] : []));
    return named.length > 0 ? { ...call, names: Object.fromEntries(named) } : call;
  });
}

/** The arguments as a person reads them: files, people and channels by name, and a digest as short as a commit's. */
export function shownArguments(call: Preview): Input {
  const { names = {} } = call;
  const readable = (key: string, value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    if (Object.hasOwn(names, value)) return names[value];
    return key === 'template_digest' ? value.slice(0, DIGEST_SHOWN) : value;
  };
  return JSON.parse(
    JSON.stringify(
      mapFiles(withoutSealed(sentBy(call)), (file) => file.name),
      readable,
    ),
  );
}

/** For plain text, which has no bold for an effect that cannot be undone. */
export function effectInCapitals(effect: Effect): string {
  const phrase = String(say(`effect.${effect}`));
  return effect === 'irreversible' ? phrase.toUpperCase() : phrase;
}

/** For an attachment, when not all of an approval fits its message. */
export function wholeCalls(calls: Preview[]): string {
  return JSON.stringify(withoutSealed(calls), null, 2);
}

function sentBy({ input, undoCall }: Preview): Input {
  return undoCall?.input ?? input;
}

function idsIn(value: unknown): string[] {
  if (typeof value === 'string') return SLACK_ID.test(value) ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(idsIn) : [];
}
