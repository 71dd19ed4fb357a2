/** The rows. Skills that need a database, GitHub, CloudWatch or a search provider are left out: their time is the service's. */
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../../bot/package-root.ts';
import { timeMs } from '../figures.ts';
import { type Inputs, times } from './inputs.ts';
import { argumentsOf, commandWays, type Feature, jobWays, type Setting, type Ways } from './ways.ts';
import type { Job, World } from './world.ts';

export const RUNS: Feature['sizes'] = [100, 3_000, 'stored runs'];
export const SKILLS: Feature['sizes'] = [0, 500, 'more skills'];
const ROWS: Feature['sizes'] = [100, 50_000, 'rows'];
const EVERYTHING = join(packageRoot(), 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');

type Parts = Omit<Job, 'id'>;

function job(
  id: string,
  sizes: Feature['sizes'],
  make: (size: number, it: Inputs, setting: Setting) => Parts | Promise<Parts>,
): Feature {
  return { name: id, sizes, ways: async (size, at) => jobWays({ id, ...(await make(size, at.inputs, at)) }, at) };
}

function ofBot(
  name: string,
  sizes: Feature['sizes'],
  ways: (world: World, folder: string) => Ways | Promise<Ways>,
): Feature {
  return { name, sizes, isOfBot: true, ways: (_, { world, folder }) => ways(world, folder) };
}

/** A command that only reads, as the CLI has it and as Slack does. */
function lookUp(line: string, sizes: Feature['sizes'], wanted: RegExp, slash?: string): Feature {
  return ofBot(line.replace(/ --.*/, ''), sizes, (world) => ({
    ...commandWays(world, () => line.split(' '), wanted),
    slack: slash ? () => world.look(slash, wanted) : undefined,
  }));
}

const REPORT = (rows: number, it: Inputs, format: string) => ({
  values: { title: 'Tickets', format, sections: [{ heading: 'All', rows: times(rows, it.ticket) }] },
});

/** The bot's records come first, before other rows have added to them. */
export const FEATURES: Feature[] = [
  ofBot('project undo', RUNS, (world) => {
    const write = { id: 'probe.write' };
    const undo = (isAlone: boolean) => async () => {
      const { run } = JSON.parse((await world.cli([...argumentsOf(write), '--json'], { isAlone })).stdout);
      return (await world.cli(['project', 'undo', run, '--yes'], { isAlone })).ms;
    };
    return {
      slack: async () => world.start(`/project undo ${(await world.mention(write)).run}`),
      mcp: async () => (await world.callTool('skillhand-undo_run', await world.callTool('probe_write', {}))).ms,
      ...{ beside: undo(false), alone: undo(true) },
    };
  }),
  lookUp('project list', RUNS, /r[0-9a-f]{16}/, '/project list'),
  lookUp('audit search --user U7', RUNS, /r[0-9a-f]{16}/, '/skill audit user=U7'),
  lookUp('usage', RUNS, /U7|requests/i, '/skill usage'),
  ofBot('App Home', RUNS, (world) => ({ slack: world.home })),
  ofBot('skill stats', RUNS, (world) => ({
    ...commandWays(world, () => ['skill', 'stats'], /probe.read/),
    slack: () => world.start('/skill stats'),
  })),
  lookUp('audit export', RUNS, /"proof"/),
  lookUp('audit verify', RUNS, /^Verified/),
  ofBot('backup', RUNS, (world, folder) => {
    let count = 0;
    return commandWays(world, () => ['backup', join(folder, `${count++}.tar`)], /Backed up/);
  }),
  ofBot('user export', RUNS, (world, folder) => commandWays(world, () => ['user', 'export', 'U7', '--out', folder])),
  ofBot('user erase', RUNS, (world) => {
    let person = 10;
    return commandWays(world, () => ['user', 'erase', `U${person++}`, '--yes']);
  }),

  ofBot('memory.list', SKILLS, (world, folder) => jobWays({ id: 'memory.list' }, { world, folder } as Setting)),
  ofBot('playbook', SKILLS, (world) => ({ slack: async () => (await world.mention({ id: 'playbooks.refunds' })).ms })),
  ofBot('skill list', SKILLS, (world) => ({
    ...commandWays(world, () => ['skill', 'list'], /data_stats/),
    slack: () => world.look('/skill list', /data/),
    mcp: () => timeMs(() => world.mcp.listTools()),
  })),
  lookUp('skill check', SKILLS, /Errors: 0/),
  {
    name: 'skill import, and first list',
    sizes: [2, 50, 'OpenAPI operations'],
    ways: (count, { world, inputs, folder }) =>
      importing(world, folder, [inputs.openApi(count), '--operation', ...times(count, (at) => `get${at}`)]),
  },
  {
    name: 'skill import --mcp-command',
    sizes: [1, 3, 'tools'],
    ways: (count, { world, folder }) =>
      importing(world, folder, [
        '--mcp-command',
        `node ${EVERYTHING}`,
        '--tool',
        ...['echo', 'get-sum', 'get-env'].slice(0, count),
      ]),
  },

  job('data.data_stats', ROWS, (rows, it) => ({ files: { table: it.table(rows) } })),
  job('data.data_query', ROWS, (rows, it) => ({
    values: { sql: 'SELECT team, sum(cost) FROM t1 GROUP BY 1' },
    files: { tables: [it.table(rows)] },
  })),
  job('data.data_merge', ROWS, (rows, it) => ({ files: { tables: [it.table(rows), it.table(100, 'more.csv')] } })),
  job('data.data_chart', ROWS, (rows, it) => ({ values: { x: 'team', y: 'cost' }, files: { table: it.table(rows) } })),
  job('data.data_clean', [10, 400, 'columns'], (count, it) => ({ files: { table: it.matrix(count) } })),
  job('docs.pdf_extract', [2, 100, 'pages'], async (pages, it) => ({
    files: { pdf: await it.document(pages, 'pdf') },
  })),
  job('docs.document_read', [2, 100, 'pages of Word'], async (pages, it) => ({
    files: { document: await it.document(pages, 'docx') },
  })),
  job('docs.image_ocr', [3, 40, 'lines'], async (lines, it) => ({ files: { image: await it.scan(lines) } })),
  job('docs.text_parse', [20, 2_000, 'lines'], (lines, it) => ({ files: { notes: it.notes(lines) } })),
  job('docs.report_format', [10, 1_000, 'rows to PDF'], (rows, it) => REPORT(rows, it, 'pdf')),
  job('images.image_batch_process', [1, 10, 'photos'], async (count, it) => ({
    values: { width: 800 },
    files: { images: await Promise.all(times(count, (at) => it.photo(at, 3_000))) },
  })),
  job('files.compress_folder', [2, 50, 'files'], (count, it) => ({
    files: { files: times(count, (at) => it.table(1_000, `part-${at}.csv`)) },
  })),
  job('files.file_write', [100, 500_000, 'rows, approved'], (rows, it) => ({
    values: { path: 'tickets.csv' },
    files: { file: it.table(rows) },
  })),
  job('web.page_read', [2, 100, 'sections'], (parts, it, { publish }) => ({
    values: { url: publish(it.page(parts)) },
  })),
  job('dev.git_log_read', [20, 5_000, 'commits'], (commits, it) => ({
    values: { limit: 1_000 },
    files: { bundle: it.bundle(commits) },
  })),
  {
    name: 'knowledge add',
    sizes: [1, 40, 'documents'],
    ways(count, { world, inputs, folder }) {
      const fresh = () => times(count, (at) => inputs.markdown(3, `page-${at}.md`)) && folder;
      return commandWays(world, () => ['knowledge', 'add', fresh()], /0 unchanged, 0 failed/);
    },
  },
  {
    name: 'knowledge.search_knowledge',
    sizes: [3, 300, 'pages'],
    async ways(pages, at) {
      // Each way has a channel, and so documents, of its own.
      const adding = await jobWays(
        { id: 'knowledge.add_document', files: { document: at.inputs.markdown(pages) } },
        at,
      );
      for (const add of Object.values(adding)) await add();
      return jobWays({ id: 'knowledge.search_knowledge', values: { query: 'supplier contract renewal' } }, at);
    },
  },
  job('slack.read_channel', [10, 500, 'messages'], (limit, it, { world: { slack } }) => {
    const { id: channel } = slack.workspace.channel('general');
    times(limit, () => slack.workspace.post({ channel, user: slack.users.member.id, text: it.words(20) }));
    return { values: { channel, limit } };
  }),
  job('project.data_analysis_report', ROWS, (rows, it) => ({ files: { table: it.table(rows) } })),
  job('project.weekly_report', [20, 1_000, 'notes and commits'], (count, it) => ({
    files: { notes: [it.notes(count)], bundle: it.bundle(count) },
  })),
];

/** An import, and the command that first meets its skills, in a folder that no bot is serving. */
function importing(world: World, folder: string, args: string[]): Ways {
  const more = { SKILLHAND_DIR: join(folder, 'bot') };
  return {
    async alone() {
      rmSync(more.SKILLHAND_DIR, { recursive: true, force: true });
      mkdirSync(more.SKILLHAND_DIR);
      const imported = await world.cli(['skill', 'import', ...args, '--domain', 'things'], { more });
      return imported.ms + (await world.cli(['skill', 'list'], { more, wanted: /things\./ })).ms;
    },
  };
}
