import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { attach, attachFile, runSkill } from 'skillhand/testing';
import { expect, onTestFinished } from 'vitest';
import fileWrite from '../../../../skills/files/file_write/skill.ts';
import addDocument from '../../../../skills/knowledge/add_document/skill.ts';
import { startCloudWatch } from '../../../support/cloudwatch.ts';
import { startGitHub } from '../../../support/github.ts';
import { serve } from '../../../support/loopback-server.ts';
import { startPostgres } from '../../../support/postgres.ts';

export interface Request {
  input: Record<string, unknown>;
  /** What the reply's data must hold. */
  data: object;
  /** Default: 200. */
  code?: number;
  /** Settings and secrets. */
  env?: Record<string, string>;
  /** Folders of this machine that the container may see. */
  folders?: string[];
}

/** Where the calling channel's store is, for a request that needs something in it. */
type Store = { storageDir: string; channel: string };

const containing = (text: string) => expect.stringContaining(text);
const file = (ending: string) => ({ name: expect.stringMatching(`\\.${ending}$`) });
const sample = (name: string) => attachFile(`samples/${name}`);
const table = (name: string, rows: string) => attach(`${name}.csv`, `id,${name}\n${rows}`);
const handbook = () => attachFile('tests/skills/docs/fixtures/handbook.pdf');

async function withNote(store: Store, request: Request) {
  await runSkill(fileWrite, { path: 'notes/a.txt', text: 'Stored text.' }, store);
  return request;
}

async function withDatabase(input: Request['input'], data: object): Promise<Request> {
  const server = await startPostgres();
  onTestFinished(server.stop);
  await server.admin.query(
    `CREATE TABLE orders AS SELECT 7 AS id; CREATE ROLE skill LOGIN; GRANT ALL ON orders TO skill`,
  );
  const DB_STATEMENTS = JSON.stringify({ clear: { sql: 'DELETE FROM orders WHERE id = 7' } });
  const env = { DB_READ_URL: server.urlFor('skill'), DB_WRITE_URL: server.urlFor('skill'), DB_STATEMENTS };
  return { input, data, env, folders: [dirname(server.socket)] };
}

async function withPage(html: string, data: object): Promise<Request> {
  const server = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(html));
  return { input: { url: server.url }, data, env: { ALLOWED_PRIVATE_HOSTS: server.host } };
}

/** Git's own upload-pack, on a clone of the sample bundle. */
async function withPrivateRemote({ storageDir }: Store): Promise<Request> {
  const repository = `${storageDir}/app.git`;
  execFileSync('git', ['clone', '-q', '--bare', 'samples/project.bundle', repository]);
  const uploadPack = (input: string, ...flags: string[]) =>
    execFileSync('git', ['upload-pack', '--stateless-rpc', ...flags, repository], { input, stdio: 'pipe' });
  const server = await serve(({ method, headers, body }, response) => {
    if (!headers.authorization) return response.writeHead(401).end();
    if (method === 'POST') return response.end(uploadPack(body));
    response.setHeader('content-type', 'application/x-git-upload-pack-advertisement');
    return response.end(`001e# service=git-upload-pack\n0000${uploadPack('', '--advertise-refs')}`);
  });
  const env = {
    GIT_TOKEN: 'token',
    GIT_PRIVATE_REMOTES: `app=${server.url}/app.git`,
    ALLOWED_PRIVATE_HOSTS: server.host,
  };
  return { input: { limit: 2, since: '2000-01-01' }, data: { commits: [{}, {}] }, env };
}

