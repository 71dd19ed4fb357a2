import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Logger, pino } from 'pino';
import type { Input } from '../../catalog/registry/json-schema.ts';
import { nextNotices, queueOf } from '../../engine/record/notices.ts';
import { runIdOf } from '../../engine/record/request.ts';
import type { Run } from '../../engine/record/run.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { type RunView, viewOf } from '../../engine/report/view.ts';
import type { LocalBot, LocalBotOptions } from '../../homes/local/local-bot.ts';
import { serve } from '../../homes/local/serve.ts';
import { type Env, readSettings } from '../../homes/local/settings.ts';
import { type Kind, type Language, MESSAGES } from '../../language/line.ts';
import { type FakeSlack, type Message, startFakeSlack } from '../fake-slack/index.ts';
import type { Saying } from '../fake-slack/speaking.ts';
import { type ChatOptions, type Outcome, outcomeOf, startByName, uploadOf } from './outcome.ts';
import { type Script, type ScriptedModel, startScriptedModel } from './scripted-model.ts';

export interface TestBotOptions extends Pick<LocalBotOptions, 'adapt'> {
  /** The folder with `skills/`, `templates/` and `skillhand.yaml`. Default: the current one. */
  dir?: string;
  /** Secrets and settings. Neither the real environment nor `.env` is read, so a test reaches no real service. */
  env?: Env;
  /** What the model says. Without it, there is no model. */
  model?: Script;
  transport?: 'http' | 'socket';
  /** Runs before the bot first starts, to fill its empty data folder or the workspace. */
  prepare?(world: { dataDir: string; slack: FakeSlack }): Promise<void>;
  log?: Logger;
}

/** The real bot, between a fake Slack and a scripted model. The fake's Admin is an admin. */
export interface TestBot {
  slack: FakeSlack;
  model?: ScriptedModel;
  /** All that the bot was started with. With it, the CLI reaches this bot. */
  env: Env;
  /** The running bot, and its address. Both change on a restart. */
  local: LocalBot;
  url: string;
  /** Mentions the bot, and waits until the run has ended or waits on a person. Give `threadTs` back to go on talking. */
  chat(text: string, options?: ChatOptions): Promise<Outcome & { threadTs: string }>;
  /** Runs a skill, in any language, or a template, as the operator and with its effects confirmed. */
  run(name: string, input?: Input): Promise<Outcome>;
  /** Waits until a run has ended or waits on a person. */
  outcome(run: string): Promise<Outcome>;
  /** Mentions the bot without waiting, and returns the id of the run and the thread that it answers in. */
  ask(text: string, options?: Saying): Promise<{ run: string; ts: string }>;
  /** Gives a slash command that starts a run, and returns the run's id. */
  command(line: string, options?: Pick<Saying, 'user' | 'channel'>): Promise<string>;
  /** Waits for a message of the run: its receipt, its open prompt, or its answer, which may hold the receipt. */
  message(run: string, kind: 'receipt' | 'prompt' | 'answer'): Promise<Message>;
  /** Waits for the run's open prompt, presses a button by its label or its English one, and lets the run go as far as it can. */
  press(run: string, label: string, user?: string): Promise<void>;
  /** Waits for the run's open question, answers it in the thread, and lets the run go as far as it can. */
  reply(run: string, text: string, user?: string): Promise<void>;
  /** Waits for the answer and the last edits of the receipt and the prompts, and returns the run. */
  finished(run: string): Promise<RunView>;
  view(run: string): Promise<RunView | undefined>;
  restart(): Promise<void>;
  close(): Promise<void>;
}

