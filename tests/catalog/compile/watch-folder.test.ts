import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchFolder } from '../../../bot/catalog/compile/watch-folder.ts';
import { userFolder } from '../../support/skill-folder.ts';

test('each burst of edits is reported once, in folders made later too, and a failed reload stops nothing', async () => {
  const { dir, write } = userFolder();
  const onChange = vi.fn().mockRejectedValueOnce(new Error('Boom'));
  const onError = vi.fn();
  onTestFinished((await watchFolder(dir, onChange, onError)).close);
  const skill = 'skills/t/a/skill.ts';
  const edits = [
    () => write({ [skill]: '1', 'templates/a.yaml': '1' }),
    () => {
      write({ draft: '2' });
      renameSync(join(dir, 'draft'), join(dir, skill));
    },
    () => write({ [skill]: '3' }),
    () => write({ 'templates/a.yaml': '2' }),
    () => write({ 'skillhand.yaml': '' }),
    () => write({ '.env': 'A=1' }),
    () => rmSync(join(dir, 'skills'), { recursive: true }),
    () => write({ [skill]: '4' }),
    () => write({ [skill]: '5' }),
  ];
  for (const [index, edit] of edits.entries()) {
    edit();
    await vi.waitFor(() => expect(onChange).toHaveBeenCalledTimes(index + 1), 10_000);
  }
  expect(onError).toHaveBeenCalledOnce();

  write({ '.skillhand/data': '', 'README.md': '', 'skills/t/a/__pycache__/a.pyc': '' });
  await sleep(300);
  expect(onChange).toHaveBeenCalledTimes(edits.length);
});

test('whoever asks during a reload waits for its end', async () => {
  const { dir, write } = userFolder();
  const stages: string[] = [];
  const reload = async () => {
    stages.push('begun');
    await sleep(200);
    stages.push('ended');
  };
  const { settled, close } = await watchFolder(dir, reload, vi.fn());
  onTestFinished(close);
  write({ 'skillhand.yaml': '' });
  await vi.waitFor(() => expect(stages).toContain('begun'), 10_000);
  await settled();
  expect(stages).toContain('ended');
});
