import { expect, test } from 'vitest';
import { userFolder } from '../../support/skill-folder.ts';

const URL = 'https://api.example.com';
const ID = 'input: { properties: { id: { type: string } }, required: [id] }';
const skill = (fields: string) => `version: 1.0.0\ndescription: Calls.\n${fields}\n`;

const FAULTS = [
  [`${ID}\nhttp: { url: "https://{{ id }}.example.com/" }`, 'http.url', 'fixed host'],
  [`${ID}\nhttp: { url: "${URL}{{ id }}" }`, 'http.url', 'fixed host'],
  [`${ID}\nhttp: { url: "${URL}/?a={{ id }}" }`, 'http.url', 'http.query'],
  [`${ID}\nhttp: { url: "${URL}/{{ di }}" }`, 'http.url', 'use one of: id'],
  [`${ID}\nhttp: { url: "${URL}/{{ id | upcase }}" }`, 'http.url', 'no filter'],
  [`${ID}\nhttp: { url: "${URL}" }`, 'input.properties.id', 'never used'],
  [`${ID}\nhttp:\n  url: ${URL}\n  query:\n    id: {{ id }}`, 'http.query.id', 'needs quotes'],
  [`input: { properties: { id: {} } }\nhttp: { url: "${URL}/{{ id }}" }`, 'http.url', 'input.required'],
  [`input: { id: { type: string } }\nhttp: { url: "${URL}" }`, 'input.id', 'input.properties'],
  [`http: { url: "${URL}", method: DELETE }\neffect: none`, 'effect', 'a DELETE changes things'],
  [`http: { url: "${URL}", method: POST }\neffect: reversible`, 'effect', 'no http.undo'],
  [
    `http: { url: "${URL}", method: POST, undo: { method: DELETE, url: "https://b.example.com" } }`,
    'http.undo.url',
    URL,
  ],
  [`http: { url: "${URL}", headers: { Authorization: x } }`, 'http.headers.Authorization', 'http.auth'],
  [`http: { url: "${URL}", heders: {} }`, 'http.heders', 'not a known field'],
  ['http: { url: "http://api.example.com", auth: { type: bearer, secret: A } }', 'http.url', 'unencrypted'],
  [`http: { url: "${URL}", auth: { type: bearer, secret: SLACK_BOT_TOKEN } }`, 'uses.secrets', 'belongs to the bot'],
  [`${ID}\nsql: { query: "select 1 where a like '%{{ id }}%'" }`, 'sql.query', 'inside quotes'],
  ['sql: { query: delete from orders }', 'sql.query', 'must be a SELECT'],
  ['sql: { query: select 1 }\ncommand: [x]', 'command', 'a program'],
];

test('each fault names its file, line, field and fix', async () => {
  const path = (at: number) => `skills/team/s${at}/skill.yaml`;
  const { load } = userFolder(Object.fromEntries(FAULTS.map(([fields], at) => [path(at), skill(fields)])));
  const { skills, problems } = await load();
  expect(skills).toEqual([]);
  for (const [at, [, field, fix]] of FAULTS.entries()) {
    const problem = problems.find(({ file }) => file.endsWith(path(at)));
    expect(problem).toMatchObject({ field, message: expect.stringContaining(fix) });
    if (field.startsWith('http')) expect(problem?.line).toBeGreaterThan(2);
  }
});

test("the effect, network, secret and settings are inferred, and the author's schema is kept", async () => {
  const { load } = userFolder({
    'skills/team/add/skill.yaml': skill(`input: { properties: { id: { type: integer, default: 7 } } }
http:
  method: PUT
  url: "{{ env.API_URL }}/{{ id }}"
  auth: { type: bearer, secret: API_TOKEN }
  undo: { method: DELETE, url: "{{env.API_URL}}/{{ id }}" }`),
    'skills/team/count/skill.yaml': skill('sql: { query: select 1 }'),
  });
  const { skills, problems } = await load({ settings: { DB_READ_URL: 'set' } });
  expect(problems).toEqual([]);
  expect(skills).toMatchObject([
    {
      manifest: { effect: 'reversible', uses: { network: 'internet', secrets: ['API_TOKEN'], env: ['API_URL'] } },
      lacks: ['the secret API_TOKEN', 'the setting API_URL'],
      source: { kind: 'process', runtime: 'typescript' },
    },
    {
      manifest: { effect: 'none', uses: { network: 'vpc', secrets: ['DB_READ_URL'] } },
      lacks: [expect.stringContaining('the package pg')],
    },
  ]);
  const properties = { id: { type: 'integer', default: 7 } };
  expect(skills[0].manifest.input).toEqual({ type: 'object', additionalProperties: false, properties });
});
