import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { userFolder } from '../support/skill-folder.ts';

const auth = (names: string) => names.split(' ').map((name) => `auth/${name}`);
const SIGNING_IN = auth(
  'metadata-default metadata-var1 metadata-var2 metadata-var3 scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined scope-retry-limit token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none pre-registration',
);
const SIGNING_IN_NOW = auth(
  'resource-mismatch offline-access-scope offline-access-not-supported iss-supported iss-not-advertised iss-supported-missing iss-wrong-issuer iss-unexpected iss-normalized metadata-issuer-mismatch',
);

/** In these the import must stop. In every other, a person then signs in through the bot and makes a call. */
const MUST_STOP = /retry-limit|mismatch|missing|wrong-issuer|unexpected|normalized/;

const SCENARIOS = {
  '2025-11-25': ['initialize', 'tools_call', 'elicitation-sep1034-client-defaults', 'sse-retry', ...SIGNING_IN],
  '2026-07-28': [
    'tools_call',
    'request-metadata',
    'sep-2322-client-request-state',
    'http-standard-headers',
    'http-custom-headers',
    'http-invalid-tool-headers',
    'json-schema-ref-no-deref',
    ...SIGNING_IN,
    ...SIGNING_IN_NOW,
  ],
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
