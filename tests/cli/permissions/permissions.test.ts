import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toManifest } from '../../../bot/catalog/registry/to-manifest.ts';
import { changesBetween } from '../../../bot/cli/permissions/changes.ts';
import { readReport, reportOf } from '../../../bot/cli/permissions/report.ts';
import { userFolder } from '../../support/skill-folder.ts';

function skill(name: string, fields = {}) {
  const schemas = { input: { type: 'object' }, output: { type: 'object' } } as const;
  const manifest = toManifest('team', name, {
    version: '1.0.0',
    description: 'Does.',
    effect: 'none',
    ...schemas,
    ...fields,
  });
  return {
    manifest,
    isDefault: true,
    lacks: [],
    source: { kind: 'process' as const, runtime: 'program' as const, folder: '', command: [], digest: '' },
  };
}
const iam = (...resources: string[]) => ({ network: 'vpc', iam: [{ actions: ['sqs:SendMessage'], resources }] });

test('the difference names each right that a skill gained or lost, and each skill that came or went', () => {
  const earlier = [skill('gone'), skill('queue', { uses: { ...iam('arn:aws:sqs:*:*:a'), storage: 'write' } })];
  const later = [
    skill('new', { uses: { network: 'internet' } }),
    skill('queue', {
      permission: 'member',
      uses: { ...iam('arn:aws:sqs:*:*:a', 'arn:aws:sqs:*:*:b'), storage: 'read' },
    }),
  ];
  expect(changesBetween(reportOf(earlier), reportOf(later))).toEqual([
    { id: 'team.gone', change: 'removed', gained: [], lost: ['effect: none', 'permission: member'] },
    { id: 'team.new', change: 'added', gained: ['effect: none', 'permission: member', 'network: internet'], lost: [] },
    {
      id: 'team.queue',
      change: 'changed',
      gained: ['permission: member', 'IAM: sqs:SendMessage on arn:aws:sqs:*:*:b'],
      lost: ['permission: granted', 'storage: write team'],
    },
  ]);
});

test('a new version shows only what it adds, even beside the old one', () => {
  const earlier = reportOf([skill('a')]);
  expect(changesBetween(earlier, reportOf([skill('a', { version: '2.0.0' })]))).toEqual([]);
  const both = reportOf([skill('a'), skill('a', { version: '2.0.0', uses: { env: ['HOST'] } })]);
  expect(changesBetween(earlier, both)).toMatchObject([{ gained: ['setting: HOST'], lost: [] }]);
});

test('a report that PowerShell saved as UTF-16 is read', async () => {
  const file = join(userFolder().dir, 'report.json');
  const report = reportOf([skill('a')]);
  writeFileSync(file, `\ufeff${JSON.stringify(report)}`, 'utf16le');
  expect(await readReport(file)).toEqual(report);
});

test.each([
  ['SKILL  EFFECT', 'cannot be read as a report'],
  ['null', 'is not a permissions report'],
  ['{"version":1,"skills":[{"id":"a"}]}', 'is not a permissions report'],
  ['{"version":2}', 'Upgrade Skillhand'],
])('%s is refused as an earlier report', async (content, message) => {
  const { dir } = userFolder({ 'report.json': content });
  await expect(readReport(join(dir, 'report.json'))).rejects.toThrow(message);
});
