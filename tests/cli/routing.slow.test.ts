import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../bot/workbench/testing/scripted-model.ts';
import { cli } from '../support/cli.ts';
import { probe, probeFolder } from '../support/probes.ts';

const lines = (...values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

function botFolder(files: Record<string, string>) {
  const folder = probeFolder({ files });
  onTestFinished(folder.remove);
  const env = { ...folder.env, SKILLHAND_DIR: folder.dir, SKILLHAND_DATA_DIR: join(folder.dir, '.data') };
  return {
    write: folder.write,
    path: (name: string) => join(folder.dir, name),
    run: (args: string[], more = {}) => cli(args, { ...env, ...more }),
  };
}

test('route prints one line of candidates for each query, and nothing else', async () => {
  const { run, path } = botFolder({
    'skills.json': JSON.stringify([
      { name: 'math.add', description: 'Adds numbers.' },
      { name: 'Weather', description: 'Gives the forecast.' },
    ]),
    'q.jsonl': lines({ text: 'the forecast' }, { text: 'add these' }),
  });
  const args = ['route', '--catalog', path('skills.json'), '--queries', path('q.jsonl'), '--top', '1'];
  expect(await run(args)).toMatchObject({
    status: 0,
    stdout: lines({ candidates: ['Weather'] }, { candidates: ['math.add'] }),
  });
});

test('eval passes against its own baseline, and fails once a new skill takes a request from another', async () => {
  const { run, path, write } = botFolder({ 'skills/probe/read/evals.jsonl': lines({ text: 'boiler pressure gauge' }) });
  const baseline = path('evals.json');
  expect((await run(['eval', '--save-baseline', baseline])).stdout).toMatch(/recall_at_1 +100.0% +of 1/);
  expect((await run(['eval', '--baseline', baseline])).status).toBe(0);

  write('skills/plant/boiler/skill.yaml', probe('Reads the pressure gauge of a boiler.'));
  expect(await run(['eval', '--baseline', baseline])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Regression: recall_at_1 fell from 100% to 0%\n +"boiler pressure gauge"/),
  });
}, 180_000);

test('eval scores the configured model’s choice and arguments', async () => {
  const model = await startScriptedModel(() => ({ calls: [{ skill: 'ping', input: { host: 'a.example' } }] }));
  onTestFinished(model.close);
  const cases = ['a.example', 'b.example'].map((host) => ({ text: `ping ${host}`, params: { host: [host] } }));
  const { run } = botFolder({ 'skills/probe/ping/evals.jsonl': lines(...cases) });
  const { json } = await run(['eval', '--json'], { OPENAI_BASE_URL: model.url, SKILLHAND_MODEL: 'scripted' });
  expect(json().measures).toMatchObject({
    right_skill: { percent: 100, cases: 2 },
    right_arguments: { percent: 50, cases: 2 },
  });
});
