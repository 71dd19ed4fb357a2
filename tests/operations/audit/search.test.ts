import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { strFromU8, unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { steer } from '../../../bot/engine/steer/steer.ts';
import { concealer } from '../../../bot/operations/audit/conceal.ts';
import { parseSearch } from '../../../bot/operations/audit/search-filter.ts';
import { type Bookmark, exportPart } from '../../../bot/operations/audit/user-export.ts';
import { operatorOf } from '../../../bot/operations/operator.ts';
import { readCases } from '../../../bot/workbench/eval/cases.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../../support/bot.ts';
import { checkLines, exportAll } from './audit-tools.ts';

const bot = await sharedProbeBot({ config: { rules: [{ skills: ['probe.page'], approvers: ['@approvers'] }] } });
const { slack } = bot;
const { engine, driver } = bot.local;
const audit = operatorOf(engine);
const search = (typed, limit = 50) => audit.search(parseSearch(typed, Date.now()), limit);
const idsOf = async (typed) => (await search(typed)).items.map(({ id }) => id);

const read = (await bot.ask('read the gauge')).run;
await bot.finished(read);
const paged = await bot.command('/skill run probe.page team=billing', { channel: 'ops' });
await bot.press(paged, 'Approve');
await bot.press(paged, 'Approve', 'approver');
const hidden = (await bot.ask('ping merger.example', { user: 'approver', channel: 'leadership' })).run;
await bot.finished(hidden);
const refused = (await bot.ask('read the gauge', { user: 'guest' })).run;
await bot.finished(refused);
const waiting = await bot.command('/skill run probe.write');
await bot.message(waiting, 'prompt');
await driver.idle();

describe('a search', () => {
  test.each([
    [{}, [waiting, refused, hidden, paged, read]],
    [{ user: 'U0APPROVER' }, [hidden]],
    [{ involving: 'U0APPROVER' }, [paged]],
    [{ skill: 'probe.write' }, [waiting]],
    [{ channel: 'C0OPS' }, [paged]],
    [{ outcome: 'refused' }, [refused]],
    [{ outcome: 'waiting', since: '1h' }, [waiting]],
    [{ outcome: 'completed', user: 'U0MEMBER' }, [paged, read]],
    [{ until: '1h' }, []],
    [{ since: '2999-01-01' }, []],
  ])('by %j finds just its runs, newest first', async (typed, ids) => {
    expect(await idsOf(typed)).toEqual(ids);
  });

  test('pages without a gap or a repeat', async () => {
    const first = await search({}, 3);
    const second = await search({ after: first.next }, 3);
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(await idsOf({}));
    expect(second.next).toBeUndefined();
  });

  test('says who asked, what was chosen and why, who approved what, and what came of it', async () => {
    const [, , , approved, routed] = (await search({})).items;
    const call = { skill: 'probe.page@1.0.0', input: { team: 'billing' } };
    expect(approved).toMatchObject({ user: 'U0MEMBER', chosen_by: 'name', calls: [call], outcome: 'It worked.' });
    expect(approved.decisions).toMatchObject([{ by: 'U0MEMBER' }, { by: 'U0APPROVER', calls: [call] }]);
    expect(routed).toMatchObject({ asked: 'read the gauge', chosen_by: 'keywords' });
    expect(routed.candidates[0].id).toBe('probe.read');
  });

  test.each([
    [{ user: 'alice' }, 'Slack user id'],
    [{ since: '2026-02-30' }, 'give a day'],
    [{ person: 'U1' }, 'has no person'],
  ])('by %j is refused with the remedy', (typed, remedy) => {
    expect(() => parseSearch(typed, 0)).toThrow(remedy);
  });
});

describe('in Slack', () => {
  const slash = async (text: string, place = {}) =>
    JSON.stringify((await slack.command({ ...place, command: '/skill', text })).body);

  test('a member sees this channel, and their own runs elsewhere', async () => {
    const here = await slash('audit');
    expect([read, paged, hidden].map((id) => here.includes(id))).toEqual([true, false, false]);
    expect(await slash('audit user=U0MEMBER')).toContain(paged);
    for (const filter of ['user=U0APPROVER', 'channel=C0PRIVATE', 'skill=probe.ping']) {
      expect(await slash(`audit ${filter}`)).not.toContain(hidden);
    }
  });

  test('an admin sees every channel in private, and only this one in a mention', async () => {
    expect(await slash('audit', { user: 'admin' })).toContain('merger.example');
    const { ts } = await bot.ask('skill audit', { user: 'admin' });
    const reply = textOf(slack.thread('general', ts)[0]);
    expect(reply).toContain(read);
    expect(reply).not.toContain(hidden);
    expect(JSON.stringify(slack.thread('general', ts)[0].blocks)).not.toContain('<@');
  });

  test('an export goes to the asker’s direct messages', async () => {
    await slash('audit export outcome=completed');
    const [message] = slack.messages(slack.dm('member').id);
    expect(JSON.parse(slack.bytes(message.files?.[0] ?? '').toString()).id).toBe(read);
  });
});

test('a person’s export goes on from part to part, and has only their own events from the runs of others', async () => {
  let ticks = 0;
  const hurried = { ...engine, now: () => 60_000 * ticks++ };
  const first = await exportPart(hurried, hurried.files, 'U0APPROVER', { role: 'user' });
  const second = await exportPart(hurried, hurried.files, 'U0APPROVER', first.next as Bookmark);
  const eventsIn = async ({ zip }) => strFromU8(unzipSync(await buffer(zip))['events.jsonl']);
  expect(await eventsIn(first)).toContain('merger.example');
  expect(JSON.parse(await eventsIn(second))).toMatchObject({ run: paged, type: 'approved' });
  expect((await exportPart(hurried, hurried.files, 'U0APPROVER', second.next as Bookmark)).next).toBeUndefined();
});

test('a thumbs-down becomes a case that eval reads, until it is taken back', async () => {
  const rate = async (helpful: boolean) => {
    await steer(engine, read, 'U0MEMBER', { do: 'rate', helpful });
    await driver.idle();
    return (await audit.feedback({}, 10)).items;
  };
  const path = join(bot.folder.dir, 'cases.jsonl');
  writeFileSync(path, (await rate(false)).map((it) => JSON.stringify(it)).join('\n'));
  expect(await readCases(path, new Set(['probe.read']))).toEqual([{ text: 'read the gauge', skills: ['probe.read'] }]);
  expect(await rate(true)).toEqual([]);
});

test('an export has open runs, holds no sensitive value or signed URL, and verifies', async () => {
  const link = 'https://bucket.example/key?X-Amz-Expires=60&X-Amz-Signature=abc123';
  await bot.finished(await bot.command('/skill run probe.unlock password=hunter2'));
  await bot.finished(await bot.command(`/skill run probe.ping host=${link}`));
  await bot.message((await bot.ask('open the vault password=hunter3')).run, 'prompt');

  const { lines, breaks } = await exportAll(engine, concealer(engine.catalog()));
  const shown = [...lines, JSON.stringify(await search({}))].join('\n');
  expect(shown).not.toMatch(/hunter|\$sealed|abc123/);
  expect(lines.map((line) => JSON.parse(line).run)).toContain(waiting);
  expect([...breaks, ...checkLines(engine.key, lines)]).toEqual([]);
});

test('runs that are being written meanwhile raise no alarm', async () => {
  let isBusy = true;
  const asks = Array.from({ length: 3 }, async () => bot.finished((await bot.ask('read the gauge polls=3')).run));
  const done = Promise.all(asks).finally(() => {
    isBusy = false;
  });
  while (isBusy) {
    const { lines, breaks } = await exportAll(engine);
    expect([...breaks, ...checkLines(engine.key, lines)]).toEqual([]);
  }
  await done;
});
