import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../support/loopback-server.ts';
import { skillSource, userFolder } from '../support/skill-folder.ts';
import { startSkillProcess } from '../support/skill-process.ts';

const SECRET = 'open "sesame"/42';
const LEAKY = `
uses: { secrets: ['TOKEN'], network: 'internet' },
input: z.object({ crash: z.boolean() }),
output: z.object({ seen: z.array(z.string()) }),
async run({ crash }, call) {
  const token = await call.secret('TOKEN');
  console.error('Logging', token, JSON.stringify({ token }));
  if (crash) throw new Error('Refused ' + token);
  return { message: 'Used ' + token, data: { seen: ['?key=' + encodeURIComponent(token)] } };
},`;

test('a secret from Secrets Manager is hidden in replies, errors and the log', async () => {
  const secretsManager = await serve((_, response) => response.end(JSON.stringify({ SecretString: SECRET })));
  const { skills } = await userFolder({ 'skills/demo/leaky/skill.ts': skillSource(LEAKY) }).load();
  const skill = await startSkillProcess(skills[0], {
    TOKEN_ARN: 'arn:aws:secretsmanager:eu-west-1:1:secret:token',
    AWS_ENDPOINT_URL: secretsManager.url,
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_EC2_METADATA_DISABLED: 'true',
  });
  onTestFinished(skill.stop);

  expect((await skill.invoke({ input: { crash: false } })).body).toEqual({
    code: 200,
    message: 'Used ••••••',
    data: { seen: ['?key=••••••'] },
  });
  expect((await skill.invoke({ input: { crash: true } })).body.errorMessage).toBe('Refused ••••••');

  await skill.stop();
  // A call to a skill that has ended fails with all that it wrote to standard error.
  const log = String(await skill.invoke({}).catch(String));
  expect(log).toContain('Logging •••••• {"token":"••••••"}');
  expect(log).not.toContain('sesame');
});

test('in Lambda, a new process removes what a killed call left in /tmp, and nothing else', async () => {
  const { skills } = await userFolder({ 'skills/demo/plain/skill.ts': skillSource('') }).load();
  const { dir } = userFolder({ 'skillhand-call-x/part-y/payroll.csv': 'private', other: '' });
  const skill = await startSkillProcess(skills[0], { TMPDIR: dir, AWS_LAMBDA_INITIALIZATION_TYPE: 'on-demand' });
  onTestFinished(skill.stop);
  await skill.invoke({});
  expect(readdirSync(dir)).toEqual(['other']);
});
