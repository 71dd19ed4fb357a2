import { expect, test } from 'vitest';
import { probeBot } from '../support/bot.ts';

async function socketBot(options = {}) {
  const bot = await probeBot({ transport: 'socket', ...options });
  const health = async () => {
    const response = await fetch(`${bot.url}/health`);
    return { status: response.status, ...(await response.json()) };
  };
  const healthIs = (status: number) => bot.slack.waitFor(async () => (await health()).status === status);
  return { bot, slack: bot.slack, health, healthIs };
}

test('/health says that the bot is deaf during an outage, and it hears again after it', async () => {
  const { bot, slack, health, healthIs } = await socketBot();
  expect(await health()).toEqual({ status: 200, ok: true });
  for (const fault of [{ status: 503 }, { status: 0 }, { error: 'internal_error' }, { retryAfter: 1 }])
    slack.failNext('apps.connections.open', fault);
  slack.sockets.drop();
  await healthIs(503);
  expect((await health()).error).toBe('Socket Mode is not connected to Slack.');
  await healthIs(200);
  expect((await bot.chat('read the gauge')).status).toBe('completed');
});

test('the bot starts while Slack is down, and connects once it is up', async () => {
  const { bot, slack, health, healthIs } = await socketBot({
    prepare: async ({ slack }) => slack.failNext('apps.connections.open', { status: 503, times: 1_000 }),
  });
  expect((await health()).status).toBe(503);
  slack.clearFaults();
  await healthIs(200);
  expect((await bot.chat('read the gauge')).status).toBe('completed');
});

test('a wrong app token stops the start', async () => {
  await expect(socketBot({ env: { SLACK_APP_TOKEN: 'xapp-wrong' } })).rejects.toThrow(
    'SLACK_APP_TOKEN was refused (invalid_auth)',
  );
});
