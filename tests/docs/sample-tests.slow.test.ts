import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/cli.ts';
import { userFolder } from '../support/skill-folder.ts';
import { filesOf, pages } from './pages.ts';

const alias = {
  'skillhand/skill': join(root, 'bot/skill-api/index.ts'),
  'skillhand/testing': join(root, 'bot/workbench/testing/index.ts'),
};
const setUp = {
  'package.json': '{ "type": "module" }',
  'skillhand.yaml': 'skills: [data.data_stats, data.data_chart]',
  'vitest.config.js': `export default ${JSON.stringify({ resolve: { alias }, test: { testTimeout: 60_000 } })};`,
};

const sampleTests = pages.flatMap((page) =>
  Object.keys(filesOf(page))
    .filter((path) => path.endsWith('.test.ts'))
    .map((path) => [page, path]),
);

test.each(sampleTests)('%s: the sample %s passes as written', (page, path) => {
  const files = filesOf(page);
  const { dir } = userFolder({ ...filesOf('docs/writing-skills.md'), ...files, ...setUp });
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'));
  const runner = files[path].includes('node:test')
    ? ['--import', 'tsx', '--test']
    : ['node_modules/vitest/vitest.mjs', 'run'];
  const { PATH, HOME } = process.env;
  const env = { PATH, HOME, NO_COLOR: '1', TSX_TSCONFIG_PATH: join(root, 'tsconfig.json') };
  const { status, stdout, stderr } = spawnSync(process.execPath, [...runner, path], {
    cwd: dir,
    env,
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/[1-9]\d* passed|pass [1-9]/);
});
