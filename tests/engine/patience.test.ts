import { expect, test } from 'vitest';
import { decide } from '../../bot/engine/decide/decide.ts';
import { afterFailedPost, afterOwnFault } from '../../bot/engine/decide/decide-failure.ts';
import { apply, fold } from '../../bot/engine/record/fold.ts';

const MINUTE_MS = 60_000;
const request = { via: 'command', user: 'U1', channel: 'C1', attachments: [], ask: { kind: 'text', text: 'read' } };
const newRun = () => fold('r1', [{ at: 0, event: { type: 'requested', ...request } }]);

/** When each try of a run's chore comes, while all of them fail. */
function choreTries(run, most = Infinity) {
  const times = [0];
  const nextAt = (now) => decide(run, { now, promptMs: 0, busy: new Set() })[0];
  while (times.length <= most && nextAt(times.at(-1)).do === 'chore') {
    const event = afterOwnFault(run, 'The store failed.', times.at(-1));
    apply(run, { event, at: times.at(-1) });
    times.push(event.until);
  }
  return times;
}

function postTries() {
  const times = [0];
  for (let at = afterFailedPost(1, 0); at !== undefined; at = afterFailedPost(times.length, at)) times.push(at);
  return times;
}

test.each([
  ['chore', choreTries(newRun()), 10 * MINUTE_MS],
  ['post', postTries(), 23 * 60 * MINUTE_MS],
])('ten failures of a %s in a row cost under a minute, and a long outage is still borne', (_, times, borneMs) => {
  expect(times[10]).toBeLessThan(MINUTE_MS);
  expect(times.at(-1)).toBeGreaterThan(borneMs);
});

test('the faults before a run was admitted do not lengthen its later waits', () => {
  const run = newRun();
  const [, firstMs] = choreTries(run, 8);
  apply(run, { at: 0, event: { type: 'admitted', person: {}, history: [] } });
  expect(afterOwnFault(run, 'The store failed.', 0).until).toBe(firstMs);
});
