import { UsageError } from '../../../errors.ts';
import type { Services } from '../../../homes/local/owner-api.ts';
import { readSettings } from '../../../homes/local/settings.ts';
import { patiently } from '../../../slack/pacing.ts';
import { type SlackAccess, Workspace } from '../../../slack/workspace.ts';
import { tell } from '../../output.ts';
import { type Session, withSession } from '../../session.ts';
import { firstSignal } from '../../signals.ts';
import { type CheckResult, type Examination, failed, note, ok } from '../examination.ts';
import { findChannel } from './channel.ts';
import { cleanUp } from './clean-up.ts';
import { chooseSkill, NO_SKILL, Runs } from './runs.ts';
import { explain, RATE_LIMIT_MS } from './slack-faults.ts';
import { Visit } from './visit.ts';

const IN_CHANNEL = ['Post', 'Update', 'Thread read', 'File out', 'File in'];
const BY_THE_BOT = ['Skill', 'Planner'];

interface Live {
  examination: Examination;
  session: Session;
  signal: AbortSignal;
  isOnAws: boolean;
  runs: Runs;
  visit?: Visit;
}

/** Resolves to the signal that cut it short, if one did. It has cleaned up by then. */
export function examineLive(
  examination: Examination,
  channel: string,
  isOnAws: boolean,
): Promise<NodeJS.Signals | undefined> {
  const stopping = new AbortController();
  const { signal } = stopping;
  void firstSignal().then((name) => {
    tell('\nCleaning up. Another Ctrl-C leaves what was posted.');
    stopping.abort(name);
  });
  return withSession(async (session) => {
    const live: Live = {
      examination,
      session,
      signal,
      isOnAws,
      runs: new Runs(session, isOnAws ? 'aws' : 'machine', signal),
    };
    try {
      await examine(live, channel);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (signal.aborted) await examination.check('Live', () => failed('It was stopped before its end. Run it again.'));
      await examination.check('Clean-up', () => cleanUp(session, live.runs.ids, live.visit));
    }
    return signal.reason;
  });
}

async function examine(live: Live, channel: string): Promise<void> {
  const { examination, session, runs } = live;
  const services = await examination.obtain('Bot', () => session.services());
  if (!services) return void examination.skip('Channel', ...IN_CHANNEL, ...BY_THE_BOT);

  if (!live.isOnAws) await examination.check('Bot', () => noteDifference(services));
  await checkSlack(live, 'Channel', () => enter(live, services.slack, channel));
  if (!live.visit) examination.skip(...IN_CHANNEL);
  const isSound = live.visit && (await examineChannel(live, live.visit));

  const offer = await examination.obtain('Skill', () => session.operations.offered());
  if (!offer) return void examination.skip('Planner');
  const skill = chooseSkill(offer.skills);
  // Where Slack has failed, the file comes from here, so that the skill is checked all the same.
  await check(live, 'Skill', async () => (skill ? runs.skill(skill, isSound ? live.visit : undefined) : NO_SKILL));
  await check(live, 'Planner', async () => {
    if (!services.model) return note('Not checked: the bot has no model. Set SKILLHAND_MODEL and OPENAI_API_KEY.');
    return skill ? runs.planner(skill) : NO_SKILL;
  });
}

function noteDifference({ slack, model }: Services): CheckResult[] {
  const { env } = readSettings(process.env);
  if (slack?.token === env.SLACK_BOT_TOKEN?.trim() && model === (env.SKILLHAND_MODEL?.trim() || undefined)) return [];
  const isLocal = slack?.apiUrl && new URL(slack.apiUrl).hostname === '127.0.0.1';
  const workspace = isLocal
    ? "a stand-in for Slack, such as the playground's"
    : slack
      ? 'its own token'
      : 'no workspace';
  return [
    note(
      `The checks above judged this shell's settings. Those below use the bot that is running, which has ${workspace}, ` +
        `and ${model ? `the model ${model}` : 'no model'}. Stop it to try this shell's.`,
    ),
  ];
}

async function enter(live: Live, access: SlackAccess | undefined, given: string): Promise<CheckResult> {
  if (!access)
    throw new UsageError(
      'The bot has no workspace. Set SLACK_BOT_TOKEN, or try this while `skillhand dev` is running.',
    );
  const workspace = new Workspace(access);
  await workspace.identity();
  const channel = await findChannel(workspace, given);
  live.visit = new Visit(workspace, channel);
  return ok(`The bot is in ${given}${given === channel ? '' : ` (${channel})`}.`);
}

/** Resolves to whether all of it worked. */
async function examineChannel(live: Live, visit: Visit): Promise<boolean> {
  const after = async (hasWorked: boolean, name: string, act: () => Promise<CheckResult>): Promise<boolean> =>
    hasWorked ? checkSlack(live, name, act) : live.examination.skip(name);
  const isPosted = await checkSlack(live, 'Post', () => visit.post());
  const isUpdated = await after(isPosted, 'Update', () => visit.update());
  const isRead = await after(isPosted, 'Thread read', () => visit.readThread());
  const isUploaded = await checkSlack(live, 'File out', () => visit.upload());
  return (
    (await after(visit.uploaded !== undefined, 'File in', () => visit.download())) && isUploaded && isUpdated && isRead
  );
}

/** A call that is under way is let end, so that what it made is known and can be deleted. */
function checkSlack(live: Live, name: string, act: () => Promise<CheckResult>): Promise<boolean> {
  return check(live, name, () =>
    patiently(act, RATE_LIMIT_MS, live.signal).catch((error: unknown) => failed(explain(error))),
  );
}

/** Throws once a signal has come. A check that it cut short has found nothing. */
async function check(
  { examination, signal }: Live,
  name: string,
  judge: () => Promise<CheckResult | CheckResult[]>,
): Promise<boolean> {
  signal.throwIfAborted();
  const verdict = judge();
  await verdict.catch(() => {});
  signal.throwIfAborted();
  return examination.check(name, () => verdict);
}
