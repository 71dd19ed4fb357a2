import { languageOfLocale, languageOfText } from '../../../language/choose.ts';
import { say, type Words } from '../../../language/line.ts';
import type { Engine } from '../../engine.ts';
import { refusalOfRate } from '../../governance/budgets/rate-limit.ts';
import type { Person } from '../../people/directory.ts';
import { notesOf } from '../../people/notes.ts';
import type { RunEvent } from '../../record/events.ts';
import { appendTo, nudge } from '../../record/open-run.ts';
import { openApproval, type Run } from '../../record/run.ts';
import { keepsFollowersWaiting } from '../../record/status.ts';
import { earlierRuns, isInMainBox, linkToMainBox, runsInMainBox } from '../../record/threads.ts';
import { isAdmin, refusalOfPerson, SKILLHAND_ITSELF } from '../../rights/rights.ts';
import { failure } from './failure.ts';
import { gather } from './gather.ts';
import { loadEarlier } from './history.ts';
import { refusalOfNamed } from './refused-by-name.ts';

const FOLLOW_UP_WAIT_MS = 60_000;

/** Finds out who is asking, turns away those who may not or who ask too often, and notes what came before in the thread. */
export async function admit(engine: Engine, run: Run): Promise<RunEvent[]> {
  const { user, ts, ask } = run.request;
  engine.conversations?.showWorking(run.id, run.request);
  // These are needed soon, and after a lull Slack has to be asked about each.
  engine.directory.groupsOf(user).catch(() => {});
  engine.directory.channel(run.request.channel).catch(() => {});
  const [person, policy] = await Promise.all([engine.directory.person(user), engine.policy()]);
  const turnAway = (refusal: Words): RunEvent[] => [...chooseLanguage(run, person), ...failure(refusal)];
  const refusal = refusalOfPerson(policy, person);
  if (refusal) return turnAway(refusal);
  const ids = ts && ask.kind === 'text' ? await earlierRuns(engine.state, run.request, ts, ask.text) : [];
  const hold = await waitBehind(engine, run, ids.at(-1));
  if (hold) return [hold];

  const isAdministration = ask.kind === 'skill' && ask.skill.startsWith('admin.') && isAdmin(policy, person);
  const isUnasked = user === SKILLHAND_ITSELF || run.request.via === 'schedule';
  const isCounted = person.kind !== 'operator' && !isUnasked && !isAdministration;
  const [tooOften, notes] = await Promise.all([
    isCounted && refusalOfRate(engine, engine.tallies, user),
    ask.kind === 'text' ? notesOf(engine.state, user) : [],
  ]);
  const denial = tooOften || (await refusalOfNamed(engine, policy, run.request));
  if (denial) return turnAway(denial);
  if (ask.kind === 'text') engine.router().readAhead(ask.text);

  const carried = await carriedOver(engine, run);
  const earlier = (await loadEarlier(engine.journal, run, [...carried, ...ids])).filter((it) => it.admission);
  const ownTexts = earlier.flatMap(({ request }) =>
    request.user === user && request.ask.kind === 'text' ? [request.ask.text] : [],
  );
  const waiting = earlier.findLast((it) => it.request.user === user && !it.project && openApproval(it))?.id;
  return [
    ...chooseLanguage(run, person, earlier),
    { type: 'admitted', person, history: earlier.map(({ id }) => id), threadText: ownTexts.join('\n'), waiting },
    ...(ask.kind === 'text' ? await gather(engine, run, person, earlier, notes) : []),
  ];
}

/** Only a model can tell whether a direct message goes on from the one before. */
async function carriedOver(engine: Engine, run: Run): Promise<string[]> {
  const { request } = run;
  if (!engine.hasModel || request.via !== 'message' || request.ask.kind !== 'text' || !isInMainBox(request)) return [];
  const [ids] = await Promise.all([runsInMainBox(engine.state, request), linkToMainBox(engine.state, run)]);
  return ids;
}

/** It is journalled, so that a run's messages stay in one language. */
function chooseLanguage({ request, language: current }: Run, { locale }: Person, earlier: Run[] = []): RunEvent[] {
  const language =
    request.language ??
    (request.ask.kind === 'text' ? languageOfText(request.ask.text) : undefined) ??
    earlier.findLast((it) => it.request.user === request.user)?.language ??
    languageOfLocale(locale);
  return language === current ? [] : [{ type: 'language_chosen', language }];
}

/** A follow-up waits once for the request before it, so that it can build on the result. That run will nudge it. */
async function waitBehind(engine: Engine, run: Run, behind: string | undefined): Promise<RunEvent | undefined> {
  if (!behind || run.behind) return undefined;
  const lookedAtLength = run.length;
  const previous = await appendTo(engine, behind, (it) =>
    keepsFollowersWaiting(it) && !it.followers.includes(run.id) ? [{ type: 'followed', run: run.id }] : [],
  );
  if (!previous || !keepsFollowersWaiting(previous)) return undefined;
  const until = engine.now() + FOLLOW_UP_WAIT_MS;
  return { type: 'held', reason: say('hold.followUp'), until, lookedAtLength, behind };
}

/** A follower that is not reached goes on by itself when its wait is over, so this is not tried again. */
export async function nudgeFollowers(engine: Engine, { id, followers }: Run): Promise<RunEvent[]> {
  const runs = [...followers];
  const warn = (err: unknown): void => engine.log.warn({ run: id, err }, 'A follow-up was not nudged');
  await Promise.all(runs.map((follower) => nudge(engine, follower).catch(warn)));
  return [{ type: 'followers_nudged', runs }];
}
