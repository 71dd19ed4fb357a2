/** The real bot in a process of its own, with 200 people, a scripted model, and faults on every side of it. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { type FakeSlack, type Message, startFakeSlack, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { startScriptedModel } from '../../bot/workbench/testing/index.ts';
import { probe, probeFolder } from '../support/probes.ts';

export const WRITE_LIMIT = 3;
const WRITE_MS = 250;
const SLACK_RETRIES_MS = [0, 60_000, 300_000];
const BREAKER_OPEN_SECONDS = 600;
const GIVE_UP_MS = 600_000;
const NO_BUDGET = { user_tokens_per_day: 1e12, workspace_tokens_per_day: 1e12 };

const oneOf = (choices) => choices[Math.floor(Math.random() * choices.length)];

function turnFor({ messages, results }, isUnlucky: () => boolean) {
  if (isUnlucky()) return oneOf([{ status: 500 }, { status: 429 }, { fault: 'drop' }, { body: 'nonsense' }]);
  if (results.length > 0) return { text: 'That is done.' };
  const { text } = messages.findLast(({ role }) => role === 'user');
  if (text.includes('tarpit')) return { calls: [{ skill: 'probe_tarpit', input: { fault: 'hang' } }] };
  const [skill, ms] = text.includes('entry') ? ['probe_write', WRITE_MS] : ['probe_read', 20];
  const fault = isUnlucky() && { fault: oneOf([500, 'crash', 'garbage']), times: 1 };
  return { calls: [{ skill, input: { ms, ...fault } }] };
}

/** A requester approves, accepts a reading, and skips what is unknown, clicking again while a click fails. */
async function respond(slack: FakeSlack, message: Message) {
  const { user } = slack.workspace.find({ ...message, ts: message.thread_ts });
  const label = ['Approve', 'Run it', 'Skip'].find((it) => textOf(message).includes(`[${it}]`));
  const isOpen = () => textOf(slack.workspace.find(message) ?? { text: '' }).includes(`[${label}]`);
  while (isOpen() && (await slack.click({ message, user, label })).status !== 200) await sleep(200);
}

/** `speed` is how much faster than Slack's own the fake's minutes pass. Infinity has no rate limits. */
export async function startLoadWorld(speed: number) {
  let faultRate = 0;
  const model = await startScriptedModel((request) => {
    model.requests.length = 0;
    return turnFor(request, () => Math.random() < faultRate);
  });
  const folder = probeFolder({
    config: { breaker: { open_seconds: Math.max(BREAKER_OPEN_SECONDS / speed, 1) }, limits: NO_BUDGET },
    files: {
      'skills/probe/write/skill.yaml': probe('Writes an entry.', {
        effect: 'reversible',
        keywords: ['entry'],
        concurrency: WRITE_LIMIT,
      }),
      'skills/probe/tarpit/skill.yaml': probe('Sinks in the tarpit.', { timeout_ms: 600_000, concurrency: 5 }),
    },
  });
  const slack = await startFakeSlack({ rateSpeed: speed, retryDelaysMs: SLACK_RETRIES_MS.map((ms) => ms / speed) });
  const users = Array.from({ length: 200 }, (_, index) => slack.addUser({ name: `user${index}` }));
  const env = {
    ...folder.env,
    PORT: '0',
    SKILLHAND_DIR: folder.dir,
    SKILLHAND_DATA_DIR: join(folder.dir, 'data'),
    SKILLHAND_EMBEDDINGS: 'off',
    SKILLHAND_MODEL: 'scripted',
    OPENAI_BASE_URL: model.url,
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_SIGNING_SECRET: slack.signingSecret,
  };
  const bot = fork(new URL('faulty-bot.ts', import.meta.url), {
    env: { ...process.env, ...env },
    execArgv: [...process.execArgv, '--expose-gc'],
  });
  bot.on('exit', (code, signal) => {
    if (code !== 0) throw new Error(`The bot ended with ${signal ?? code}. Its data is in ${folder.dir}.`);
  });
  slack.connect(`${(await once(bot, 'message'))[0]}/slack/events`);
  const tellBot = async (message: object) => bot.send(message) && (await once(bot, 'message'))[0];

  /** By run, every answer that was ever posted, even one that was then deleted. */
  const answers = new Map<string, number>();
  const waiters = new Map<string, () => void>();
  slack.workspace.on('post', (message) => {
    const { run, key = '' } = message.metadata?.event_payload ?? {};
    if (key.startsWith('prompt')) void respond(slack, message);
    if (!key.startsWith('answer')) return;
    answers.set(run, (answers.get(run) ?? 0) + 1);
    waiters.get(run)?.();
  });
  async function answerOf(run: string) {
    if (answers.has(run)) return;
    const timer = setTimeout(() => waiters.get(run)(), GIVE_UP_MS);
    await new Promise<void>((resolve) => waiters.set(run, resolve));
    clearTimeout(timer);
    waiters.delete(run);
  }

  return {
    slack,
    folder,
    env,
    users,
    answers,
    tellBot,
    /** Asks in a direct message, and waits for the answer. Every tenth is delivered once more, though it was acknowledged. */
    async request(text: string, index: number) {
      const startedAt = performance.now();
      const said = await slack.say({ user: users[index % users.length], channel: 'dm', text });
      const run = runIdOf(said.channel, said.ts);
      const isAcknowledged = (await said.settled).status === 200;
      if (index % 10 === 0) await slack.deliver(said.payloads[0], { retryNum: 1 });
      if (isAcknowledged) await answerOf(run);
      return { run, isAcknowledged, wasRedelivered: said.status !== 200, ms: performance.now() - startedAt };
    },
    async setFaults(rate: number) {
      faultRate = rate;
      slack.failRandomly({ rate, seed: 1 });
      await tellBot({ faultRate: rate });
    },
    /** Leaves the folder, for whoever wants to look into a failure. */
    async close() {
      bot.disconnect();
      await once(bot, 'exit');
      await Promise.all([slack.close(), model.close()]);
    },
  };
}