export async function startTestBot(options: TestBotOptions = {}): Promise<TestBot> {
  const { dir = '.', transport = 'http', adapt, log = pino({ level: 'silent' }) } = options;
  const slack = await startFakeSlack({ ackTimeoutMs: 20_000, triggerLifeMs: 20_000 });
  const model = options.model && (await startScriptedModel(options.model));
  const dataDir = await mkdtemp(join(tmpdir(), 'skillhand-test-'));
  const env: Env = {
    PATH: process.env.PATH,
    PORT: '0',
    SKILLHAND_DIR: dir,
    SKILLHAND_DATA_DIR: dataDir,
    SKILLHAND_EMBEDDINGS: 'off',
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    ...(transport === 'http' ? { SLACK_SIGNING_SECRET: slack.signingSecret } : { SLACK_APP_TOKEN: slack.appToken }),
    ...(model && { OPENAI_BASE_URL: model.url, SKILLHAND_MODEL: 'scripted' }),
    ...options.env,
  };
  const start = async (): ReturnType<typeof serve> => {
    const settings = { ...readSettings(env), env, currentEnv: () => env, dataDir };
    const started = await serve({ settings, log, adapt, admins: [slack.users.admin.id] });
    slack.connect(`${started.url}/slack/events`);
    return started;
  };
  const closeFakes = (): Promise<unknown> =>
    Promise.all([slack.close(), model?.close(), rm(dataDir, { recursive: true, force: true })]);
  // A server left listening would keep the test's process alive.
  let serving = await Promise.resolve(options.prepare?.({ dataDir, slack }))
    .then(start)
    .catch(async (error: unknown) => {
      await closeFakes();
      throw error;
    });

  const bot: TestBot = {
    slack,
    model,
    env,
    local: serving.bot,
    url: serving.url,
    async chat(text, { files = [], ...place } = {}) {
      const { run, ts } = await bot.ask(text, { ...place, files: files.map(uploadOf) });
      return { ...(await bot.outcome(run)), threadTs: ts };
    },
    run: async (name, input = {}) => bot.outcome(await startByName(bot.local, name, input)),
    outcome: (run) => outcomeOf(bot.local, run),
    async ask(text, saying) {
      const { channel, ts } = await slack.say({ ...saying, text: `@skillhand ${text}` });
      return { run: runIdOf(channel, ts), ts: saying?.threadTs ?? ts };
    },
    async command(line, place) {
      const [command = '', ...words] = line.split(' ');
      const { payload } = await slack.command({ ...place, command, text: words.join(' ') });
      return runIdOf(String(payload.trigger_id));
    },
    message: (run, kind) => slack.waitFor(() => slack.workspace.messages.findLast((it) => isMessageOf(it, run, kind))),
    async press(run, label, user) {
      const message = await bot.message(run, 'prompt');
      const { language = 'en' } = (await loadRun(bot.local.engine.journal, run)) ?? {};
      await slack.click({ message, label: labelIn(language, label), user });
      await bot.local.driver.idle();
    },
    async reply(run, text, user) {
      const { channel, ts, thread_ts: threadTs = ts } = await bot.message(run, 'prompt');
      await slack.say({ user, channel, threadTs, text: `@skillhand ${text}` });
      await bot.local.driver.idle();
    },
    async finished(run) {
      await bot.message(run, 'answer');
      while (isEditing(await loadRun(bot.local.engine.journal, run))) await sleep(10);
      return (await bot.view(run)) as RunView;
    },
    async view(id) {
      const run = await loadRun(bot.local.engine.journal, id);
      return run && viewOf(run);
    },
    async restart() {
      await serving.close();
      serving = await start();
      Object.assign(bot, { local: serving.bot, url: serving.url });
    },
    async close() {
      await serving.close();
      await closeFakes();
    },
  };
  return bot;
}

function isMessageOf({ metadata, blocks = [] }: Message, run: string, kind: string): boolean {
  const { run: owner, key } = metadata?.event_payload ?? {};
  const isOpen = kind !== 'prompt' || blocks.some(({ type }) => type === 'actions');
  const isOfKind = String(key).startsWith(kind) || blocks.some((block) => block.block_id === kind);
  return owner === run && isOfKind && isOpen;
}

function labelIn(language: Language, label: string): string {
  const kind = (Object.keys(MESSAGES.en) as Kind[]).find((it) => it.startsWith('button.') && MESSAGES.en[it] === label);
  return kind ? MESSAGES[language][kind] : label;
}

/** An edit that Slack has put off is not waited for. */
function isEditing(run: Run | undefined): boolean {
  const edits = run ? nextNotices(run).filter((notice) => queueOf(notice) !== 'post') : [];
  return edits.some(({ key }) => run?.deliveries.get(key)?.failure === undefined);
}
