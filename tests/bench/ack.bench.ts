/** The time to acknowledge 50 mentions at once, against a bare Bolt app, and the idle bot's memory. */
import { execFileSync, fork } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { servedBot } from '../support/served.ts';
import { against, median, percentile, timeMs } from './figures.ts';

const AT_ONCE = 50;
const WARM_UP = 3;
const BURSTS = 12;

// Every shipped skill is on, as it is by default.
const bot = await servedBot({ config: { skills: undefined } });
const { slack } = bot;
const residentMb = () => Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(bot.server.pid)])) / 1024);
await sleep(2_000);
const idleMb = residentMb();

const bare = fork(new URL('bare-bolt.ts', import.meta.url), [join(bot.folder.dir, 'bare')], {
  env: { ...process.env, ...bot.env },
});
const [bareUrl] = await once(bare, 'message');
const agent = new Agent({ keepAlive: true });

function mention(url: string, { channel, ts, user }) {
  const event = { type: 'app_mention', channel, ts, user, text: `<@${slack.botUserId}> read the gauge` };
  const body = JSON.stringify({ type: 'event_callback', team_id: slack.teamId, event });
  const now = Math.floor(Date.now() / 1000);
  const signature = `v0=${createHmac('sha256', slack.signingSecret).update(`v0:${now}:${body}`).digest('hex')}`;
  const headers = {
    'content-type': 'application/json',
    'x-slack-request-timestamp': now,
    'x-slack-signature': signature,
  };
  return timeMs(async () => {
    const [response] = await once(
      request(`${url}/slack/events`, { method: 'POST', headers, agent }).end(body),
      'response',
    );
    if (response.resume().statusCode !== 200) throw new Error(`The ack was ${response.statusCode}.`);
  });
}

const times = { bare: [], skillhand: [] };
for (let burst = -WARM_UP; burst < BURSTS; burst++) {
  const messages = Array.from({ length: AT_ONCE }, () =>
    slack.workspace.post({ channel: 'C0GENERAL', user: 'U0MEMBER', text: 'read' }),
  );
  for (const [name, url] of Object.entries({ bare: bareUrl, skillhand: bot.server.url })) {
    const acks = await Promise.all(messages.map((message) => mention(url, message)));
    if (burst >= 0) times[name].push(...acks);
  }
  const isAnswered = ({ channel, ts }) => bot.posts(runIdOf(channel, ts), 'answer').length > 0;
  while (!messages.every(isAnswered)) await sleep(200);
  await sleep(300);
}

for (const [name, acks] of Object.entries(times)) {
  console.log(
    `${name}: p50 ${median(acks).toFixed(0)} ms, p99 ${percentile(acks, 0.99).toFixed(0)} ms, of ${acks.length} acks`,
  );
}
console.log(`p99 against bare Bolt: ${against(percentile(times.skillhand, 0.99) / percentile(times.bare, 0.99), 2)}`);
console.log(`Memory without skill processes: ${idleMb} MB idle (target 300), ${residentMb()} MB after the bursts`);
agent.destroy();
bare.kill();
await bot.close();
