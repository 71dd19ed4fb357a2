import { digestOf } from '../rights/consent.ts';
import { actOf } from './acts.ts';
import type { EventOf, Halt, RunEvent } from './events.ts';
import { applyToStep, newStep } from './fold-step.ts';
import { reopen } from './reopen.ts';
import { type AskedPrompt, type Delivery, endingKey, openPrompts, type Run, stepNamed } from './run.ts';

export interface Timed {
  event: RunEvent;
  at: number;
}

/** Folds a run's events, of which the first is always `requested`. */
export function fold(id: string, [first, ...rest]: Timed[]): Run {
  if (first?.event.type !== 'requested') throw new Error(`The journal of ${id} does not start with its request.`);
  const { type: _, ...request } = first.event;
  const run: Run = {
    id,
    length: 1,
    request,
    requestedAt: first.at,
    language: request.language ?? 'en',
    confirmed: request.confirmed !== undefined,
    wanted: request.ask.kind === 'template' ? request.ask : undefined,
    approvedBy: [],
    cancelled: false,
    remarks: [],
    missedFiles: {},
    fetched: {},
    rounds: [],
    resumedAfter: 0,
    notes: request.note ? [request.note] : [],
    steps: new Map(),
    prompts: [],
    isParked: false,
    followers: [],
    faults: 0,
    endings: 0,
    steeredBy: [],
    acts: [],
    ratings: {},
    deliveries: new Map(),
  };
  for (const timed of rest) apply(run, timed);
  return run;
}

/** Folds one more event in place, so that a long run costs no more per event than a short one. */
export function apply(run: Run, { event, at }: Timed): void {
  if ('step' in event && event.type !== 'prompted') applyToStep(run, event, at);
  const change = CHANGES[event.type] as Change<typeof event.type> | undefined;
  change?.(run, event, at);
  const act = actOf(event, at);
  if (act) run.acts.push(act);
  run.isParked = event.type === 'parked';
  run.length += 1;
}

type Change<Type extends RunEvent['type']> = (run: Run, event: EventOf<Type>, at: number) => void;

