/**
 * How many AWS calls a one-skill request makes one after another. Every call is held until the bot has sent no other
 * for a while, and then all that are held are answered together. Each such wave is one round trip that nothing hid.
 * `npm run bench -- aws-calls --list` names the calls of each wave.
 */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AwsCall, startAccount } from '../homes/aws/account.ts';

const QUIET_MS = 150;

const dir = mkdtempSync(join(tmpdir(), 'skillhand-aws-calls-'));
mkdirSync(join(dir, 'skills/team/echo'), { recursive: true });
writeFileSync(join(dir, 'skillhand.yaml'), 'skills: []');
writeFileSync(
  join(dir, 'skills/team/echo/skill.ts'),
  `import { defineSkill, z } from 'skillhand/skill';
export default defineSkill({
  version: '1.0.0', description: 'Echoes a word.', effect: 'none', input: z.object({ word: z.string() }),
  output: z.object({ word: z.string() }), run: (data) => ({ message: 'Echoed.', data }),
});`,
);
const account = await startAccount(dir, ({ results }) =>
  results.length > 0 ? { text: 'Done.' } : { calls: [{ skill: 'team.echo', input: { word: 'hello' } }] },
);

// The bot's clock stands still while calls are held, or what it keeps for two seconds would lapse in mid-request.
mock.timers.enable({ apis: ['Date'], now: Date.now() });

let waves: AwsCall[][] = [];
let held: { calls: AwsCall[]; timer?: NodeJS.Timeout; released?: Promise<undefined> } | undefined;
account.intercept = (call) => {
  if (!held) {
    const wave = { calls: [] } as NonNullable<typeof held>;
    wave.released = new Promise((release) => {
      wave.timer = setTimeout(() => {
        held = undefined;
        waves.push(wave.calls);
        release(undefined);
      }, QUIET_MS);
    });
    held = wave;
  }
  held.calls.push(call);
  held.timer?.refresh();
  return held.released;
};

async function measure(name: string, idleMs: number) {
  mock.timers.tick(idleMs);
  waves = [];
  let toAnswer = 0;
  const noteAnswer = ({ metadata }) => {
    if (String(metadata?.event_payload.key).startsWith('answer')) toAnswer = waves.length;
  };
  account.slack.workspace.on('post', noteAnswer);
  await account.slack.say({ text: '@skillhand echo the word hello' });
  await account.idle();
  await sleep(2 * QUIET_MS);
  account.slack.workspace.off('post', noteAnswer);

  // A mention comes twice, and the second delivery is beside the path of the first.
  const toAck = 1 + waves.findIndex((wave) => wave.some(({ service }) => service === 'Step Functions'));
  const calls = waves.flat();
  const services = [...new Set(calls.map(({ service }) => service))];
  const counts = services.map((it) => `${it} ${calls.filter(({ service }) => service === it).length}`).join(', ');
  console.log(
    `${name}: ${toAck} in turn to the ack, ${toAnswer} to the answer, ${waves.length} to the end. In all: ${counts}.`,
  );
  if (process.argv.includes('--list')) for (const wave of waves) console.log(`  ${wave.map(describe).join(' | ')}`);
}

function describe({ operation, input }: AwsCall) {
  const { pk, events } = input.Item ?? input.Key ?? {};
  const types = events?.S.match(/(?<="type":")\w+/g);
  return [operation, input.SecretId ?? input.op ?? types ?? pk?.S ?? input.TableName].filter(Boolean).join(' ');
}

await measure('The first request of a new stage', 0);
await measure('Warm functions, a minute later', 60_000);
await measure('Warm functions, ten minutes later', 600_000);
account.goCold();
await measure('Cold functions', 3_600_000);
await account.close();
rmSync(dir, { recursive: true, force: true });
