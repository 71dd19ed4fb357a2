import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';

const AT_ONCE = 3;
/** About what the ledger grows by. */
const BYTES_PER_CALL = 700;

export function after(ms: number) {
  const until = Date.now() + ms;
  return () => Date.now() >= until;
}

/** A rollback's undo tells the skill the name of the step that it reverses. The run calls it `undo:STEP`. */
const nameOf = ({ op, context }) => (op === 'undo' ? `undo:${context.step}` : context.step);

/** An inner template that waits for a condition and for an answer that never comes, and has its own clean-up. */
const loan = `
steps:
  - { name: write, skill: probe.write, input: { ms: 20 } }
  - { name: ready, skill: probe.read, input: { fault: 503, times: 1, ok: true }, until: output.ok, every: 1s }
  - { name: ack, ask: { question: Anyone there?, to: U0APPROVER, timeout: 1s }, on_error: skip }
finally:
  - { name: tidy, skill: probe.write, input: { ms: 20 } }`;

const chain = `
parameters:
  - { name: fault, type: string, default: "" }
  - { name: bulk, type: integer, default: 0 }
  - { name: waits, type: boolean, default: false }
steps:
  - { name: read, skill: probe.read, input: { ms: 20, bulk: "{{ bulk }}" } }
  - { name: write, skill: probe.write, needs: [read], input: { ms: 40 } }
  - { name: set, skill: probe.set, needs: [write], input: { ms: 40 } }
  - { name: job, skill: probe.write, needs: [write], input: { polls: 2 } }
  - { name: page, skill: probe.page, needs: [set, job], input: { team: ops } }
  - { name: loan, template: loan, needs: [read], if: waits }
  - { name: check, skill: probe.read, needs: [page, loan], input: { fault: "{{ fault }}" }, on_error: rollback }
finally:
  - { name: tidy, skill: probe.write, input: { ms: 20 } }`;

export const templates = { chain, loan };

/** People who keep a few projects going. Some roll back, and some have a result so large that it goes to a file. */
export function workload(bot) {
  const { slack, folder } = bot;
  const accepted: string[] = [];
  let open: string[] = [];

  /** A careful person: approves, and looks at the ledger before deciding an unknown outcome. */
  async function attend(message) {
    if (textOf(message).includes('Anyone there?')) return;
    const step = /outcome of \*(.+?)\* is unknown/.exec(textOf(message))?.[1];
    const didHappen = step && folder.ledger(message.metadata.event_payload.run).some((event) => nameOf(event) === step);
    await slack.click({ message, label: step ? (didHappen ? 'It worked' : 'It did not: retry') : 'Approve' });
  }

  /** Returns the status of the acknowledgement. */
  async function request() {
    const words = [accepted.length % 3 === 0 && 'fault=500', accepted.length % 7 === 1 && 'bulk=70000'];
    if (accepted.length % 4 === 2) words.push('waits=true');
    const text = ['run chain', ...words.filter(Boolean)].join(' ');
    const { status, payload } = await slack.command({ command: '/project', text });
    if (status === 200) for (const runs of [accepted, open]) runs.push(runIdOf(payload.trigger_id));
    return status;
  }

  async function keepBusy(isOver: () => boolean, startsMore = true) {
    do {
      if (startsMore && open.length < AT_ONCE) await request();
      const prompts = open.flatMap((run) => bot.posts(run, 'prompt'));
      await Promise.all(prompts.filter(({ blocks }) => blocks.some(({ type }) => type === 'actions')).map(attend));
      await sleep(15);
      open = open.filter((run) => bot.posts(run, 'answer').length === 0);
    } while (!isOver());
  }

  /** Counts work and not time, so that a slow machine is stopped in the same places as a fast one. */
  function afterCalls(count: number) {
    const bytes = () => statSync(folder.env.LEDGER).size;
    const [target, isLate] = [bytes() + count * BYTES_PER_CALL, after(60_000)];
    return () => bytes() >= target || isLate();
  }

  async function finish() {
    const isLate = after(180_000);
    await keepBusy(() => open.length === 0 || isLate(), false);
    expect(open).toEqual([]);
  }

  /** Holds the journal against what was acknowledged and what reached the skills, and counts what happened. */
  function judge(events) {
    const tally = { runs: accepted.length, nested: 0, interruptedCalls: 0, unknown: 0, duplicatePosts: 0 };
    const ledger = folder.ledger();
    for (const run of accepted) {
      const own = events.filter((event) => event.run === run);
      const of = (type: string) => own.filter((event) => event.type === type);
      expect(['completed', 'partly_rolled_back'], JSON.stringify(of('step_closed'))).toContain(
        of('ended')[0]?.body.status,
      );

      for (const done of of('step_returned').filter(({ body }) => body.result.reply?.code === 200)) {
        expect(of('step_claimed').filter(({ seq, body }) => seq > done.seq && body.step === done.body.step)).toEqual(
          [],
        );
      }
      const effects = ledger.filter(
        ({ op, context }) => context.run_id === run && op !== 'poll' && /write|job|page|tidy/.test(context.step),
      );
      expect(effects.map(nameOf).sort(), run).toEqual([...new Set(effects.map(nameOf))].sort());
      expect(effects.map(nameOf), run).toEqual(expect.arrayContaining(['write', 'job', 'page', 'tidy']));
      if (of('requested')[0].body.ask.input.waits) {
        expect(effects.map(nameOf), run).toEqual(expect.arrayContaining(['loan.write', 'loan.tidy']));
        const closed = Object.fromEntries(of('step_closed').map(({ body }) => [body.step, body.status]));
        expect(closed, run).toMatchObject({ 'loan.ready': 'completed', 'loan.ack': 'skipped', loan: 'completed' });
        expect(of('prompted').filter(({ body }) => body.kind === 'question')).toHaveLength(1);
        tally.nested += 1;
      }

      const unknown = of('prompted').filter(({ body }) => body.unknown);
      for (const { seq } of unknown) expect(textOf(bot.posts(run, `prompt:${seq}`)[0])).toContain('is unknown');
      const keys = bot.posts(run).map(({ metadata }) => metadata.event_payload.key);
      tally.interruptedCalls += of('step_returned').filter(({ body }) => body.result.cause === 'worker').length;
      tally.unknown += unknown.length;
      tally.duplicatePosts += keys.length - new Set(keys).size;
    }
    return tally;
  }

  return { request, keepBusy, afterCalls, finish, judge };
}
