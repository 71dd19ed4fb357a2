import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { userFolder } from '../support/skill-folder.ts';

const SCENARIOS = {
  '2025-11-25': ['initialize', 'tools_call', 'elicitation-sep1034-client-defaults', 'sse-retry'],
  '2026-07-28': [
    'tools_call',
    'request-metadata',
    'sep-2322-client-request-state',
    'http-standard-headers',
    'http-custom-headers',
    'http-invalid-tool-headers',
    'json-schema-ref-no-deref',
  ],
};

test.each(Object.entries(SCENARIOS).flatMap(([revision, names]) => names.map((name) => [name, revision])))(
  'the client passes %s under %s',
  async (scenario, revision) => {
    const out = userFolder().dir;
    const command = `${process.execPath} --import tsx tests/conformance/client.ts`;
    const args = ['client', '--command', command, '--scenario', scenario, '--spec-version', revision];
    await new Promise((done) => execFile(process.env.CONFORMANCE, [...args, '--timeout', '120000', '-o', out], done));
    const [run] = readdirSync(out).filter((name) => name.startsWith(scenario));
    const read = (name: string) => readFileSync(join(out, run, name), 'utf8');
    const checks = JSON.parse(read('checks.json'));
    const faults = checks.filter(({ status }) => /FAILURE|WARNING/.test(status));
    expect(
      faults.map(({ id, errorMessage }) => `${id}: ${errorMessage}`),
      read('stdout.txt') + read('stderr.txt'),
    ).toEqual([]);
    expect(checks.filter(({ id, status }) => status === 'SUCCESS' && !id.startsWith('wire-schema'))).not.toEqual([]);
  },
);
