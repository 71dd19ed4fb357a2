import fc from 'fast-check';
import { attach, attachFile } from 'skillhand/testing';
import { beforeAll, describe, expect, it } from 'vitest';
import { MAX_PASSAGE_CHARACTERS, splitText } from '../../../skills/knowledge/_shared/passages.ts';
import add from '../../../skills/knowledge/add_document/skill.ts';
import list from '../../../skills/knowledge/list_documents/skill.ts';
import remove from '../../../skills/knowledge/remove_document/skill.ts';
import search from '../../../skills/knowledge/search_knowledge/skill.ts';
import { sharedStorage, withStorage } from '../../support/skill-storage.ts';

const GUIDE = `# Guide
## On call
The pager is handed over every Monday at ten.
## Deploys
Deploys are frozen on Fridays. Rolling back takes one command.
## 假期
员工每年有十五天带薪年假，需提前两周申请。`;
const PAGE = `<title>x</title><nav>zebra</nav><script>zebra()</script><h1>Office</h1><h2>Wi-Fi</h2>
<table><tr><td>Network</td><td>Caf&eacute;Guest</td></tr></table>`;

const library = sharedStorage();
const documents = [attach('guide.md', GUIDE), attach('office.html', PAGE)];
beforeAll(async () => {
  for (const document of [...documents, attachFile('tests/skills/docs/fixtures/handbook.pdf')]) {
    expect((await library(add, { document })).code).toBe(200);
  }
}, 120_000);

