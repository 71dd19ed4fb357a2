import { setImmediate as tick } from 'node:timers/promises';
import { pino } from 'pino';
import { configSchema } from '../../bot/catalog/config/config.ts';
import { Registry } from '../../bot/catalog/registry/registry.ts';
import { toManifest } from '../../bot/catalog/registry/to-manifest.ts';
import { steerableSteps } from '../../bot/engine/decide/steerable.ts';
import { Gate } from '../../bot/engine/gate/gate.ts';
import { openRun } from '../../bot/engine/record/open-run.ts';
import { newRunId } from '../../bot/engine/record/request.ts';
import { openPrompts } from '../../bot/engine/record/run.ts';
import { loadRun } from '../../bot/engine/record/run-log.ts';
import { steer } from '../../bot/engine/steer/steer.ts';
import { advance } from '../../bot/engine/work/advance.ts';
import { assembleEngine } from '../../bot/homes/assemble-engine.ts';
import { Journal } from '../../bot/store/journal/journal.ts';

export const KINDS = {
  read: { effect: 'none' },
  set: { effect: 'reversible', idempotent: true },
  write: { effect: 'reversible' },
  send: { effect: 'irreversible' },
};

/** What a call comes to. `lost_after` did its work first; `lost_before` did not. */
export const FATES = ['ok', 'poll', 'rejected', 'broken', 'throttled', 'lost_before', 'lost_after'];

/** The template's reply. */
export const SUCCESS = 'All is well.';

export const registry = new Registry(
  Object.entries(KINDS).map(([name, fields]) => ({
    manifest: toManifest('sim', name, {
      version: '1.0.0',
      description: name,
      input: { type: 'object' },
      output: { type: 'object' },
      ...fields,
    }),
    source: { kind: 'process', runtime: 'program', folder: '', command: [], digest: '' },
    isDefault: true,
    lacks: [],
  })),
);
const config = configSchema.parse({});

/**
 * Drives one project through the real engine and a real store, on a clock of its own. Skills are simulated. Each round
 * starts one or two workers, of which one may freeze at a write, and thaw after its lease has gone, or never.
 * `choices` are what a person does, in turn, each time that the run has failed. `answers` say in turn whether they
 * answer an open question, and `readiness` what each read finds.
 */
