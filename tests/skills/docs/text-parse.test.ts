import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { DateTime } from 'luxon';
import { attach, runSkill } from 'skillhand/testing';
import { describe, expect, it } from 'vitest';
import { parseNotes } from '../../../skills/docs/text_parse/parse-notes.ts';
import skill from '../../../skills/docs/text_parse/skill.ts';

const notes = readFileSync('samples/notes.md', 'utf8');
const wednesday = { today: '2026-03-04', timezone: 'Asia/Shanghai' };
const itemsOf = (text: string) => parseNotes(text, wednesday).items;

describe('text_parse', () => {
  it.each([
    ['## Done\n- Audit\n## Not done\n- Migrate', ['done', 'todo']],
    ['本周完成：\n1. 完成盘点\n2. 未完成供应商对账\n3. 修复了订单未完成的问题', ['done', 'todo', 'done']],
    ['Done:\n- Reconciliation not finished\n- Fixed jobs that are not started', ['todo', 'done']],
  ])('counts nothing as done that says it is not: %j', (text, statuses) => {
    expect(itemsOf(text).map(({ status }) => status)).toEqual(statuses);
  });

  it('reads several files, each under its own headings', async () => {
    const files = { notes: attach('a.md', '# Risks\n- Snow'), more_notes: [attach('b.txt', 'Lunch moved')] };
    expect((await runSkill(skill, files)).data.by_status).toMatchObject({ blocked: ['Snow'], note: ['Lunch moved'] });
  });

  it('dates and sorts a page of notes', async () => {
    const { data } = await runSkill(skill, { notes: attach('notes.md', notes) });
    expect(data).toMatchObject({ first_date: '2026-03-02', last_date: '2026-03-16', unclear_dates: [] });
    expect(Object.values(data.by_status).map((texts) => texts.length)).toEqual([5, 4, 2, 3]);
    expect(data.items[4]).toMatchObject({ date: '2026-03-06', status: 'todo' });
    expect(data.items[6].text).toMatch(/310 ms after the price cache went in$/);
  });

  it.each(['utf-8', 'utf-16le', 'utf-16be'])('reads the same notes saved on Windows as %s', async (name) => {
    const bytes = iconv.encode(notes.replaceAll('\n', '\r\n'), name, { addBOM: true });
    const { data } = await runSkill(skill, { notes: attach('notes.txt', bytes) });
    expect(data).toEqual((await runSkill(skill, { text: notes })).data);
  });

  it.each([
    ['gbk', '完成了 login 页面，明天更新文档'],
    ['windows-1252', 'The café’s first orders averaged €18.50'],
  ])('reads notes in the %s code page', async (name, text) => {
    const { data } = await runSkill(skill, { notes: attach('notes.txt', iconv.encode(`- ${text}`, name)) });
    expect(data.items).toMatchObject([{ text }]);
  });

  it.each([
    ['shipped search yesterday', '2026-03-03', null],
    ['Fixed it on Friday', '2026-02-27', null],
    ['send the quote by Monday', '2026-03-09', null],
    ['Shipped on 20 August', '2025-08-20', null],
    ['call at 8pm UTC tomorrow', '2026-03-06', '04:00'],
    ['tomorrow at 10am eat out', '2026-03-05', '10:00'],
    ['2026-03-02T23:30:00Z deploy', '2026-03-03', '07:30'],
    ['下周三下午3点评审', '2026-03-11', '15:00'],
    ['昨天完成了登录页', '2026-03-03', null],
    ['we sat in the sun for 2 hours', null, null],
    ['3/4 of users may march on, 24/7', null, null],
    ['see https://example.com/2026/01/05 and v1.2.2026', null, null],
  ])('reads the date of "%s"', (text, date, time) => {
    expect(itemsOf(text)).toMatchObject([{ date, time }]);
  });

  it.each(['Pacific/Kiritimati', 'Pacific/Pago_Pago'])('counts from today in %s', async (timezone) => {
    const today = () => DateTime.now().setZone(timezone).toISODate();
    const before = today();
    const { data } = await runSkill(skill, { text: 'demo today' }, { timezone });
    expect([before, today()]).toContain(data.first_date);
  });

  it('ignores the colour codes of text copied from a terminal', () => {
    expect(itemsOf('\x1b[1m# 2026-01-05\x1b[0m\n- a\0')).toMatchObject([{ date: '2026-01-05', text: 'a' }]);
  });

  it('follows unmarked headings, and carries the year from one to the next', () => {
    expect(itemsOf('2 June 2021\nDone:\n- a\nTODO:\n- b\n3 June\nc')).toMatchObject([
      { date: '2021-06-02', status: 'done', text: 'a' },
      { date: '2021-06-02', status: 'todo', text: 'b' },
      { date: '2021-06-03', status: 'note', text: 'c' },
    ]);
  });

  it('names an ambiguous or impossible date, and settles one only on evidence', async () => {
    const { message, data } = await runSkill(skill, { text: '# 03/04/2026\n- pay tomorrow\n- 2026-02-30 audit' });
    expect(message).toContain('Line 1: 03/04/2026 could be day or month first');
    expect(data.items.map(({ date }) => date)).toEqual([null, null]);
    expect(data.unclear_dates[1]).toContain('Line 3: 2026-02-30 is not a date');
    expect(itemsOf('03/04/2026: a\n25/04/2026: b')[0].date).toBe('2026-04-03');
    const told = await runSkill(skill, { text: '03/04/2026: a', date_order: 'month_first' });
    expect(told.data.first_date).toBe('2026-03-04');
  });

  it('reads any day in each common spelling', () => {
    const formats = ['yyyy-MM-dd', 'yyyy/M/d', 'd MMMM yyyy', 'MMM d, yyyy', 'cccc, d MMM yyyy', "yyyy'年'M'月'd'日'"];
    const property = fc.property(fc.nat(4000), fc.constantFrom(...formats), (days, format) => {
      const day = DateTime.utc(2020, 1, 1, { locale: 'en-US' }).plus({ days });
      expect(itemsOf(`- ${day.toFormat(format)}: work`)).toMatchObject([{ date: day.toISODate(), text: 'work' }]);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it.each([
    ['联调卡住了', 'blocked'],
    ['接口未就绪，测试被阻塞', 'blocked'],
    ['合同没签，暂时没法推进', 'blocked'],
    ['还在等法务审批', 'blocked'],
    ['修复了登录，但发布卡在审核', 'blocked'],
    ['The migration is stuck', 'blocked'],
    ['修复了页面卡住的问题', 'done'],
    ['联调卡住了，周三已解决', 'done'],
    ['Fixed the stuck queue', 'done'],
    ['退款功能已上线', 'done'],
    ['压测还没完成', 'todo'],
    ['列表不再卡住', 'note'],
  ])('takes "%s" as %s', (text, status) => {
    expect(itemsOf(`- ${text}`)).toMatchObject([{ status }]);
  });

  it.each([
    '# 周报 12月28日–1月1日',
    '周报（12月28日-1月1日）',
    '12月28日—1月1日',
    '12月28日至1月1日',
    '# Dec 28 – Jan 1',
  ])('reads "%s" on 1 January as the week that has just been', (heading) => {
    const text = `${heading}\n- 例会\n一、本周完成\n1.周三：支付\n2. 1月1日 对账\n二、下周工作计划\n- 8月1日前迁移`;
    expect(parseNotes(text, { today: '2027-01-01', timezone: 'Asia/Shanghai' }).items).toMatchObject([
      { date: '2026-12-28', status: 'note' },
      { date: '2026-12-30', status: 'done', text: '支付' },
      { date: '2027-01-01', status: 'done' },
      { date: '2027-08-01', status: 'todo' },
    ]);
  });

  it('keeps every bullet, whatever it holds', () => {
    const property = fc.property(fc.array(fc.string(), { maxLength: 8 }), (texts) => {
      expect(itemsOf(texts.map((text) => `- q${text}`).join('\n'))).toHaveLength(texts.length);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it.each([
    ['no notes', {}, 400],
    ['blank notes', { notes: attach('a.md', '') }, 400],
    ['a picture', { notes: attach('a.md', readFileSync('samples/photo-hills.jpg')) }, 415],
    ['too many lines', { text: '- a\n'.repeat(5001) }, 413],
    ['too much text', { text: 'a'.repeat(600_000) }, 413],
  ])('refuses %s', async (_title, input, code) => {
    expect((await runSkill(skill, input)).code).toBe(code);
  });
});
