import type { AddressInfo } from 'node:net';
import { App, LogLevel } from '@slack/bolt';
import { WebClient } from '@slack/web-api';
import { onTestFinished } from 'vitest';
import { type FakeSlack, type FakeSlackOptions, startFakeSlack } from '../../bot/workbench/fake-slack/index.ts';

const logger = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => LogLevel.ERROR,
};

/** A workspace that closes with the test, and a real client for it that never retries. */
export async function openWorkspace(options: FakeSlackOptions = {}) {
  const slack = await startFakeSlack({ ackTimeoutMs: 20_000, triggerLifeMs: 20_000, ...options });
  onTestFinished(() => slack.close());
  const client = new WebClient(slack.botToken, {
    slackApiUrl: slack.apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logger,
  });
  return { slack, client };
}

/** A real Bolt app with no listeners, connected to the workspace until the test ends. */
export async function connectBolt(slack: FakeSlack, transport: 'http' | 'socket' = 'http') {
  const app = new App({
    token: slack.botToken,
    clientOptions: { slackApiUrl: slack.apiUrl },
    logger,
    ...(transport === 'socket'
      ? { socketMode: true, appToken: slack.appToken }
      : { signingSecret: slack.signingSecret }),
  });
  if (transport === 'socket') {
    await app.start();
  } else {
    const server = await app.start({ port: 0, host: '127.0.0.1' });
    slack.connect(`http://127.0.0.1:${(server.address() as AddressInfo).port}/slack/events`);
  }
  onTestFinished(async () => void (await app.stop()));
  return app;
}
