import { describe, expect, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({
  templates: {
    mapping: `
parameters:
  - { name: limit, type: number, default: 2 }
variables: { label: "top {{ limit }}" }
reply: "{{ label }}: {{ steps.names.output.joined }}"
steps:
  - { name: rows, skill: probe.read, input: { data: { list: [{ n: a }, { n: b }], none: [] } } }
  - { name: names, skill: probe.read, input: { joined: "{{ steps.rows.output.list | map: 'n' | join: '+' }}", kept: "{{ limit }}" } }
  - { name: equal, skill: probe.read, if: "limit == 2 and label != 'x'" }
  - { name: greater, skill: probe.read, if: "limit > 2" }
  - { name: less, skill: probe.read, if: "limit < 3 and label contains 'top'" }
  - { name: some, skill: probe.read, if: "steps.rows.output.none != empty" }
  - { name: after, skill: probe.read, if: "steps.greater.output == empty", input: { value: "{{ steps.greater.output.x }}" } }`,
    fanout: `
parameters: [{ name: faults, type: list, required: true }]
steps:
  - { name: each, skill: probe.read, for_each: "{{ faults }}", concurrency: 2, on_error: skip, input: { ms: 30, fault: "{{ item | remove: 'ok' }}", at: "{{ index }}" } }
  - name: both
    results: partial
    parallel:
      - { name: left, skill: probe.read, input: { ms: 100 } }
      - { name: right, skill: probe.read, input: { fault: 500 } }`,
    flaky: `
parameters: [{ name: fault, type: string, required: true }, { name: which, type: string, default: read }]
steps:
  - { name: read, if: "which == 'read'", skill: probe.read, input: { fault: "{{ fault }}", times: 2 }, on_error: retry }
  - { name: write, if: "which == 'write'", skill: probe.write, input: { fault: "{{ fault }}", times: 1 }, on_error: retry }
  - { name: hasty, if: "which == 'hasty'", skill: probe.hasty, input: { fault: "{{ fault }}" }, on_error: retry }
  - { name: last, skill: probe.read, needs: [read, write, hasty] }`,
    fallbacks: `
steps:
  - { name: value, skill: probe.read, input: { fault: 500 }, fallback: { value: { n: 7 } } }
  - { name: other, skill: probe.read, input: { fault: 500 }, fallback: { skill: probe.hasty, input: { n: "{{ steps.value.output.n }}" } } }`,
    pausing: `
steps:
  - { name: shaky, skill: probe.read, input: { fault: 500, times: 1 }, on_error: pause }
  - { name: next, skill: probe.read, needs: [shaky] }`,
    saga: `
parameters: [{ name: fault, type: string, default: "" }, { name: undo_code, type: number, default: 0 }]
steps:
  - { name: first, skill: probe.write }
  - { name: notice, skill: probe.page, input: { team: ops }, needs: [first] }
  - { name: second, skill: probe.write, needs: [notice], input: { undo_code: "{{ undo_code }}" } }
  - { name: check, skill: probe.read, needs: [second], input: { fault: "{{ fault }}" }, on_error: rollback }
finally:
  - { name: tidy, skill: probe.set, input: { was: "{{ steps.check.status }}" } }`,
    long: `
parameters: [{ name: poll_ms, type: number, default: 10 }]
steps:
  - { name: job, skill: probe.read, input: { polls: 2, poll_ms: "{{ poll_ms }}" } }
  - { name: nap, sleep: 50ms, needs: [job] }
  - { name: choice, ask: { question: How many?, type: integer }, needs: [nap] }
  - { name: use, skill: probe.read, input: { count: "{{ steps.choice.output.value }}" } }
finally:
  - { name: tidy, skill: probe.read }`,
    tidying: `
steps: [{ name: shaky, skill: probe.read, input: { fault: 500, times: 1 } }]
finally: [{ name: tidy, skill: probe.set, for_each: [a], input: { at: "{{ 'now' | date: '%s.%L' }}" } }]`,
    stuck: `
lock: stuck
steps:
  - { name: first, skill: probe.write, input: { undo_code: 409 } }
  - { name: check, skill: probe.read, needs: [first], input: { fault: 500 }, on_error: rollback }`,
    deploy: `
parameters: [{ name: env, type: string, required: true }]
lock: "deploy-{{ env }}"
steps: [{ name: ship, skill: probe.write }]`,
  },
});
const { slack } = bot;
const start = (words: string) => bot.command(`/project run ${words}`);
const statuses = ({ steps }) => Object.fromEntries(Object.entries(steps).map(([name, { status }]) => [name, status]));

async function approved(words: string) {
  const run = await start(words);
  await bot.press(run, 'Approve');
  return run;
}

describe('a template', () => {
  test('maps values between steps, keeps their types, and skips steps whose condition does not hold', async () => {
    const view = await bot.finished(await start('mapping'));
    expect(statuses(view)).toMatchObject({
      equal: 'completed',
      greater: 'skipped',
      less: 'completed',
      some: 'skipped',
    });
    expect(view.steps.names?.input).toEqual({ joined: 'a+b', kept: 2 });
    expect(view.steps.after?.input).toEqual({ value: null });
    expect(view.reply).toBe('top 2: a+b');
  });

  test('runs a for_each within its concurrency, runs a group at once, and reports partial results', async () => {
    const run = await start('fanout faults=ok faults=400 faults=ok faults=ok faults=ok');
    const { status, steps, reply } = await bot.finished(run);
    const copies = Object.entries(steps).flatMap(([name, step]) => (name.startsWith('each[') ? [step] : []));
    const overlapping = copies.map(
      ({ started_at: at }) => copies.filter((it) => it.started_at <= at && at < it.ended_at).length,
    );

    expect(status).toBe('completed');
    expect(Math.max(...overlapping)).toBe(2);
    expect(steps.each.output.map((output) => output?.at ?? null)).toEqual([0, null, 2, 3, 4]);
    expect(steps.right.started_at < steps.left.ended_at).toBe(true);
    expect(steps.both.output).toEqual({ left: { ms: 100 }, right: null });
    expect(reply).toMatch(/each\[1] was skipped: It broke with 400/);
    expect(reply).toMatch(/right was skipped: It broke with 500/);
  });
});

describe('when a step fails', () => {
  test('a retry repeats what is safe, under one idempotency key', async () => {
    const run = await start('flaky fault=503');
    expect((await bot.finished(run)).status).toBe('completed');
    const attempts = bot.ledger(run).filter(({ context }) => context.step === 'read');
    expect(attempts.map(({ context }) => context.attempt)).toEqual([1, 2, 3]);
    expect(new Set(attempts.map(({ context }) => context.idempotency_key)).size).toBe(1);
  });

  test('bad input and a timeout are not retried', async () => {
    const runs = [await start('flaky fault=400'), await start('flaky fault=hang which=hasty')];
    const views = await Promise.all(runs.map(bot.finished));
    expect(views.map(({ status }) => status)).toEqual(['failed', 'failed']);
    expect([views[0].steps.read.attempts, views[1].steps.hasty.attempts]).toEqual([1, 1]);
  });

  test('an effect that failed is not retried by itself, but a person can reopen the run', async () => {
    const run = await approved('flaky fault=500 which=write');
    expect(statuses(await bot.finished(run))).toMatchObject({ write: 'failed', last: 'skipped' });
    await slack.click({ message: await bot.message(run, 'receipt'), label: 'Retry' });
    await bot.local.driver.idle();
    expect((await bot.view(run))?.status).toBe('completed');
    expect(bot.calls(run)).toEqual(['run write', 'run write', 'run last']);
  });

  test.each([
    ['It worked', 'completed', ['run write', 'run last']],
    ['Skip', 'skipped', ['run write', 'run last']],
    ['It did not: retry', 'completed', ['run write', 'run write', 'run last']],
  ])(
    'a crash in an effect is unknown, whatever on_error says, until a person says "%s"',
    async (label, status, calls) => {
      const run = await approved('flaky fault=crash which=write');
      expect(await bot.view(run)).toMatchObject({ status: 'waiting', steps: { write: { status: 'unknown' } } });
      await bot.press(run, label);
      expect((await bot.finished(run)).steps.write?.status).toBe(status);
      expect(bot.calls(run)).toEqual(calls);
    },
  );

  test('finally runs again when a failed run is reopened, as new work under a new approval', async () => {
    const run = await approved('tidying');
    await slack.command({ command: '/project', text: `retry ${run}` });
    await bot.press(run, 'Approve');
    const tidies = bot.ledger(run).filter(({ context }) => context.step === 'tidy[0]');
    expect(new Set(tidies.map(({ context }) => context.idempotency_key)).size).toBe(2);
    expect((await bot.view(run))?.status).toBe('completed');
  });

  test('a fallback value or skill stands in, and the answer says so', async () => {
    const { steps, reply } = await bot.finished(await start('fallbacks'));
    expect(steps.other).toMatchObject({ skill: 'probe.hasty@1.0.0', output: { n: 7 } });
    expect(reply).toMatch(/value: Used the fallback value/);
    expect(reply).toMatch(/other: .*fell back/);
  });

  test.each([
    ['a slash command', (run) => slack.command({ command: '/project', text: `retry ${run} shaky` }), 'completed'],
    ['resume', (run) => slack.command({ command: '/project', text: `resume ${run}` }), 'completed'],
    ['a mention', (run) => slack.say({ text: `@skillhand skip ${run} shaky` }), 'skipped'],
  ])('a pause waits for %s', async (_, act, status) => {
    const run = await start('pausing');
    expect(textOf(await bot.message(run, 'prompt'))).toMatch(/shaky.*failed.*paused/);
    await act(run);
    expect(statuses(await bot.finished(run))).toEqual({ shaky: status, next: 'completed' });
  });

  test('a rollback undoes in reverse, names what it cannot undo, and still runs finally, all on one approval', async () => {
    const run = await approved('saga fault=500');
    const view = await bot.finished(run);
    expect(bot.calls(run).slice(3)).toEqual(['run check', 'undo second', 'undo first', 'run tidy']);
    expect(view).toMatchObject({ status: 'partly_rolled_back', approvals: [{ by: 'U0MEMBER' }] });
    expect(statuses(view)).toEqual({
      first: 'undone',
      notice: 'completed',
      second: 'undone',
      check: 'failed',
      tidy: 'completed',
    });
    expect(view.steps.tidy?.input).toEqual({ was: 'failed' });
    expect(view.reply).toContain('Cannot be undone: notice');
  });

  test('an undo that fails holds back what it was built on, and says what is left to clean up', async () => {
    const { status, reply } = await bot.finished(await approved('saga fault=500 undo_code=409'));
    expect(status).toBe('failed');
    expect(reply).toMatch(/undo:second failed: It is stuck[\s\S]*Left to clean up: first, notice, second/);
  });
});

describe('undo', () => {
  test('that failed in a rollback can be tried again, under the template’s lock', async () => {
    const run = await approved('stuck');
    await bot.finished(run);
    await slack.command({ command: '/project', text: `resume ${run}` });
    await bot.local.driver.idle();
    expect(bot.calls(run).slice(2)).toEqual(['undo first', 'undo first']);
  });

  test('waits for the lock that its template holds', async () => {
    const done = await approved('deploy env=shared');
    const holder = await start('deploy env=shared');
    await bot.message(holder, 'prompt');
    const undo = await bot.command(`/project undo ${done}`);
    await bot.local.driver.idle();
    expect(textOf(await bot.message(undo, 'receipt'))).toContain('Waiting for the lock deploy-shared');
    await bot.press(holder, 'Decline');
    await bot.press(undo, 'Approve');
    expect(bot.calls(undo)).toEqual(['undo ship']);
  });

  test('reverses a finished project in a new run, with each step’s input and output, and only once', async () => {
    const run = await approved('saga');
    await bot.finished(run);
    const undos = [await bot.command(`/project undo ${run}`)];
    await bot.message(undos[0], 'prompt');
    const again = await slack.command({ command: '/project', text: `undo ${run}` });
    expect(again.body.text).toContain(`already open, as run ${undos[0]}`);
    await bot.press(undos[0], 'Approve');

    expect(await bot.finished(undos[0])).toMatchObject({
      status: 'partial',
      undoes: run,
      reply: expect.stringContaining('Cannot be undone: notice'),
    });
    expect(bot.calls(undos[0])).toEqual(['undo second', 'undo first']);
    expect(bot.ledger(undos[0])[0]).toMatchObject({ input: { undo_code: 0 }, output: { undo_code: 0 } });
    expect(await bot.view(run)).toMatchObject({ status: 'partly_rolled_back', steps: { first: { status: 'undone' } } });
    expect((await slack.command({ command: '/project', text: `undo ${run}` })).body.text).toContain(
      'nothing left to undo',
    );
  });

  test('is a button on the receipt, for the requester and not for others', async () => {
    const run = await approved('deploy env=undo');
    await bot.finished(run);
    const message = await bot.message(run, 'receipt');
    await slack.click({ message, label: 'Undo', user: 'approver' });
    expect(textOf(slack.ephemerals('approver').at(-1))).toContain('Only the person who asked');
    const undo = runIdOf((await slack.click({ message, label: 'Undo' })).payload.trigger_id);
    await bot.press(undo, 'Approve');
    expect(bot.calls(undo)).toEqual(['undo ship']);
  });
});

describe('long work', () => {
  test('is polled, sleeps, and asks a person for a value of the right type', async () => {
    const run = await start('long');
    const { thread_ts: threadTs } = await bot.message(run, 'prompt');
    const wrong = await slack.say({ text: 'plenty', threadTs });
    expect(textOf(slack.thread('general', threadTs).at(-1))).toMatch(/value.*(integer|whole number)/);
    await slack.deliver(wrong.payloads[0], { retryNum: 1 });
    await slack.say({ text: '3', threadTs });

    expect((await bot.finished(run)).steps.use?.input).toEqual({ count: 3 });
    expect(bot.calls(run)).toEqual(['run job', 'poll job', 'poll job', 'run use', 'run tidy']);
  });

  test('shows its progress with no worker waiting, survives a restart, and can be cancelled', async () => {
    const run = await start('long poll_ms=3600000');
    await slack.waitFor(async () => textOf(await bot.message(run, 'receipt')).includes('Part 1 of 2.'));
    await bot.local.driver.idle();
    await bot.restart();
    await slack.say({ text: '@skillhand cancel', threadTs: (await bot.message(run, 'receipt')).ts });

    expect((await bot.finished(run)).status).toBe('cancelled');
    expect(bot.calls(run)).toEqual(['run job', 'cancel job', 'run tidy']);
    expect(bot.ledger(run)[1].handle).toBe('1');
  });

  test('a lock lets one run at a time through, in turn, and a cancel frees it', async () => {
    const first = await start('deploy env=prod');
    await bot.message(first, 'prompt');
    const [second, elsewhere] = [await start('deploy env=prod'), await approved('deploy env=staging')];
    expect((await bot.finished(elsewhere)).status).toBe('completed');
    expect(textOf(await bot.message(second, 'receipt'))).toContain('Waiting for the lock deploy-prod');

    await slack.click({ message: await bot.message(first, 'receipt'), label: 'Cancel run' });
    await bot.press(second, 'Approve');
    expect([(await bot.finished(first)).status, (await bot.finished(second)).status]).toEqual([
      'cancelled',
      'completed',
    ]);
  });
});