describe('knowledge', () => {
  it.each([
    ['when is a deploy frozen?', 'guide.md', 'Guide > Deploys'],
    ['how long does a refund take', 'handbook.pdf', 'page 1'],
    ['cafeguest', 'office.html', 'Office > Wi-Fi'],
    ['年假有多少天？', 'guide.md', 'Guide > 假期'],
    ['怎么报销差旅费', 'handbook.pdf', 'page 3'],
  ])('answers "%s" with its source', async (query, source, location) => {
    expect((await library(search, { query })).data.passages[0]).toMatchObject({ source, location });
  });

  it('applies top_k and the threshold, and finds nothing off topic or from another channel', async () => {
    const count = async (input: object, channel?: string) =>
      (await library(search, { query: 'pager frozen Fridays', ...input }, { channel })).data.passages.length;
    expect(await count({ threshold: 0 })).toBe(2);
    expect(await count({ threshold: 0, top_k: 1 })).toBe(1);
    expect(await count({ threshold: 0.5 })).toBe(1);
    expect(await count({ query: 'what is the zebra' })).toBe(0);
    expect(await count({}, 'C0OTHER')).toBe(0);
  });

  it('searches the latest version, and an undo removes only its own addition', async () => {
    const run = withStorage();
    const put = (text: string, idempotencyKey?: string) => run(add, { title: 'Rule', text }, { idempotencyKey });
    const undo = (done: { data: unknown }) => run(add, {}, { op: 'undo', output: done.data });
    const found = async () => (await run(search, { query: 'limit' })).data.passages.map(({ text }) => text);
    const [first, second, third] = [await put('limit 1', 'key'), await put('limit 2'), await put('limit 3')];
    expect((await put('limit 1', 'key')).data).toEqual(first.data);
    expect((await undo(second)).message).toContain('later version stays');
    expect(await found()).toEqual(['limit 3']);
    await undo(third);
    await undo(third);
    expect(await found()).toEqual(['limit 1']);
    await undo(first);
    expect(await found()).toEqual([]);
  });

  it('searches what a stack of the changes that still stand would hold, whatever is added, removed and undone', async () => {
    const move = fc.oneof(fc.constantFrom('add', 'add', 'remove'), fc.nat());
    const property = fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 10 }), async (moves) => {
      const run = withStorage();
      const standing = [];
      const change = async (skill, text?: string) => {
        const { code, data: output } = await run(skill, { title: 'a', text });
        expect(code).toBe(text || standing.at(-1)?.text ? 200 : 404);
        if (code === 200) standing.push({ text, undo: () => run(skill, { title: 'a' }, { op: 'undo', output }) });
      };
      for (const [turn, made] of moves.entries()) {
        if (made === 'add') await change(add, `limit ${turn}`);
        else if (made === 'remove') await change(remove);
        else await standing.splice(made % standing.length, 1)[0]?.undo();
        const { passages } = (await run(search, { query: 'limit' })).data;
        expect(passages.map(({ text }) => text)).toEqual([standing.at(-1)?.text].filter(Boolean));
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  it('leaves a document that is added again unchanged, and removes it once however often that is tried', async () => {
    const run = withStorage();
    await run(add, { document: attach('guide.md', GUIDE) });
    const { data: output } = await run(add, { document: attach('guide.md', GUIDE) });
    expect(output).toMatchObject({ unchanged: true, replaced: false });
    await run(add, {}, { op: 'undo', output });
    expect((await run(list, { title: 'GUI' })).data.documents).toMatchObject([{ title: 'guide.md', passages: 3 }]);
    const removal = () => run(remove, { title: 'Guide' }, { idempotencyKey: 'key' });
    expect((await removal()).data.key).toBe((await removal()).data.key);
    expect((await run(list, {})).data.total).toBe(0);
  });

  it('removes a document by its name without its folder, unless two have that name', async () => {
    const run = withStorage();
    for (const title of ['kb/travel.md', 'kb/hr/leave.md', 'kb/it/leave.md']) await run(add, { title, text: title });
    expect((await run(remove, { title: 'Travel.md' })).data.title).toBe('kb/travel.md');
    expect((await run(remove, { title: 'leave' })).code).toBe(409);
    expect((await run(remove, { title: 'hr/leave.md' })).data.title).toBe('kb/hr/leave.md');
  });

  it('reads Word, PowerPoint and text in a named encoding', async () => {
    const run = withStorage();
    for (const name of ['travel.docx', 'roadmap.pptx']) {
      await run(add, { document: attachFile(`tests/skills/docs/fixtures/${name}`) });
    }
    await run(add, { document: attach('ru.txt', Buffer.from('eef2eff3f1ea', 'hex')), encoding: 'windows-1251' });
    const best = async (query: string) => (await run(search, { query })).data.passages[0];
    expect(await best('hotel')).toMatchObject({ source: 'travel.docx' });
    expect(await best('roadmap')).toMatchObject({ source: 'roadmap.pptx', location: expect.stringMatching(/^slide/) });
    expect(await best('отпуск')).toMatchObject({ text: 'отпуск' });
  });

  it('keeps untitled notes that open alike', async () => {
    const run = withStorage();
    for (const text of ['# Note\nkeys at reception', '# Note\nkeys cost ten']) await run(add, { text });
    expect((await run(search, { query: 'keys' })).data.passages).toHaveLength(2);
  });

  it.each([
    ['nothing', {}, 400],
    ['a blank file', { document: attach('a.md', ' \n') }, 422],
    ['a picture', { document: attachFile('samples/photo-hills.jpg') }, 415],
    ['too much', { document: { ...attach('a.md', ''), size: 2 ** 30 } }, 413],
  ])('refuses to add %s', async (_title, input, code) => {
    expect((await withStorage()(add, input)).code).toBe(code);
  });

  it('cuts any text into short passages without losing a character', () => {
    const unit = fc.constantFrom('word ', 'end. ', '句子。', '😀', '\n', '\n\n', 'x'.repeat(301));
    const property = fc.property(fc.string({ unit, maxLength: 300, size: 'max' }), (text) => {
      const parts = splitText(text, '').map((passage) => passage.text);
      expect(parts.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      expect(parts.every((part) => part.length <= MAX_PASSAGE_CHARACTERS && part.isWellFormed())).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });
});
