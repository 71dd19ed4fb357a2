import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attach, startTestBot } from 'skillhand/testing';
import { afterAll } from 'vitest';
import { packageRoot } from '../../bot/package-root.ts';
import { shortName } from '../../bot/planner/names.ts';
import { mapFiles } from '../../bot/store/files/run-files.ts';
import { probeFolder } from '../support/probes.ts';

const read = (path: string) => readFileSync(join(packageRoot(), path));

const CONTENTS = {
  'sales.csv': read('samples/sales.csv'),
  'more.csv': 'date,quarter,region,product,units,revenue\n2027-01-04,Q1,East,Desk lamp,3,90\n',
  '销售.csv': '日期,季度,地区,产品,销量,收入\n2026-01-05,Q1,华东,桌子,2,200\n2026-07-05,Q3,华北,椅子,5,150\n',
  'hills.jpg': read('samples/photo-hills.jpg'),
  'sunset.jpg': read('samples/photo-sunset.jpg'),
  'deploy.png': read('samples/screenshot-deploy.png'),
  'notes.md': read('samples/notes.md'),
  'project.bundle': read('samples/project.bundle'),
  'handbook.pdf': read('tests/skills/docs/fixtures/handbook.pdf'),
};

export const filesNamed = (names: string[] = []) => names.map((name) => attach(name, CONTENTS[name]));

/** The real bot with the shipped skills that need no account and reach no host, shared by the tests of a file. */
export async function shippedBot(options = {}) {
  const skills = ['data.*', 'docs.*', 'files.*', 'images.*', 'knowledge.*', 'dev.git_log_read'];
  const folder = probeFolder({ config: { skills, rules: [{ skills: ['probe.*'], deny: ['U0MEMBER'] }] } });
  const cache = join(packageRoot(), 'node_modules', '.cache', 'skillhand-tests');
  const bot = await startTestBot({ dir: folder.dir, env: { SKILLHAND_CACHE_DIR: cache }, ...options });
  afterAll(() => bot.close().finally(folder.remove));
  return bot;
}

/** A run's calls, each with the arguments that are not defaults, and with names in place of files. */
export function callsOf(bot, { steps }) {
  return Object.values(steps).map(({ skill, input }) => {
    const { id, input: schema } = bot.local.engine.catalog().registry.resolve(skill).manifest;
    const given = Object.entries(mapFiles(input, ({ name }) => name)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(schema.properties[name].default),
    );
    return [shortName(id), Object.fromEntries(given)];
  });
}
