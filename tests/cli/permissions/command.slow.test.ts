import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../../support/cli.ts';
import { skillYaml, userFolder } from '../../support/skill-folder.ts';

test('the command compares with its own JSON, and gives no report that leaves a broken skill out', async () => {
  const manifest = 'skills/team/hello/skill.yaml';
  const { dir, cacheDir, write } = userFolder({ 'skillhand.yaml': 'skills: []', [manifest]: skillYaml() });
  const permissions = (...args: string[]) =>
    cli(['permissions', ...args], { SKILLHAND_DIR: dir, SKILLHAND_CACHE_DIR: cacheDir });
  write({ 'before.json': (await permissions('--json')).stdout, [manifest]: skillYaml('uses: { network: internet }') });
  expect(await permissions('--since', join(dir, 'before.json'))).toMatchObject({
    status: 0,
    stdout: 'team.hello (changed)\n  + network: internet\n',
  });

  write({ [manifest]: skillYaml('uses: { network: everywhere }') });
  expect(await permissions('--json')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(manifest),
  });
});
