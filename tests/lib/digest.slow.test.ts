import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { buildOf } from '../../bot/engine/gate/guards/breakers/health.ts';
import { writeBundles } from '../../lib/bundles.ts';
import { planStage } from '../../lib/plan.ts';
import { skillYaml, userFolder } from '../support/skill-folder.ts';
import { readJson } from './synth.ts';

async function breakerOf(code: string) {
  const { dir, cacheDir } = userFolder({
    'skillhand.yaml': stringify({ skills: [], aws: { bot_env: { SKILLHAND_EMBEDDINGS: 'off' } } }),
    'skills/team/hello/skill.yaml': skillYaml(),
    'skills/team/hello/Dockerfile': 'FROM scratch',
    'skills/team/hello/handler.py': code,
  });
  vi.stubEnv('SKILLHAND_CACHE_DIR', cacheDir);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { releaseFile } = await writeBundles(await planStage({ dir, stage: 'prod', hasVpc: false }), join(dir, '.out'));
  return buildOf(readJson(releaseFile).skills.find(({ manifest }) => manifest.id === 'team.hello'));
}

test('on AWS an edit to a skill starts a new breaker, and the same code in another folder does not', async () => {
  const first = await breakerOf('print(1)');
  expect(await breakerOf('print(1)')).toBe(first);
  expect(await breakerOf('print(2)')).not.toBe(first);
}, 300_000);
