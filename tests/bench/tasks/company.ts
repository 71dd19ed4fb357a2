/** A company in the fake Slack, with a bot from any checkout serving it. */
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { startFakeSlack } from '../../../bot/workbench/fake-slack/index.ts';
import { startServer } from '../../support/cli.ts';
import { startProxy } from './proxy.ts';
import { skillFiles, startSystems } from './systems.ts';

const PEOPLE = {
  support: 'Support Lead',
  backend: 'Backend Developer',
  designer: 'Product Designer',
  sales: 'Account Executive',
  finance: 'Finance Controller',
  manager: '销售经理',
};
const CHANNELS = ['support-team', 'finance-team', 'sales-cn', 'announcements', 'engineering-team'];
const INSTRUCTIONS =
  'We are a software company. Money is in euros. Tickets go in our own tracker. 部门群 is #sales-cn.';

export type Company = Awaited<ReturnType<typeof startCompany>>;

export async function startCompany(checkout: string, record: string | undefined) {
  const slack = await startFakeSlack({ ackTimeoutMs: 60_000 });
  for (const [name, realName] of Object.entries(PEOPLE)) slack.addUser({ name, realName, tz: 'Europe/Berlin' });
  for (const name of CHANNELS) slack.addChannel({ name });
  const systems = await startSystems();
  const proxy = await startProxy(process.env.OPENAI_BASE_URL ?? 'https://api.openai.com/v1', record);

  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'skillhand-tasks-')));
  // An older release would refuse a setting that it does not have.
  const settings = JSON.parse(readFileSync(join(checkout, 'schemas/config.schema.json'), 'utf8')).properties;
  const config = stringify({
    admins: [slack.users.admin.id],
    ...(settings.instructions && { instructions: INSTRUCTIONS }),
  });
  for (const [path, content] of Object.entries({ ...skillFiles(), 'skillhand.yaml': config })) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }

  const chosen = Object.entries(process.env).filter(([name]) => /^(OPENAI_|SKILLHAND_(MODEL|EMBEDDINGS))/.test(name));
  const env = {
    SKILLHAND_MODEL_PROTOCOL: process.env.OPENAI_BASE_URL ? 'chat' : 'responses',
    ...Object.fromEntries(chosen),
    OPENAI_BASE_URL: proxy.url,
    SKILLHAND_DIR: dir,
    SKILLHAND_DATA_DIR: join(dir, 'data'),
    SKILLHAND_CACHE_DIR: join(checkout, 'node_modules/.cache/skillhand-tests'),
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_SIGNING_SECRET: slack.signingSecret,
    COMPANY_URL: systems.url,
    ALLOWED_PRIVATE_HOSTS: '127.0.0.1',
  };
  const patience = fileURLToPath(new URL('patience.mjs', import.meta.url));
  const server = await startServer('serve', env, [
    '--import',
    patience,
    '--import',
    'tsx',
    join(checkout, 'bin/skillhand.ts'),
  ]);
  slack.connect(`${server.url}/slack/events`);

  async function close() {
    await server.stop();
    await Promise.all([slack.close(), systems.close(), proxy.close()]);
    rmSync(dir, { recursive: true, force: true });
  }
  return { slack, systems, proxy, close };
}
