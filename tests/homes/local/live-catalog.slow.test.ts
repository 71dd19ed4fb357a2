import { expect, test } from 'vitest';
import { sharedProbeBot } from '../../support/bot.ts';
import { call, command, ended, open, openCall, until } from '../../support/governed.ts';
import { probe } from '../../support/probes.ts';

const bot = await sharedProbeBot({ templates: { greet: 'reply: Hello\nsteps:\n  - { name: a, skill: probe.hasty }' } });
const catalog = () => bot.local.engine.catalog();
const greeting = async () =>
  (await ended(bot, await open(bot, { kind: 'template', template: 'greet', input: {} }))).reply;
const READ = 'skills/probe/read/skill.yaml';

test('an edited skill takes the next call, and the call in flight finishes', async () => {
  const inFlight = await openCall(bot, 'probe.read', { ms: 2_000 });
  await until(() => bot.calls(inFlight).length > 0);
  bot.folder.write(READ, probe('Reads a gauge.', { version: '1.0.1' }));
  await until(() => catalog().registry.resolve('probe.read@1.0.1'));

  expect(await call(bot, 'probe.read')).toMatchObject({ status: 'completed', skill: 'probe.read@1.0.1' });
  expect((await ended(bot, inFlight)).steps.read).toMatchObject({
    status: 'completed',
    skill: 'probe.read@1.0.0',
    attempts: 1,
  });
});

test('a broken skill goes on as it was', async () => {
  bot.folder.write(READ, 'version: [');
  await until(() => catalog().problems.length > 0);
  expect((await call(bot, 'probe.read')).status).toBe('completed');
});

test('an edited template is taken up, and a broken one goes on as it was', async () => {
  const write = (skill: string, reply: string) =>
    bot.folder.write(
      'templates/greet.yaml',
      `template: greet\ndescription: Greets.\nreply: ${reply}\nsteps:\n  - { name: a, skill: ${skill} }`,
    );
  write('probe.hasty', 'Welcome');
  await until(() => catalog().templates.some(({ reply }) => reply === 'Welcome'));
  write('probe.nothing', 'Broken');
  await until(() => catalog().problems.some(({ file }) => file.endsWith('greet.yaml')));
  expect(await greeting()).toBe('Welcome');
});

test('an edited rule holds without a restart', async () => {
  bot.folder.write('skillhand.yaml', 'skills: []\nrules: [{ skills: [probe.hasty], deny: [members] }]');
  await until(() => bot.local.engine.config().rules.length > 0);
  expect((await command(bot, '/skill run probe.hasty')).reply).toMatch(/not allowed for you/);
});
