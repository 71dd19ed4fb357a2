import { describe, expect, test } from 'vitest';
import { decide, nextDueAt } from '../../bot/engine/decide/decide.ts';
import { afterObjection, claimOf, withoutApproval } from '../../bot/engine/decide/decide-call.ts';
import { afterFailedPost, afterLimitedPost, afterOwnFault } from '../../bot/engine/decide/decide-failure.ts';
import { fold } from '../../bot/engine/record/fold.ts';
import { isSettled } from '../../bot/engine/record/notices.ts';

const NOW = 1_000_000;
const person = { id: 'U1', kind: 'member', email: null, groups: [], timezone: 'UTC' };
const admitted = { type: 'admitted', person, history: [], threadText: '' };
const posted = (key) => ({ type: 'posted', key, channel: 'C1', ts: '1' });

function runOf(events, request = {}) {
  const ask = { kind: 'skill', skill: 'a.b', input: {} };
  const requested = { type: 'requested', via: 'cli', user: 'U1', channel: 'cli', ask, attachments: [], ...request };
  return fold(
    'r1',
    [requested, ...events].map((event) => ({ event, at: NOW })),
  );
}

const next = (run, busy = [], now = NOW) => decide(run, { now, promptMs: 1, busy: new Set(busy) });
const recorded = (run) => next(run).map(({ event }) => event);
const added = (spec = {}) => ({
  type: 'steps_added',
  steps: [{ kind: 'call', name: 's', needs: [], skill: 'a.b@1.0.0', input: {}, author: 'template', ...spec }],
});

/** A run whose one step has been called, and has come to `result`. */
const called = (spec, claim, result) => [
  admitted,
  added(spec),
  { type: 'step_claimed', step: 's', op: 'run', serial: 1, effect: 'reversible', repeatable: false, ...claim },
  { type: 'step_returned', step: 's', serial: 1, result },
];
const replied = (code, data?) => ({ kind: 'replied', durationMs: 1, reply: { code, message: 'm', data } });
const lost = (cause) => ({ kind: 'lost', cause, message: 'm' });

describe('a failed call', () => {
  test.each([
    [undefined, [{ status: 'failed' }, { type: 'halted', kind: 'failed' }]],
    ['fail', [{ status: 'failed' }, { type: 'halted', kind: 'failed' }]],
    ['rollback', [{ status: 'failed' }, { type: 'halted', kind: 'rollback' }]],
    ['report', [{ status: 'failed' }]],
    ['skip', [{ status: 'skipped' }]],
    ['pause', [{ type: 'prompted', kind: 'trouble', unknown: false }]],
  ])('follows on_error: %s', (onError, events) => {
    expect(recorded(runOf(called({ onError }, {}, replied(400))))).toMatchObject(events);
  });

  const again = (reason, waitMs) => ({ type: 'step_deferred', reason, until: NOW + waitMs });
  const unknown = { type: 'prompted', unknown: true };
  const failed = { type: 'step_closed', status: 'failed' };
  test.each([
    ['a 500', replied(500), again('retry', 250), failed],
    ['a 429', replied(429), again('retry', 250), again('retry', 250)],
    ['a 400', replied(400), failed, failed],
    ['a crash', lost('crash'), again('retry', 250), unknown],
    ['a timeout', lost('timeout'), failed, unknown],
    ['a dead worker', lost('worker'), again('recovery', 0), unknown],
    ['a throttle', { kind: 'not_started', retryAfterMs: 7 }, again('capacity', 7), again('capacity', 7)],
  ])('after %s is made again only where that cannot double an effect', (_, result, ifRepeatable, otherwise) => {
    const first = (repeatable) => recorded(runOf(called({ maxRetries: 1 }, { repeatable }, result)))[0];
    expect([first(true), first(false)]).toMatchObject([ifRepeatable, otherwise]);
  });
});

test("the bot's own faults hold a run for longer each time, and the 28th ends it", () => {
  const holds = [];
  while (holds.length < 28) holds.push(afterOwnFault(runOf(holds), 'Down.', NOW));
  expect([0, 1, 27].map((index) => holds[index].until - NOW)).toEqual([200, 280, 60_000]);
  expect(next(runOf(holds.slice(0, 27)))).toEqual([]);
  expect(recorded(runOf(holds))).toMatchObject([{ type: 'halted', kind: 'failed' }]);
});

test('a run does not end while a chore is under way', () => {
  const run = runOf(called({}, {}, replied(200)));
  expect(next(run, ['chore'])).toEqual([]);
  expect(recorded(run)).toEqual([{ type: 'ended', status: 'completed' }]);
});