/** One real request for each shipped skill, chosen to load its heaviest packages. */
export const REQUESTS: Record<string, (store: Store) => Request | Promise<Request>> = {
  'data.data_chart': () => ({
    input: { table: sample('sales.csv'), x: 'region', y: 'revenue', title: '各地区收入' },
    data: { chart: file('png') },
  }),
  'data.data_clean': () => ({
    input: { table: table('a', '1,x\n1,x\n'), duplicates: 'remove', format: 'xlsx' },
    data: { rows: 1, file: file('xlsx') },
  }),
  'data.data_enrich': () => ({
    input: { table: table('a', '1,x\n2,y\n'), lookup: table('b', '1,z\n'), key: 'id' },
    data: { matched: 1 },
  }),
  'data.data_merge': () => ({ input: { tables: [table('a', '1,x\n'), table('a', '2,y\n')] }, data: { rows: 2 } }),
  'data.data_query': () => ({
    input: { tables: [sample('sales.csv')], sql: 'select region, sum(revenue) from sales group by 1' },
    data: { rows: 4 },
  }),
  'data.data_stats': () => ({ input: { table: table('a', '1,x\n2,y\n') }, data: { rows: 2 } }),
  'db.db_query': () => withDatabase({ sql: 'select id from orders' }, { rows: [{ id: 7 }] }),
  'db.db_write': () => withDatabase({ statement: 'clear' }, { rows_changed: 1 }),
  'dev.git_log_read': () => ({
    input: { bundle: sample('project.bundle'), limit: 2, since: '2000-01-01' },
    data: { commits: [{}, {}] },
  }),
  'dev.issue_create': async () => ({
    input: { title: 'A bug', repo: 'acme/app' },
    data: { number: 1 },
    env: (await startGitHub()).env,
  }),
  'dev.private_git_log_read': withPrivateRemote,
  'dev.workflow_run': async () => ({
    input: { workflow: 'deploy.yml', repo: 'acme/app' },
    code: 202,
    data: { handle: expect.any(String) },
    env: (await startGitHub()).env,
  }),
  'docs.document_read': () => ({
    input: { document: attachFile('tests/skills/docs/fixtures/partly-scanned.pdf') },
    data: { text: containing('480 EUR') },
  }),
  'docs.image_ocr': () => ({
    input: { image: sample('screenshot-support.png') },
    data: { text: containing('本周客户满意度达到新高') },
  }),
  'docs.pdf_extract': () => ({ input: { pdf: handbook() }, data: { text: containing('差旅报销') } }),
  'docs.report_format': () => ({
    input: { title: '周报', summary: '**All** is well.', images: [sample('photo-hills.jpg')], format: 'pdf' },
    data: { file: file('pdf') },
  }),
  'docs.text_parse': () => ({
    input: { notes: sample('notes.md'), today: '2026-03-06' },
    data: { first_date: '2026-03-02' },
  }),
  'examples.text_diff': () => ({
    input: { before: attach('a.txt', 'one\n'), after: attach('b.txt', 'line\n'.repeat(1000)) },
    data: { added: 1000, removed: 1, file: file('diff') },
  }),
  'files.compress_folder': (store) =>
    withNote(store, { input: { folder: 'notes', format: 'tar.gz' }, data: { count: 1, file: file('gz') } }),
  'files.file_delete': (store) => withNote(store, { input: { path: 'notes/a.txt' }, data: { path: 'notes/a.txt' } }),
  'files.file_list': (store) => withNote(store, { input: {}, data: { count: 1 } }),
  'files.file_read': (store) => withNote(store, { input: { path: 'notes/a.txt' }, data: { text: 'Stored text.' } }),
  'files.file_write': () => ({ input: { file: attach('a.txt', 'Hello.') }, data: { size: 6 } }),
  'images.image_batch_process': () => ({
    input: { images: [sample('photo-hills.jpg')], width: 200, format: 'webp' },
    data: { files: [file('webp')] },
  }),
  'knowledge.add_document': () => ({ input: { document: handbook() }, data: { replaced: false } }),
  async 'knowledge.list_documents'(store) {
    await runSkill(addDocument, { title: 'Refunds', text: 'Refunds take five working days.' }, store);
    return { input: {}, data: { documents: [{ title: 'Refunds' }] } };
  },
  async 'knowledge.remove_document'(store) {
    await runSkill(addDocument, { title: 'Refunds', text: 'Refunds take five working days.' }, store);
    return { input: { title: 'Refunds' }, data: { title: 'Refunds' } };
  },
  async 'knowledge.search_knowledge'(store) {
    await runSkill(addDocument, { title: 'Refunds', text: 'Refunds take five working days.' }, store);
    return { input: { query: 'refunds' }, data: { passages: [{ text: containing('five working days') }] } };
  },
  async 'ops.alarms_list'() {
    const state = { StateValue: 'ALARM', StateReason: 'High', StateTransitionedTimestamp: 1 };
    const { env } = await startCloudWatch({ alarms: [{ type: 'MetricAlarm', AlarmName: 'cpu', ...state }] });
    return { input: {}, data: { alarms: [{ name: 'cpu' }] }, env };
  },
  async 'ops.logs_query'() {
    const { env } = await startCloudWatch({ logs: { app: [{ timestamp: Date.now() - 1000, message: 'Started' }] } });
    return { input: {}, data: { events: [{ message: 'Started' }] }, env };
  },
  'web.http_request': () => withPage('Hello.', { status: 200, text: 'Hello.' }),
  async 'web.price_compare'() {
    const { input, ...rest } = await withPage('<h2>Pro</h2><p>$12 a month</p>', {
      prices: [{ plan: 'Pro', price: 12 }],
    });
    return { input: { urls: [input.url] }, ...rest };
  },
  async 'web.search'() {
    const results = [{ title: 'Acme', url: 'https://acme.example/' }];
    const server = await serve((_, response) => response.end(JSON.stringify({ results })));
    return { input: { query: 'acme' }, data: { results }, env: { SEARCH_PROVIDER: 'searxng', SEARCH_URL: server.url } };
  },
  'web.page_read': () => withPage('<title>News</title><p>Hello.</p>', { title: 'News', text: 'Hello.' }),
};