export async function simulate({ store, files }, world) {
  const { steps, fates, rounds = [], cancelAt, choices = [], readiness = [], answers = [], confirmed } = world;
  const id = newRunId();
  const template = world.template ?? {
    name: 'sim',
    description: '',
    digest: '',
    parameters: { type: 'object' },
    variables: {},
    steps,
    reply: SUCCESS,
    lacks: [],
  };
  const catalog = { registry, templates: [template], problems: [] };
  /** Every Invoke in order, with the run as it was stored at that moment. */
  const calls = [];
  const fateOf = fates[Symbol.iterator]();
  const choiceOf = choices[Symbol.iterator]();
  const [isReadyNext, answersNext] = [readiness.values(), answers.values()];
  /** What the person chose, and had accepted. */
  const chosen = [];
  let now = Date.now();

  async function invoke(skill, { op, context }) {
    const fate = op === 'cancel' ? 'ok' : (fateOf.next().value ?? 'ok');
    const acted = (op === 'run' || op === 'undo') && ['ok', 'poll', 'lost_after'].includes(fate);
    if (fate === 'throttled') return { kind: 'not_started', message: 'Throttled.', retryAfterMs: 100 };
    const step = context.idempotency_key.includes(':undo:') ? `undo:${context.step}` : context.step;
    const call = { op, step, key: context.idempotency_key, acted };
    calls.push(call);
    call.run = await loadRun(engine.journal, id);
    if (fate.startsWith('lost')) return { kind: 'lost', cause: 'crash', message: 'Crashed.' };
    // Work that was accepted does not fail later here, so that "failed" always means "had no effect".
    const code = op === 'poll' ? 200 : ({ poll: 202, rejected: 400, broken: 500 }[fate] ?? 200);
    if (code === 200 && skill.manifest.name === 'read') call.isReady = isReadyNext.next().value ?? false;
    return {
      kind: 'replied',
      durationMs: 1,
      reply: { code, message: fate, data: { handle: 'h', isReady: call.isReady } },
    };
  }

  const engine = assembleEngine({
    dynamo: store.client,
    tables: store.tables,
    files,
    key: 'test',
    catalog: () => catalog,
    config: () => config,
    wake: async () => {},
    log: pino({ level: 'silent' }),
    now: () => now,
    secretsOf: () => [],
    invoke,
  });
  const unguarded = {
    registry: () => registry,
    channels: () => config.channels,
    rollouts: async () => ({}),
    guards: [],
  };
  engine.gate = new Gate({ ...engine, ...unguarded, secretsOf: () => [], invoke });

  const thaws = [];
  const stragglers = [];
  function startWorker({ freezeAt, freezesAfterWrite, thaws: willThaw, losesReplyAt } = {}) {
    let writes = 0;
    let onFrozen;
    const frozen = new Promise((resolve) => (onFrozen = resolve));
    const freeze = () => new Promise((thaw) => onFrozen(willThaw && thaws.push(thaw)));
    const send = async (command) => {
      const write = command.input.Item ? ++writes : -1;
      if (write === freezeAt && !freezesAfterWrite) await freeze();
      const reply = await store.client.send(command);
      if (write === freezeAt && freezesAfterWrite) await freeze();
      if (write === losesReplyAt) throw new Error('The reply was lost.');
      return reply;
    };
    const client = Object.assign(Object.create(store.client), { send });
    const journal = new Journal({ ...engine.journal.options, client });
    const working = advance({ ...engine, journal }, id, { lingerMs: 0 });
    if (willThaw) stragglers.push(working);
    return Promise.race([working, frozen]);
  }

  /** A careful person: approves, and looks at the world before deciding an unknown outcome. */
  async function actAsPerson(run) {
    for (const { id, prompt } of openPrompts(run)) await attend(id, prompt);
    const [step] = run.outcome ? steerableSteps(run) : [];
    const choice = step && choiceOf.next().value;
    if (choice) await choose({ do: choice, step });
  }

  async function attend(prompt, asked) {
    if (asked.kind === 'approval') return choose({ do: 'approve', prompt });
    if (asked.kind === 'question')
      return answersNext.next().value && choose({ do: 'reply', prompt, text: 'yes', attachments: [] });
    const own = calls.filter((call) => call.step === asked.step);
    const didAct = own.some((call) => call.acted && call.key === own.at(-1).key);
    return choose({ do: asked.unknown ? (didAct ? 'settle' : 'retry') : 'skip', step: asked.step, prompt });
  }

  async function choose(steering) {
    if ((await steer(engine, id, 'operator', steering)).ok) chosen.push(steering);
  }

  await openRun(engine, id, {
    via: 'cli',
    user: 'operator',
    channel: 'cli',
    ask: { kind: 'template', template: 'sim', input: {} },
    attachments: [],
    confirmed: confirmed ? {} : undefined,
  });
  for (let round = 0; round < 400; round++) {
    const late = thaws.splice(0);
    await Promise.all((rounds[round] ?? [{}]).map(startWorker));
    await actAsPerson(await loadRun(engine.journal, id));
    if (round === cancelAt) await steer(engine, id, 'operator', { do: 'cancel' });
    for (const thaw of late) thaw();
    await tick();
    if (late.length > 0 && thaws.length === 0) await Promise.all(stragglers.splice(0));
    if ((await loadRun(engine.journal, id)).outcome) break;
    now += 90_000;
  }
  for (const thaw of thaws) thaw();
  await Promise.all(stragglers);
  return { run: await loadRun(engine.journal, id), calls, chosen };
}

/** A step needs only earlier steps, so the graph has no cycle. The last step is `finally`, as `amend` changes it. */
export function graphOf(drawn, amend) {
  const steps = drawn.map(({ kind, needs, ...policy }, index) => ({
    kind: 'call',
    name: `s${index}`,
    skill: `sim.${kind}`,
    needs: index === 0 ? [] : [...new Set(needs.map((need) => `s${need % index}`))],
    input: {},
    author: 'template',
    ...policy,
  }));
  const last = steps.pop();
  return [...steps, { ...last, finally: true, ...amend(last) }];
}