const CHANGES: { [Type in RunEvent['type']]?: Change<Type> } = {
  admitted(run, { type: _, ...admission }) {
    run.admission = admission;
    run.faults = 0;
  },
  language_chosen(run, { language }) {
    run.language = language;
  },
  gathered(run, { context, remarks, attached = [] }) {
    Object.assign(run, { context, remarks });
    run.request = { ...run.request, attachments: [...attached.map((file) => ({ file })), ...run.request.attachments] };
  },
  looked_around(run, { remarks, names }) {
    const context = run.context && { ...run.context, names: { ...names, ...run.context.names } };
    Object.assign(run, { context, remarks, hasLookedAround: true });
  },
  files_fetched(run, { files, missed }) {
    Object.assign(run.missedFiles, missed);
    Object.assign(run.fetched, files);
  },
  routed(run, { type: _, ...shortlist }) {
    run.shortlist = shortlist;
  },
  planned(run, { round }) {
    run.rounds.push(round);
    if (round.note) run.notes.push(round.note);
    run.faults = 0;
  },
  planning_resumed(run, { source }) {
    if (source) run.steeredBy.push(source);
    reopen(run);
  },
  noted(run, { note }) {
    run.notes.push(note);
  },
  template_chosen(run, { template, input }) {
    run.wanted = { template, input };
  },
  project_started(run, { type: _, ...project }) {
    run.project = project;
    const confirmedDigest = run.request.confirmed?.templateDigest;
    if (confirmedDigest && confirmedDigest !== project.digest) run.confirmed = false;
  },
  steps_added(run, { steps }, at) {
    run.firstStepAt ??= at;
    for (const spec of steps) {
      const parent = spec.kind === 'call' && spec.each ? stepNamed(run, spec.each.parent) : undefined;
      run.steps.set(spec.name, newStep(run, spec, parent?.generation));
    }
  },

  leased(run, { worker, until, sole }, at) {
    run.lease = { worker, until };
    if (!sole) return;
    for (const { phase, claim } of run.steps.values()) {
      if (phase === 'calling' && claim && claim.worker !== worker) claim.deadline = at;
    }
  },
  parked(run) {
    run.lease = undefined;
  },
  held(run, { reason, until, fault, lookedAtLength = Infinity, behind }) {
    // A nudge that came after the worker looked has already ended this hold.
    if ((run.nudgedAt ?? -1) < lookedAtLength) run.hold = { reason, until };
    if (fault) run.faults += 1;
    run.behind ??= behind;
  },
  nudged(run) {
    run.nudgedAt = run.length;
    run.hold = undefined;
  },
  followed(run, { run: follower }) {
    run.followers.push(follower);
  },
  followers_nudged(run, { runs }) {
    run.followers = run.followers.filter((id) => !runs.includes(id));
  },
  locked(run) {
    run.lock = 'held';
    run.hold = undefined;
  },
  unlocked(run) {
    run.lock = 'released';
  },

  step_claimed(run) {
    run.faults = 0;
  },
  step_returned(run, { step, result }, at) {
    if (result.kind === 'unmet') {
      for (const asked of openPrompts(run)) {
        if (asked.prompt.kind === 'question' && asked.prompt.step === step) asked.closed = { how: 'dropped', at };
      }
    }
    // A slow worker's result can still arrive after the step was declared unknown.
    if (stepNamed(run, step).phase !== 'unknown') closeTrouble(run, step, { how: 'dropped', at });
  },
  step_steered(run, { step, by, choice, source }, at) {
    if (source) run.steeredBy.push(source);
    closeTrouble(run, step, { how: choice, by, at });
    if (run.outcome) reopen(run);
  },

  prompted(run, { type: _, ...prompt }, at) {
    run.prompts.push({ id: run.length, prompt, at, rounds: run.rounds.length });
    if (prompt.kind !== 'trouble') return;
    Object.assign(stepNamed(run, prompt.step), {
      phase: prompt.unknown ? 'unknown' : 'paused',
      message: prompt.message,
    });
  },
  approved(run, { prompt: id, by }, at) {
    const { prompt } = close(run, id, { how: 'approved', by, at });
    if (prompt.kind !== 'approval') return;
    run.approvedBy.push(prompt.party);
    for (const {
      step,
      skill,
      input,
      undoCall,
      unknown,
      references,
      made,
      asPerson,
      effect,
      missingResults,
    } of prompt.calls.filter((call) => call.covered)) {
      // The copies that a `for_each` makes may have no step yet, and then their parent keeps their consents.
      const holder = run.steps.get(step) ?? stepNamed(run, step.replace(/\[\d+]$/, ''));
      holder.consents.push({
        party: prompt.party,
        skill,
        effect,
        connection: asPerson?.connection,
        sawBlank: missingResults !== undefined,
        digest: unknown.length > 0 ? undefined : digestOf({ input, undoCall }),
        seen: references && Object.keys({ ...input, ...made }),
      });
    }
  },
  answered(run, { type: _, prompt, by, ...answer }, at) {
    close(run, prompt, { how: 'answered', by, at }).answer = answer;
  },
  signed_in(run, { prompt: id, by, mayBeOther }, at) {
    const { prompt } = close(run, id, { how: 'connected', by, at });
    if (!mayBeOther || prompt.kind !== 'question') return;
    for (const { consents, isCleanup } of run.steps.values())
      for (const it of consents) if (!isCleanup && it.connection === prompt.connection) it.isForOtherAccount = true;
  },
  confirmed(run) {
    run.confirmed = true;
    run.isConfirmationSpent = false;
    for (const { repeat } of run.steps.values()) if (repeat) repeat.isConfirmed = true;
  },
  authority_kept(run, { person, policy }) {
    run.authority = { person, policy };
  },
  admins_told(run, { steps, admins }) {
    for (const name of steps) Object.assign(run.steps.get(name) ?? {}, { isReported: true });
    run.told = admins;
  },
  halted(run, { type: _, ...halt }, at) {
    if (!run.halt || (run.halt.kind === 'failed' && halt.kind === 'rollback')) run.halt = halt;
    run.cancelled ||= halt.kind === 'cancelled';
    run.hold = undefined;
    for (const asked of openPrompts(run)) {
      // After a failure, an unknown outcome still needs a person: it decides what there is to undo.
      const staysOpen = asked.prompt.kind === 'trouble' && asked.prompt.unknown && halt.kind !== 'cancelled';
      if (!staysOpen) asked.closed = { how: closingBy(halt, asked), by: halt.by, at };
    }
  },
  ended(run, { status }, at) {
    run.outcome = { status, at };
    run.endings += 1;
    for (const asked of openPrompts(run)) asked.closed = { how: 'dropped', at };
  },

  undo_started(run, event) {
    run.undoing = event.run;
  },
  undo_ended(run, { steps, complete, partly }) {
    run.undoing = undefined;
    for (const name of steps) stepNamed(run, name).phase = 'undone';
    if (run.outcome && (complete || partly)) run.outcome.status = partly ? 'partly_rolled_back' : 'rolled_back';
  },
  left_standing(run, { steps }) {
    run.leftStanding = steps;
  },
  rated(run, { by, helpful }) {
    run.ratings[by] = helpful;
  },

  posting(run, { key }) {
    deliveryOf(run, key).attempts += 1;
  },
  posted(run, { key, channel, ts }) {
    Object.assign(deliveryOf(run, key), { posted: { channel, ts }, failure: undefined, retryAt: undefined });
  },
  post_failed(run, { key, message, retryAt, limited }) {
    const delivery = Object.assign(deliveryOf(run, key), { failure: message, retryAt });
    if (limited) Object.assign(delivery, { attempts: delivery.attempts - 1, waits: (delivery.waits ?? 0) + 1 });
  },
};

function close(run: Run, id: number, closed: AskedPrompt['closed']): AskedPrompt {
  const asked = run.prompts.find((candidate) => candidate.id === id);
  if (!asked) throw new Error(`Run ${run.id} has no prompt ${id}.`);
  return Object.assign(asked, { closed });
}

/** Release 0.1.0 told a decline from a cancel by its words alone. */
function closingBy(
  { by, declined, replacedBy, message }: Halt,
  { id }: AskedPrompt,
): NonNullable<AskedPrompt['closed']>['how'] {
  if (!by) return 'dropped';
  if (replacedBy) return 'replaced';
  return (declined === undefined ? message === 'The approval was declined.' : declined === id)
    ? 'declined'
    : 'cancelled';
}

function closeTrouble(run: Run, step: string, closed: AskedPrompt['closed']): void {
  for (const asked of openPrompts(run)) {
    if (asked.prompt.kind === 'trouble' && asked.prompt.step === step) asked.closed = closed;
  }
}

function deliveryOf(run: Run, key: string): Delivery {
  const delivery = run.deliveries.get(key) ?? { attempts: 0, afterEnding: endingKey(run) };
  run.deliveries.set(key, delivery);
  return delivery;
}
