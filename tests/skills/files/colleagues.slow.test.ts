import { attach, textOf } from 'skillhand/testing';
import { expect, test } from 'vitest';
import { sharedProbeBot } from '../../support/bot.ts';

const bot = await sharedProbeBot({ config: { skills: ['files.*', 'docs.*', 'dev.git_log_read'] } });

async function approved(run: string, user: string) {
  const shown = textOf(await bot.message(run, 'prompt'));
  await bot.press(run, 'Approve', user);
  return { ...(await bot.outcome(run)), shown };
}
const write = async (user: string, words: string) =>
  approved(await bot.command(`/skill run files.file_write ${words}`, { user }), user);
const stored = async (...paths: string[]) => {
  const read = async (path: string) => bot.outcome(await bot.command(`/skill run files.file_read path=${path}`));
  return (await Promise.all(paths.map(read))).map(({ files }) => files[0]?.bytes.toString());
};

test("a write over a colleague's file keeps both, and says so, however often it is made", async () => {
  await write('member', 'path=plan.md text=mine');
  await write('approver', 'path=plan-2.md text=other');
  await write('approver', 'path=plan.md text=draft overwrite=true');
  const { reply } = await write('approver', 'path=plan.md text=theirs replace_file_of=U0ADMIN');
  expect(reply).toMatch(/Saved plan-3\.md.*plan\.md was stored by U0MEMBER, so it was kept/);
  await write('admin', 'path=Plan.md text=capital');
  expect(await stored('plan.md', 'plan-2.md', 'plan-3.md', 'Plan.md')).toEqual(['mine', 'other', 'theirs', 'capital']);
});

test("a colleague's file is replaced when the approval names them, and after an undo it is theirs again", async () => {
  await write('member', 'path=rota.md text=first');
  const { id, shown } = await write('approver', 'path=rota.md text=second replace_file_of=@member');
  expect(shown).toMatch(/replace_file_of.*(U0MEMBER|member)/i);
  expect(await stored('rota.md')).toEqual(['second']);
  await approved(await bot.command(`/project undo ${id}`, { user: 'approver' }), 'approver');
  expect(await stored('rota.md')).toEqual(['first']);
  await write('member', 'path=rota.md text=third');
  expect(await stored('rota.md')).toEqual(['third']);
});

test("two people's weekly reports on one day are both kept", async () => {
  const paths = [];
  for (const user of ['member', 'approver']) {
    const files = [attach('notes.md', `- done: the work of the ${user}`)];
    const { steps } = await approved((await bot.chat('/project run weekly_report', { user, files })).id, user);
    paths.push(steps.store.output.path);
  }
  expect(await stored(...paths)).toEqual([
    expect.stringContaining('of the member'),
    expect.stringContaining('of the approver'),
  ]);
});
