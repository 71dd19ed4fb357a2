import { join } from 'node:path';
import { startFakeSlack } from '../../bot/workbench/fake-slack/index.ts';
import { startServer } from './cli.ts';
import { type ProbeFolderOptions, probeFolder } from './probes.ts';

/** The real `serve` in a process of its own, on the probe skills and a fake Slack that outlives it. */
export async function servedBot(options: ProbeFolderOptions & { env?: Record<string, string> } = {}) {
  const folder = probeFolder(options);
  const slack = await startFakeSlack({ ackTimeoutMs: 20_000 });
  const env = {
    ...folder.env,
    SKILLHAND_DIR: folder.dir,
    SKILLHAND_DATA_DIR: join(folder.dir, 'data'),
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_SIGNING_SECRET: slack.signingSecret,
    ...options.env,
  };
  async function start() {
    const server = await startServer('serve', env);
    slack.connect(`${server.url}/slack/events`);
    return server;
  }
  const bot = {
    folder,
    slack,
    env,
    server: await start(),
    /** Starts another process, once the last one has stopped. */
    async start() {
      bot.server = await start();
    },
    /** Kills the process with no chance to tidy up, and starts another. */
    async crash() {
      await bot.server.stop('SIGKILL');
      await bot.start();
    },
    /** The bot's messages about a run whose key starts so. */
    posts: (run: string, key = '') =>
      slack.workspace.messages.filter(
        ({ metadata }) => metadata?.event_payload.run === run && String(metadata.event_payload.key).startsWith(key),
      ),
    async close() {
      await bot.server.stop();
      await slack.close();
      folder.remove();
    },
  };
  return bot;
}
