import { unsetFileParameters } from '../../../catalog/arguments/assign-files.ts';
import { say, type Words } from '../../../language/line.ts';
import type { Tool } from '../../../planner/planner.ts';
import { hideTypedSecrets } from '../../../planner/typed-secrets.ts';
import type { Engine } from '../../engine.ts';
import type { Person } from '../../people/directory.ts';
import { type Note, usableIn } from '../../people/notes.ts';
import type { Remark, RunEvent } from '../../record/events.ts';
import type { RemoteFile, Request } from '../../record/request.ts';
import type { Run } from '../../record/run.ts';
import type { Spoken } from '../../report/conversations.ts';
import { namesOf, SLACK_ID } from '../../report/names.ts';
import { PermanentError } from '../../report/surface.ts';
import { allTools } from '../../rights/offered.ts';
import { sealCredentials } from '../../secrets/credentials.ts';

/** A thread that is longer than either keeps its first message and its latest. */
const MAX_REMARKS = 300;
const MAX_CHARACTERS = 300_000;
const MAX_FILE_POSTS = 3;

/** What the model is to be shown of the person, the place and the thread. `earlier` are the runs in that thread. */
export async function gather(
  engine: Engine,
  { request }: Run,
  person: Person,
  earlier: Run[],
  notes: Note[],
): Promise<RunEvent[]> {
  const { user, channel, ask } = request;
  const config = engine.config();
  const instructions = [config.instructions, config.channels[channel]?.instructions].flatMap((it) => it ?? []);
  const mentioned = [user, channel, ...((ask.kind === 'text' && ask.mentioned) || [])];
  const [{ spoken, late, fault }, place, names] = await Promise.all([
    listen(engine, request),
    engine.directory.channel(channel),
    namesOf(engine.directory, [...mentioned, ...(instructions.join(' ').match(SLACK_ID) ?? [])], channel),
  ]);

  // Requests and replies to the bot are in their own runs.
  const taken = new Set(
    earlier.flatMap((run) => [
      run.request.via === 'message' && run.request.ts,
      ...run.prompts.map(({ answer }) => answer?.source),
    ]),
  );
  const others = spoken.filter(({ ts }) => ts !== request.ts && !taken.has(ts));
  const kept = firstAndLatest(others);
  const speakers = kept.toReversed().flatMap((it) => (it.name ? it.mentioned : [it.by, ...it.mentioned]));
  const context = {
    requester: { id: user, email: person.email },
    place: { id: channel, thread: request.thread, kind: kindOf(channel, place.shared) },
    names: Object.assign(
      {},
      ...earlier.map((run) => run.context?.names),
      ...kept.map(({ by, name }) => name && { [by]: name }),
      await namesOf(engine.directory, speakers, channel),
      names,
    ),
    instructions,
    notes: usableIn(channel, notes).map(({ text }) => text),
    leftOut: others.length - kept.length,
    fault: fault && String(fault),
  };
  const remarks = sealCredentials(engine.key, user, remarksOf(engine, kept));
  const fetched = Object.assign({}, ...earlier.map((run) => run.fetched));
  const reused = kept.flatMap(({ files }) =>
    files.flatMap(({ remote }) => (fetched[remote] ? [[remote, fetched[remote]]] : [])),
  );
  const unreadable = [(ask.kind === 'text' && ask.unreadable) || [], ...kept.map((it) => it.unreadable)].flat();
  const gaps = [...(fault ? [fault] : []), ...unreadable.map((from) => say('file.forwardUnread', { from }))];
  return [
    { type: 'gathered', context, remarks, attached: late.length > 0 ? late : undefined },
    ...(reused.length > 0 ? [{ type: 'files_fetched', files: Object.fromEntries(reused) } as const] : []),
    ...gaps.map((note) => ({ type: 'noted', note }) as const),
  ];
}

/**
 * "Chart last month's sales" may mean a file that was just posted in the channel. That is looked for only where the
 * request stands alone, has no file, and best fits a skill that cannot run without one.
 */
export async function lookAround(engine: Engine, run: Run, best: Tool | undefined): Promise<RunEvent | undefined> {
  const { request, context } = run;
  const isAlone = request.via === 'message' && request.thread === request.ts && request.attachments.length === 0;
  const needsFile = best && unsetFileParameters(best.input, {}).some(({ required }) => required);
  if (!engine.hasModel || !context || !isAlone || !needsFile || request.unasked || run.hasLookedAround)
    return undefined;
  const lately = await engine.conversations?.latestBefore(request).catch((error: unknown) => {
    if (!(error instanceof PermanentError)) throw error;
  });
  const posts = (lately ?? []).filter(({ files }) => files.length > 0).slice(-MAX_FILE_POSTS);
  const names = await namesOf(
    engine.directory,
    posts.map(({ by }) => by),
    request.channel,
  );
  return { type: 'looked_around', remarks: sealCredentials(engine.key, request.user, remarksOf(engine, posts)), names };
}

/** A message that begins a thread has nothing before it, so Slack is not asked. */
async function listen(
  { conversations }: Engine,
  request: Request,
): Promise<{ spoken: Spoken[]; late: RemoteFile[]; fault?: Words }> {
  const { thread, ts, mayLackFiles, attachments } = request;
  try {
    const spoken = conversations && thread && thread !== ts ? await conversations.threadOf(request) : [];
    const all = mayLackFiles && (spoken.find((it) => it.ts === ts)?.files ?? (await conversations?.filesOf(request)));
    const isNew = ({ remote }: RemoteFile): boolean =>
      !attachments.some(({ file }) => 'remote' in file && file.remote === remote);
    return { spoken, late: all ? all.filter(isNew) : [] };
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error;
    return {
      spoken: [],
      late: [],
      fault: thread === ts ? undefined : say('file.threadUnread', { why: error.words }),
    };
  }
}

function firstAndLatest(spoken: Spoken[]): Spoken[] {
  let characters = 0;
  const fits = ({ text, quoted }: Spoken, at: number): boolean => {
    characters += [text, ...quoted].join('').length;
    return at < MAX_REMARKS - 1 && characters <= MAX_CHARACTERS;
  };
  return [...spoken.slice(0, 1), ...spoken.slice(1).reverse().filter(fits).reverse()];
}

function remarksOf(engine: Engine, spoken: Spoken[]): Remark[] {
  const tools = spoken.length > 0 ? allTools(engine.catalog()) : [];
  const hide = (text: string): string => hideTypedSecrets(text, tools);
  return spoken.map(({ ts, by, text, quoted, files }) => ({
    ts,
    by,
    text: hide(text),
    quoted: quoted.map(hide),
    files: files.map((file) => ({ ...file, isOptional: true })),
  }));
}

function kindOf(channel: string, isShared: boolean): 'direct' | 'shared' | 'channel' {
  if (isShared) return 'shared';
  return /^[CG]/.test(channel) ? 'channel' : 'direct';
}
