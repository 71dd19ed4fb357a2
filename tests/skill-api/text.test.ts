import { readFileSync } from 'node:fs';
import iconv from 'iconv-lite';
import { defineSkill, file, z } from 'skillhand/skill';
import { attach, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import { readText } from '../../bot/skill-api/text.ts';
import { encodedTexts } from '../support/encoded-texts.ts';

test('Unicode is never misread, and whatever is read in a code page is named as a guess', async () => {
  const right: Record<string, number> = {};
  for (const { group, text, bytes } of encodedTexts()) {
    const read = await readText(bytes);
    expect(Boolean(read.guess), text).toBe(/^(Windows|GBK)/.test(group));
    right[group] = (right[group] ?? 0) + Number(read.text === text);
  }
  expect(right).toMatchObject({ 'UTF-8': 380, 'with a BOM': 1_140, 'GBK, Chinese': 50 });
  expect(right['Windows-1252']).toBeGreaterThanOrEqual(174);
  expect(right['GBK, mostly English']).toBeGreaterThanOrEqual(68);
});

test.each([
  ['gb18030', '姓名,状态\n𠮷田,已经付款\n张伟,等待处理\n'],
  ['cp932', '検索ページを公開しました。明日ドキュメントを更新します。'],
  ['windows-1251', 'город,сумма\nМосква,10\nКазань,20\nНовосибирск,5\n'],
  ['windows-1250', 'miasto,kwota\nŁódź,10\nGdańsk,20\nBiałystok,5\n'],
  ['big5', '城市,金額\n高雄,10\n臺北,20\n臺中,5\n'],
  ['utf-8', ''],
  ['utf-8', 'BMI,âge\n21,40\n'],
  ['utf-8', `${'1,London\n'.repeat(100_000)}2,Zürich\n`],
  ['utf-16be', 'id,name\n1,Zoë\n2,Bob\n'],
])('reads %s', async (encoding, text) => {
  expect((await readText(iconv.encode(text, encoding))).text).toBe(text);
});

test('a code page that is given is no guess, and one that the bytes do not fit is refused', async () => {
  const bytes = iconv.encode('Завершили страницу поиска', 'windows-1251');
  expect((await readText(bytes)).guess).toBeDefined();
  expect(await readText(bytes, { encoding: 'windows-1251' })).toEqual({ text: 'Завершили страницу поиска' });
  await expect(readText(bytes, { encoding: 'utf-8' })).rejects.toMatchObject({ code: 400 });
});

test.each(['samples/photo-hills.jpg', 'tests/skills/docs/fixtures/handbook.pdf'])('refuses %s', async (path) => {
  await expect(readText(readFileSync(path))).rejects.toMatchObject({ code: 415 });
});

test("any skill's reply says when an encoding was guessed", async () => {
  const echo = defineSkill({
    ...{ version: '1.0.0', description: 'Echoes.', effect: 'none' },
    input: z.object({ notes: file('Notes.') }),
    output: z.object({}),
    run: async ({ notes }, call) => ({ message: await call.readText(notes), data: {} }),
  });
  const said = async (encoding: string) =>
    (await runSkill(echo, { notes: attach('a.txt', iconv.encode('今天和张伟开会。', encoding)) })).message;
  expect(await said('utf-8')).toBe('今天和张伟开会。');
  expect(await said('gbk')).toMatch(/^今天和张伟开会。 Read a\.txt as GB18030/);
});
