/**
 * Records what a release stores: `npx tsx tests/released/record.ts VERSION`, in a checkout of that release. A fixture
 * stands for data that users have, so add one for each release, and never record an old one again.
 */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { create } from 'tar';
import { folderStorage } from '../../bot/skill-api/folder-storage.ts';
import { attach, startTestBot } from '../../bot/workbench/testing/index.ts';
import { probeFolder } from '../support/probes.ts';
import { team } from './team.ts';

const out = fileURLToPath(new URL(`fixtures/${process.argv[2]}/`, import.meta.url));
mkdirSync(out);

const calls = (skill: string, input = {}) => ({ calls: [{ skill, input }] });
const folder = probeFolder(team);
const bot = await startTestBot({
  dir: folder.dir,
  env: folder.env,
  model: [calls('probe_read', { say: 'The gauge shows 42.' }), { text: 'It shows 42.' }, calls('probe_write')],
});
const { slack } = bot;
const dataDir = String(bot.env.SKILLHAND_DATA_DIR);

async function start(line: string, user = 'member', channel?: string) {
  const run = await bot.command(line, { user, channel });
  await bot.local.driver.idle();
  return run;
}
async function approved(started: Promise<string>, user = 'member') {
  await bot.press(await started, 'Approve', user);
  return started;
}
const mention = async (text: string, options = {}) => (await bot.chat(text, options)).id;

const thread = await bot.chat('read the gauge', { files: [attach('readings.csv', 'day,level\nMonday,42\n')] });
const handbook = attach('handbook.md', '# Handbook\n## Refunds\nA refund takes five working days.\n');
const runs = {
  asked: thread.id,
  planning: await mention('write an entry about it', { threadTs: thread.threadTs }),
  ended: await approved(start('/project run change')),
  unconfirmed: await start('/project run change'),
  secondPerson: await approved(start('/project run deploy')),
  sleeping: await approved(start('/project run lend')),
  unknown: await approved(start('/project run shaky')),
  paused: await start('/project run stuck'),
  questioned: await start('/project run survey password=open-sesame'),
  failed: await start('/skill run probe.read fault=500'),
  large: await start('/skill run probe.read bulk=100000'),
  scheduled: await approved(start('/project schedule digest when="every 30 minutes"')),
  granted: await start('/skill grant U0MEMBER probe.payroll', 'admin'),
  revoked: await start('/skill revoke U0APPROVER probe.read', 'admin'),
  stored: await approved(start('/skill run files.file_write path=notes/plan.txt text="the first plan"')),
  replaced: await approved(start('/skill run files.file_write path=notes/plan.txt text="the second plan"')),
  storedInDm: await approved(
    start('/skill run files.file_write path=diary.txt text=private', 'approver', slack.workspace.dm('approver').id),
    'approver',
  ),
  taught: await approved(mention('skill run knowledge.add_document', { files: [handbook] })),
  noted: await approved(start('/skill run knowledge.add_document title=Parking text="Visitors park in bay seven."')),
  corrected: await approved(start('/skill run knowledge.add_document title=Parking text="Visitors park in bay nine."')),
};
await bot.restart();
await bot.local.driver.idle();

const { client } = bot.local.engine.journal.options;
const items = async (table: string) =>
  ((await client.send(new ScanCommand({ TableName: table }))).Items ?? []).map((item) => ({ table, item }));
const filesUnder = (root: string) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)));
const storage = readdirSync(join(dataDir, 'storage')).flatMap((domain) =>
  readdirSync(join(dataDir, 'storage', domain)).map(async (channel) => {
    const held = folderStorage(join(dataDir, 'storage', domain, channel));
    const objects = (await held.list()).map(async ({ key }) => ({
      bucket: 'storage',
      key: `${domain}/${channel}/${key}`,
      text: String(await held.get(key)),
    }));
    return Promise.all(objects);
  }),
);
const aws = [
  { secret: bot.local.engine.key },
  ...(await items('journal')),
  ...(await items('state')),
  ...filesUnder(join(dataDir, 'files')).map((key) => ({
    bucket: 'files',
    key,
    text: readFileSync(join(dataDir, 'files', key), 'utf8'),
  })),
  ...(await Promise.all(storage)).flat(),
];
const statuses = Object.entries(runs).map(async ([name, id]) => [name, { id, status: (await bot.view(id))?.status }]);
const facts = {
  recordedAt: Date.now(),
  thread: thread.threadTs,
  runs: Object.fromEntries(await Promise.all(statuses)),
};

const lines = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
writeFileSync(join(out, 'aws.jsonl'), lines(aws));
writeFileSync(join(out, 'slack.jsonl'), lines(slack.workspace.messages.filter(({ visibleTo }) => !visibleTo)));
writeFileSync(join(out, 'facts.json'), `${JSON.stringify(facts, undefined, 2)}\n`);
const filter = (path: string) => !path.endsWith('.sock');
await create({ file: join(out, 'data.tar.gz'), cwd: dataDir, gzip: true, portable: true, filter }, ['.']);
await bot.close();
folder.remove();
