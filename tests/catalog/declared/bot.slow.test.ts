import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startTestBot } from 'skillhand/testing';
import { expect, onTestFinished, test } from 'vitest';
import { stageImage } from '../../../bot/homes/containers/stage-image.ts';
import { cli } from '../../support/cli.ts';
import { serve } from '../../support/loopback-server.ts';
import { userFolder } from '../../support/skill-folder.ts';

/** The manual's own samples, by the path in each one's first line. */
function manualFolder() {
  const samples = readFileSync('docs/no-code-skills.md', 'utf8').matchAll(/```yaml\n# (skills\/\S+)\n(.*?)```/gs);
  const files = Object.fromEntries([...samples].map(([, path, yaml]) => [path, yaml]));
  return userFolder({ ...files, 'skillhand.yaml': 'skills: []' });
}

test("the manual's HTTP skill runs and is undone, and a lost answer is unknown and not sent again", async () => {
  const api = await serve(({ body }, response) => {
    if (body.includes('lost')) response.destroy();
    else response.writeHead(200, { 'content-type': 'application/json' }).end('{"data":{"id":"n 7"}}');
  });
  const bot = await startTestBot({
    dir: manualFolder().dir,
    env: { BILLING_URL: api.url, BILLING_TOKEN: 'tok-123456' },
  });
  onTestFinished(bot.close);

  const added = await bot.run('billing.add_note', { invoice: 'A/1', text: 'Paid "late"' });
  expect(added).toMatchObject({
    status: 'completed',
    reply: expect.stringContaining('Added note n 7 to invoice A/1.'),
  });
  expect(await cli(['project', 'undo', added.id, '--yes'], bot.env)).toMatchObject({ status: 0 });
  const lost = await bot.run('billing.add_note', { invoice: '2', text: 'lost' });
  expect(Object.values(lost.steps)).toMatchObject([{ status: 'unknown' }]);

  expect(api.received).toMatchObject([
    { method: 'POST', path: '/invoices/A%2F1/notes', body: expect.stringContaining('"Paid \\"late\\""') },
    { method: 'DELETE', path: '/notes/n%207', headers: { authorization: 'Bearer tok-123456' } },
    { method: 'POST', path: '/invoices/2/notes' },
  ]);
});

test('each sample loads, and an image needs no Dockerfile and holds only what the skill uses', async () => {
  const { dir, load } = manualFolder();
  const { skills, problems } = await load();
  expect([skills.length, problems]).toEqual([3, []]);
  const packages = [];
  for (const skill of skills) {
    const { directory } = await stageImage(skill, join(dir, 'images'));
    packages.push(Object.keys(JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8')).dependencies).sort());
  }
  expect(packages).toEqual([
    ['@aws-sdk/client-secrets-manager', 'iconv-lite', 'jschardet', 'lossless-json', 'mime-types', 'zod'],
    ['@aws-sdk/client-secrets-manager', 'aws-ssl-profiles', 'pg', 'zod'],
    ['iconv-lite', 'jschardet', 'lossless-json', 'mime-types', 'zod'],
  ]);
});

test("a template's count of a list in pages is whole, or its reply says that the list was cut short", async () => {
  const api = await serve(({ path }, response) => {
    const isFirst = !path.includes('page=2');
    const headers = { 'content-type': 'application/json', ...(isFirst && { link: '<?page=2>; rel="next"' }) };
    response.writeHead(200, headers).end(JSON.stringify(Array(isFirst ? 17 : 23).fill({ open: true })));
  });
  const skill = (more: string) => `version: 1.0.0\ndescription: Lists.\nhttp: { url: "${api.url}/issues"${more} }`;
  const digest = (name: string) =>
    `template: ${name}\ndescription: Counts.\nsteps: [{ name: list, skill: desk.${name} }]\nreply: "{{ steps.list.output.result | size }} open."`;
  const { dir } = userFolder({
    'skillhand.yaml': 'skills: []',
    'skills/desk/paged/skill.yaml': skill(', paging: { by: link }'),
    'skills/desk/unpaged/skill.yaml': skill(''),
    'templates/paged.yaml': digest('paged'),
    'templates/unpaged.yaml': digest('unpaged'),
  });
  const bot = await startTestBot({ dir });
  onTestFinished(bot.close);
  expect((await bot.run('paged')).reply).toBe('40 open.');
  expect((await bot.run('unpaged')).reply).toBe('17 open.\nThis rests on a list that was cut short, from list.');
});
