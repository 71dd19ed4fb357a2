import { attach, startTestBot } from 'skillhand/testing';
import { expect, onTestFinished, test } from 'vitest';
import { newSkill } from '../../../bot/workbench/authoring/new-skill.ts';
import { skillYaml, userFolder } from '../../support/skill-folder.ts';

const HANDLER = `from skill_runtime import read, serve, write

def run(arguments, context):
    content = read(arguments["note"])
    return "Shouted.", {"loud": write(context, "loud.txt", content.upper()), "ratio": 1 / len(content)}

serve(run, undo=lambda arguments, output, context: f"Took back {output['loud']['name']}.")
`;

test("a new Python skill's runtime moves files, undoes a call, and outlives a crash", async () => {
  const { dir, write } = userFolder({ 'skillhand.yaml': 'skills: []' });
  newSkill(dir, 'team.shout', 'python');
  write({
    'skills/team/shout/handler.py': HANDLER,
    'skills/team/shout/skill.yaml': skillYaml('idempotent: true')
      .replace('effect: none', 'effect: reversible')
      .replace('input: { type: object', '$&, properties: { note: { type: file } }')
      .replace('output: { type: object', '$&, properties: { loud: { type: file }, ratio: { type: number } }'),
  });
  const bot = await startTestBot({ dir });
  onTestFinished(bot.close);

  const crashed = await bot.run('team.shout', { note: attach('empty.txt', '') });
  expect(crashed).toMatchObject({ status: 'failed', reply: expect.stringContaining('division by zero') });

  const asked = await bot.chat('team.shout', { files: [attach('note.txt', 'hi')] });
  await bot.press(asked.id, 'Approve');
  expect((await bot.outcome(asked.id)).files.map(({ bytes }) => String(bytes))).toEqual(['HI']);

  const undo = await bot.command(`/project undo ${asked.id}`);
  if ((await bot.outcome(undo)).status === 'waiting') await bot.press(undo, 'Approve');
  expect((await bot.outcome(undo)).reply).toContain('Took back loud.txt.');
});