describe('a message', () => {
  const inSlack = (events) => runOf(events, { channel: 'C1' });

  test('goes out beside the work, one at a time', () => {
    const run = inSlack([admitted, added()]);
    expect(next(run)).toMatchObject([{ do: 'call' }, { do: 'post', notice: { kind: 'receipt' } }]);
    expect(next(run, ['post'])).toMatchObject([{ do: 'call' }]);
  });

  test('that failed waits as long as Slack asks, and is given up in the end', () => {
    const retryAt = afterLimitedPost(inSlack([]), { key: 'receipt' }, NOW + 3_000, 0);
    const run = inSlack([admitted, added(), { type: 'post_failed', key: 'receipt', message: 'm', retryAt }]);
    expect(next(run, ['call:s'])).toEqual([]);
    expect(nextDueAt(run, NOW)).toBe(NOW + 3_000);
    expect(next(run, ['call:s'], NOW + 3_000)).toMatchObject([{ do: 'post' }]);
    expect(afterFailedPost(165, NOW)).toBeUndefined();
  });

  test('is owed for each file and the answer before a run has settled', () => {
    const file = { id: 'r1.f', name: 'f.txt', size: 1, sha256: 'x' };
    const ended = [...called({}, {}, replied(200, { file })), { type: 'ended', status: 'completed' }];
    const keys = ['receipt:1:completed', 'file:r1.f', 'answer:1'];
    const after = (sent) => inSlack([posted('receipt'), ...ended, ...sent.map(posted)]);
    for (const owed of keys) expect(isSettled(after(keys.filter((key) => key !== owed)))).toBe(false);
    expect(isSettled(after(keys))).toBe(true);
  });

  describe('that is the receipt of a request in words', () => {
    const inThread = (events) => runOf(events, { channel: 'C1', thread: '1', ask: { kind: 'text', text: 't' } });
    const kinds = (run, now = NOW) => next(run, [], now).flatMap(({ notice }) => notice?.kind ?? []);
    const ended = (effect, status = 'completed') => [
      ...called({}, { effect }, replied(200)),
      { type: 'ended', status },
    ];

    test('waits three seconds from the first step, unless a person is needed', () => {
      const run = inThread([admitted, added()]);
      expect([kinds(run), nextDueAt(run, NOW), kinds(run, NOW + 3_000)]).toEqual([[], NOW + 3_000, ['receipt']]);
      const asked = { type: 'prompted', kind: 'question', text: '?', expiresAt: NOW + 1 };
      expect(kinds(inThread([admitted, added(), asked]))).toEqual(['receipt']);
    });

    test('is left to the answer only by a run that completed and changed nothing', () => {
      expect(kinds(inThread(ended('none')))).toEqual(['answer']);
      expect(kinds(inThread(ended('reversible')))).toEqual(['receipt']);
      expect(kinds(inThread(ended('none', 'failed')))).toEqual(['receipt']);
    });

    test('is not edited if it was first tried after the end, until the run is undone', () => {
      const sent = [...ended('reversible'), { type: 'posting', key: 'receipt' }, posted('receipt')];
      expect(kinds(inThread(sent))).toEqual(['answer']);
      const undone = { type: 'undo_ended', steps: ['s'], complete: true };
      expect(kinds(inThread([...sent, posted('answer:1'), undone]))).toEqual(['final_receipt']);
    });
  });
});

describe('around the gate', () => {
  const manifest = { effect: 'irreversible', idempotent: true, timeout_ms: 1, input: {}, sensitive: ['pin'] };
  const run = runOf([admitted, added()]);

  test('an effect of a run from before a restore is put in doubt once, even if it is idempotent', () => {
    const { claim, lost } = claimOf(run.steps.get('s'), 'run', { manifest, input: {} }, NOW, 5);
    const doubted = runOf([admitted, added(), claim, lost]);
    expect(recorded(doubted)).toMatchObject([{ type: 'prompted', unknown: true }]);
    expect(claimOf(doubted.steps.get('s'), 'run', { manifest, input: {} }, NOW, 5).lost).toBeUndefined();
  });

  test('a refusal records what was tried, without its sensitive values', () => {
    const call = { step: 's', input: { pin: '1234', to: 'x' } };
    const event = afterObjection(run, call, manifest, { kind: 'refused', code: 403, message: 'No.' }, (it) => it);
    expect(event).toMatchObject({ effect: 'irreversible', result: { code: 403 } });
    expect(event.result.input).toEqual({ to: 'x' });
  });

  test('one approval is asked for at a time, and none after a cancel', () => {
    const after = (event) => withoutApproval(runOf([admitted, added(), event]), 's');
    expect(withoutApproval(run, 's')).toBe('ask');
    expect(after({ type: 'prompted', kind: 'approval', party: 'requester', calls: [] })).toBe('wait');
    expect(after({ type: 'halted', kind: 'cancelled', message: '' })).toMatchObject({ cause: 'unapproved' });
  });
});

test('a follow-up is nudged once the run before it has a result, and only then has that run settled', () => {
  const followed = [...called({}, {}, replied(200)), { type: 'followed', run: 'r2' }];
  expect(recorded(runOf(followed))).toMatchObject([{ type: 'ended' }]);
  const ended = [...followed, { type: 'ended', status: 'completed' }];
  expect(next(runOf(ended))).toEqual([{ do: 'chore', chore: 'nudge_followers' }]);
  expect(isSettled(runOf(ended))).toBe(false);
  expect(isSettled(runOf([...ended, { type: 'followers_nudged', runs: ['r2'] }]))).toBe(true);
});
