import { describe, expect, test } from 'vitest';
import { listRuns } from '../../bot/engine/record/list-runs.ts';
import { mentionsIn, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({
  templates: {
    ship: `
parameters: [{ name: fault, default: "424" }]
reply: "Shipped {{ steps.deploy.output.sha }}."
steps:
  - { name: deploy, skill: probe.write, input: { fault: "{{ fault }}" } }
  - { name: check, skill: probe.read, needs: [deploy] }`,
    lenient: `
parameters: [{ name: a, default: "" }, { name: b, default: "" }, { name: c, default: "" }]
reply: All is well.
steps:
  - { name: look, skill: probe.read, input: { fault: "{{ a }}" }, on_error: skip }
  - { name: peek, skill: probe.read, input: { fault: "{{ b }}" }, on_error: skip }
  - { name: change, if: c, skill: probe.write, input: { fault: "{{ c }}" }, on_error: skip }`,
    pair: `
steps:
  - { name: a, skill: probe.read, input: { fault: 400, ms: 100 } }
  - { name: b, skill: probe.read, input: { fault: 400, ms: 100 } }
  - { name: after_a, skill: probe.write, needs: [a] }
  - { name: after_b, skill: probe.page, needs: [b], input: { team: never } }
finally: [{ name: tell, skill: probe.read, input: { ok: "{{ run.ok }}" } }]`,
    copy: `
steps:
  - { name: first, skill: probe.set }
  - { name: source, skill: probe.read, needs: [first], input: { fault: 404 }, on_error: skip }
  - { name: relay, skill: probe.read, input: { text: "{{ steps.source.output.text }}" } }
  - { name: careful, skill: probe.set, preapproved: true, input: { text: "{{ steps.source.output.text | default: 'none' }}" } }
  - { name: direct, skill: probe.set, preapproved: true, needs: [careful, relay], input: { text: "{{ steps.source.output.text }}" } }
  - { name: relayed, skill: probe.set, preapproved: true, needs: [careful], input: { text: "{{ steps.relay.output.text }}" } }`,
    guarded: `
steps:
  - { name: first, skill: probe.set }
  - { name: check, skill: probe.read, needs: [first], input: { fault: 409 }, on_error: skip }
  - { name: pay, skill: probe.write, if: not steps.check.output.frozen }`,
    payroll: `
reply: Everyone was paid.
steps:
  - { name: look, skill: probe.read }
  - { name: staff, skill: probe.read, input: { fault: 409 }, on_error: skip }
  - { name: pay, skill: probe.write, for_each: "{{ steps.staff.output.list }}" }`,
    batch: `
steps:
  - { name: pay, skill: probe.write, for_each: [409], input: { fault: "{{ item }}" }, on_error: skip }
  - { name: tell, skill: probe.page, if: steps.pay.status == 'completed', input: { team: all } }`,
    double: `
parameters: [{ name: amount }]
steps: [{ name: pay, skill: probe.write, input: { amount: "{{ amount | times: 2 }}" } }]`,
    mixed: `
steps:
  - { name: entry, skill: probe.write, input: { who: U0APPROVER, where: [C0GENERAL, C0PRIVATE] } }
  - { name: alarm, skill: probe.page, input: { team: ops } }`,
    pausing: 'steps: [{ name: shaky, skill: probe.read, input: { fault: 400 }, on_error: pause }]',
  },
});
const { slack } = bot;
const start = (words: string) => bot.command(`/project run ${words}`);
const receipt = async (run: string) => textOf(await bot.message(run, 'receipt'));

async function approved(words: string) {
  const run = await start(words);
  await bot.press(run, 'Approve');
  return run;
}

async function click(run: string, label: string) {
  await slack.click({ message: await bot.message(run, 'receipt'), label });
  await bot.local.driver.idle();
}

describe('a skip', () => {
  test('by a person leads the reply in place of the template’s, and shows in the status and the audit', async () => {
    const run = await approved('ship');
    await click(run, 'Skip');
    const answer = textOf(await bot.message(run, 'answer'));
    expect(answer).toMatch(/^deploy was skipped by a person, after: It broke with 424/);
    expect(answer).not.toContain('Shipped');
    expect(await receipt(run)).toMatch(/Partly done[\s\S]*skipped by .*MEMBER/i);
    expect((await listRuns(bot.local.engine, { status: 'partial' }, 10)).map(({ id }) => id)).toContain(run);
  });

  test('that the template allows of a read completes the run, and still comes first', async () => {
    const { id, status, reply } = await bot.outcome(await start('lenient a=404'));
    expect([status, reply]).toEqual(['completed', 'look was skipped: It broke with 404.\nAll is well.']);
    expect(await receipt(id)).toContain('Completed without 1 of its steps');
  });

  test.each([
    ['of a change', { c: '409' }],
    ['of every call', { a: '404', b: '404' }],
  ])('%s leaves the run partial, whatever the template allows', async (_, faults) => {
    const { status, reply } = await bot.run('lenient', faults);
    expect(status).toBe('partial');
    expect(reply).toMatch(/^\w+ was skipped/);
    expect(reply).not.toContain('All is well');
  });

  test('of one of two failures leaves run.ok false, and nobody is asked about what can never run', async () => {
    const run = await start('pair');
    await bot.finished(run);
    await click(run, 'Skip a');
    expect(textOf(await bot.message(run, 'prompt'))).toContain('after_a');
    expect(textOf(await bot.message(run, 'prompt'))).not.toContain('after_b');
    await bot.press(run, 'Approve');
    const tellings = bot.ledger(run).filter(({ context }) => context.step === 'tell');
    expect(tellings.map(({ input }) => input.ok)).toEqual([false, false]);
    expect((await bot.view(run)).status).toBe('failed');
  });

  test('puts a preapproved write that reads its result to the requester again, unless it gives a default', async () => {
    const run = await approved('copy');
    const prompt = textOf(await bot.message(run, 'prompt'));
    expect(prompt).toMatch(/direct.*lacks the result of source[\s\S]*relayed.*lacks the result of source/);
    await bot.press(run, 'Decline');
    expect(bot.calls(run).sort()).toEqual(['run careful', 'run first', 'run relay', 'run source']);
  });

  test('does so even in a run that was confirmed in advance', async () => {
    const { id, status } = await bot.run('copy');
    expect(status).toBe('waiting');
    expect(bot.calls(id)).not.toContain('run direct');
  });

  test('of a check puts the approved effect that it guards to the requester again', async () => {
    const run = await approved('guarded');
    expect(textOf(await bot.message(run, 'prompt'))).toMatch(/pay.*lacks the result of check/);
    expect(bot.calls(run)).not.toContain('run pay');
    await bot.press(run, 'Approve');
    expect(bot.calls(run)).toContain('run pay');
  });

  test('of the list that an effect was to go through leaves the run partial', async () => {
    const { status, reply } = await bot.run('payroll');
    expect(status).toBe('partial');
    expect(reply).toContain('pay was skipped: It lacks the result of staff.');
    expect(reply).not.toContain('Everyone was paid');
  });

  test('of every call of a for_each is a skip of the whole step', async () => {
    const { id, steps } = await bot.run('batch');
    expect(steps.pay.status).toBe('skipped');
    expect(bot.calls(id)).not.toContain('run tell');
  });
});

test('arithmetic on text that is not plainly a number fails its step', async () => {
  expect((await bot.run('double', { amount: '12.5' })).steps.pay.input).toEqual({ amount: 25 });
  for (const amount of ['1,200', '$50']) {
    const { id, status, reply } = await bot.run('double', { amount });
    expect([status, bot.calls(id)]).toEqual(['failed', []]);
    expect(reply).toContain(`times needs a number, but got "${amount}"`);
  }
});

describe('undo', () => {
  test('says that it will ask, opens once for a double click, and says what still stands', async () => {
    const run = await approved('mixed');
    const message = await bot.message(run, 'receipt');
    await Promise.all([slack.click({ message, label: 'Undo' }), slack.click({ message, label: 'Undo' })]);
    const [open, asks] = slack.ephemerals('member').slice(-2).map(textOf).sort();
    const undo = /^Run (\w+) will ask before it undoes/.exec(asks)[1];
    expect(open).toContain(`already open, as run ${undo}`);

    await bot.press(undo, 'Approve');
    expect(await bot.finished(undo)).toMatchObject({
      status: 'partial',
      reply: expect.stringMatching(/^Cannot be undone: alarm\. It still stands\.\nUndone: entry\./),
    });
    expect(await receipt(run)).toContain('Partly undone');
    const undos = (await listRuns(bot.local.engine, {}, 100)).filter(({ title }) => title === `Undo ${run}`);
    expect(undos).toHaveLength(1);
  });

  test('is not offered for a step that was settled without its result, and the reply says why', async () => {
    const run = await approved('ship fault=crash');
    await bot.press(run, 'It worked');
    const { status, reply } = await bot.finished(run);
    expect(status).toBe('completed');
    expect(reply).toMatch(/^deploy was settled as done by a person\. Its result is not known, so it has no undo/);
    expect(reply).not.toContain('Shipped');
    expect(JSON.stringify((await bot.message(run, 'receipt')).blocks)).not.toContain('Undo');
    const { body } = await slack.command({ command: '/project', text: `undo ${run}` });
    expect(body.text).toContain('settled without the result that its undo needs');
  });
});

describe('a prompt', () => {
  test('about a failed step shows it as failed, and says who cancelled the run', async () => {
    const { id: run, steps } = await bot.outcome(await start('pausing'));
    expect(steps.shaky.status).toBe('failed');
    const prompt = await bot.message(run, 'prompt');
    await bot.press(run, 'Cancel run');
    expect(textOf(slack.workspace.find(prompt))).toContain('Run cancelled by');
  });

  test('for approval names people and public channels without pinging them, and says who declined', async () => {
    const run = await start('mixed');
    const prompt = await bot.message(run, 'prompt');
    expect(textOf(prompt)).toMatch(/who: "@Approver[^"]*"\nwhere: \["#general","C0PRIVATE"]/);
    expect(mentionsIn(prompt)).toEqual(['U0MEMBER']);
    await bot.press(run, 'Decline');
    expect(textOf(slack.workspace.find(prompt))).toContain('Declined by');
  });
});
