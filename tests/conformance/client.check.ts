import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { userFolder } from '../support/skill-folder.ts';
import { requiredOf } from './required.ts';

/** In these the import must stop. In every other, a person then signs in through the bot and makes a call. */
const MUST_STOP = /retry-limit|mismatch|missing|wrong-issuer|unexpected|normalized/;

const SCENARIOS = {
  '2025-03-26': ['auth/2025-03-26-oauth-metadata-backcompat'],
  '2025-11-25': requiredOf('client', '2025-11-25'),
  '2026-07-28': [...requiredOf('client', '2026-07-28'), 'json-schema-2020-12-preservation'],
};

test.each(Object.entries(SCENARIOS).flatMap(([revision, names]) => names.map((name) => [name, revision])))(
  'the client passes %s under %s',
  async (scenario, revision) => {
    const out = userFolder().dir;
    const command = `${process.execPath} --import tsx tests/conformance/client.ts`;
    const args = ['client', '--command', command, '--scenario', scenario, '--spec-version', revision];
    await new Promise((done) => execFile(process.env.CONFORMANCE, [...args, '--timeout', '120000', '-o', out], done));
    const run = dirname(readdirSync(out, { recursive: true }).find((name) => name.endsWith('checks.json')));
    const read = (name: string) => readFileSync(join(out, run, name), 'utf8');
    const checks = JSON.parse(read('checks.json'));
    const faults = checks.filter(({ status }) => /FAILURE|WARNING/.test(status));
    expect(
      faults.map(({ id, errorMessage }) => `${id}: ${errorMessage}`),
      read('stdout.txt') + read('stderr.txt'),
    ).toEqual([]);
    if (scenario.startsWith('auth/'))
      expect(read('stdout.txt').includes('As a person: completed')).toBe(!MUST_STOP.test(scenario));
    expect(checks.filter(({ id, status }) => status === 'SUCCESS' && !id.startsWith('wire-schema'))).not.toEqual([]);
  },
);
