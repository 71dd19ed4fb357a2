import { fileArity, type Input, type JsonSchema } from '../../catalog/registry/json-schema.ts';
import type { Effect } from '../../catalog/registry/manifest.ts';
import type { StepSpec } from '../../catalog/templates/step-spec.ts';
import type { Language, Words } from '../../language/line.ts';
import type { Context } from '../../planner/context.ts';
import type { Round } from '../../planner/planner.ts';
import type { Shortlist } from '../../planner/router/router.ts';
import type { FileRef, Question } from '../../skill-api/protocol.ts';
import { OPERATOR, type Person } from '../people/directory.ts';
import type { Authority } from '../rights/authority.ts';
import type { Consent, MoreAccess, Party } from '../rights/consent.ts';
import type { Act } from './acts.ts';
import type { Answer, Claim, Ending, Halt, Lasting, Posted, Project, Prompt, Remark, Result } from './events.ts';
import type { Ask, Attachment, RemoteFile, Request } from './request.ts';

/**
 *   pending ─ claimed ─▶ calling ─ 2xx ─▶ completed ─▶ undone
 *      ▲ ▲                │  ▲ └── 202 ─▶ polling ─┐
 *      │ │                │  └─────────────────────┘
 *      │ └─── retry ─── faulted ─▶ failed | skipped
 *      └──── a person ── paused | unknown
 *
 * A sleep, a question and a `for_each` are `open` in place of `calling`. A call with an `until` is `open` after each
 * 2xx, while its condition is looked at.
 */
export type Phase =
  | 'pending'
  | 'calling'
  | 'polling'
  | 'open'
  | 'faulted'
  | 'paused'
  | 'unknown'
  | 'completed'
  | 'failed'
  | 'skipped'
  | 'undone';

/** How a step came to be passed with no result from its skill. Without `by`, its template said so. */
export type Bypass =
  | { kind: 'skipped' | 'fallback_value'; failure: Words; by?: string }
  | { kind: 'settled'; by: string; hasOutput: boolean }
  | { kind: 'unapproved' };

export interface Step {
  spec: StepSpec;
  phase: Phase;
  /** A rollback's undo or a `finally` step. These are the steps that start after a run has halted. */
  isCleanup: boolean;
  /** The spec's own. Each decision reads them for every step, and specs come in too many shapes to read quickly. */
  needs: string[];
  /** The step does not move before this time. */
  dueAt?: number;
  /** The latest claim, and the worker that made it. */
  claim?: Claim & { worker: string };
  /** What its latest call had, or would have had. Absent if it never came to the gate. */
  effect?: Effect;
  bypass?: Bypass;
  /** The admins have been told that this clean-up did not happen. */
  isReported?: boolean;
  /** Why it is `faulted`. */
  fault?: Result;
  /** An attempt with an effect was lost. Even if the step then fails, that effect may be there. */
  mayHaveActed?: boolean;
  attempts: number;
  /** How often its `until` has not held, since a person last stepped in. */
  tries: number;
  /** Setbacks since a person last stepped in, by kind. Each kind has its own bound. */
  setbacks: { retry: number; recovery: number; capacity: number; poll: number };
  /** The skill that it called before its fallback. */
  fellBackFrom?: string;
  /** Changes when the step becomes a different piece of work, which needs a new idempotency key. */
  generation: number;
  consents: Consent[];
  moreAccess?: MoreAccess;
  /** Its work was started, failed, and is to be done again. No approval from before that counts. */
  repeat?: { isConfirmed: boolean };
  input?: Input;
  output?: unknown;
  code?: number;
  message: Words;
  handle?: unknown;
  /** What its pending work waits to be told, and how long the journal was when it asked. */
  asking?: { question: Question; since: number };
  /** The skill would not stop its pending work, or not at once, so it is polled to its end. */
  cancelRefused?: boolean;
  /** The copies that a `for_each` made. */
  members?: string[];
  startedAt?: number;
  endedAt?: number;
  /** Time spent inside the skill. */
  skillMs: number;
}

export interface AskedPrompt {
  id: number;
  prompt: Prompt;
  at: number;
  /** How many planner rounds there had been. */
  rounds: number;
  closed?: {
    how:
      | 'approved'
      | 'declined'
      | 'answered'
      | 'connected'
      | 'retry'
      | 'skip'
      | 'settle'
      | 'cancelled'
      | 'replaced'
      | 'dropped';
    by?: string;
    at: number;
  };
  answer?: Answer & { source?: string };
}

export interface Delivery {
  attempts: number;
  /** How often a rate limit has put it off. */
  waits?: number;
  posted?: Posted;
  failure?: Words;
  retryAt?: number;
  /** How the run had ended when this was first tried, if it had. */
  afterEnding?: string;
}

/** A run's journal, folded. */
export interface Run {
  id: string;
  /** The number of events folded in. */
  length: number;
  request: Request;
  requestedAt: number;
  /** What its messages are worded in. */
  language: Language;
  confirmed: boolean;
  /** It was confirmed in advance, and a retry now repeats an effect that this has already paid for. */
  isConfirmationSpent?: boolean;
  /** The parties that have been shown every call to come, and have approved. */
  approvedBy: Party[];
  /** What its `finally` steps act with. */
  authority?: Authority;
  /** The admins who were told of clean-up that did not happen. */
  told?: string[];
  admission?: { person: Person; history: string[]; threadText: string; waiting?: string };
  context?: Context;
  remarks: Remark[];
  /** The remarks are from the channel, as the request has no thread before it. */
  hasLookedAround?: boolean;
  /** Why an optional file was not fetched, by its id in Slack. */
  missedFiles: Record<string, string>;
  /** Files fetched from Slack, by their id there. */
  fetched: Record<string, FileRef>;
  shortlist?: Shortlist;
  /** A round that failed is dropped when the run is reopened, and planned again. */
  rounds: Round[];
  /** How many rounds there were when the run was last reopened. */
  resumedAfter: number;
  notes: Words[];
  /** The template that the requester or the planner asked for. */
  wanted?: Omit<Extract<Ask, { kind: 'template' }>, 'kind'>;
  project?: Project;
  steps: Map<string, Step>;
  firstStepAt?: number;
  prompts: AskedPrompt[];
  /** The last event is `parked`: a worker has seen all there is, and has left. */
  isParked: boolean;
  lease?: { worker: string; until: number };
  hold?: { reason: Words; until: number };
  /** The `seq` of the latest `nudged`. */
  nudgedAt?: number;
  /** The run before it in its thread, once it has waited for that. */
  behind?: string;
  /** The follow-ups that wait for it, and have yet to be nudged. */
  followers: string[];
  /** Faults of the bot's own collaborators, in a row. */
  faults: number;
  /** Absent until the run first gets its lock. */
  lock?: 'held' | 'released';
  halt?: Halt;
  /** A person has cancelled, perhaps after a failure had already halted the run. Nobody is asked to approve more. */
  cancelled: boolean;
  outcome?: { status: Ending; at: number };
  /** How many times it has ended. A failed run can be reopened. */
  endings: number;
  /** The run that is undoing this one. */
  undoing?: string;
  /** What this run, being an undo, cannot reverse. */
  leftStanding?: Lasting[];
  /** The messages that have resumed the run, or retried, skipped or settled a step. */
  steeredBy: string[];
  acts: Act[];
  ratings: Record<string, boolean>;
  deliveries: Map<string, Delivery>;
}

export function isConfirmed({ confirmed, isConfirmationSpent }: Run): boolean {
  return confirmed && !isConfirmationSpent;
}

export function isOver({ phase }: Step): boolean {
  return phase === 'completed' || phase === 'failed' || phase === 'skipped' || phase === 'undone';
}

export function isPassed({ phase }: Step): boolean {
  return phase === 'completed' || phase === 'skipped';
}

/** It is an inner template's `finally` step, and that template's other steps have passed. */
export function followsItsTemplate(run: Run, { spec }: Step): boolean {
  return spec.after?.every((name) => isPassed(stepNamed(run, name))) ?? false;
}

/** The skill took the work on, so its effect took place at least in part, however the work then ended. */
export function wasUnderWay({ claim }: Step): boolean {
  return claim?.op === 'poll' && !claim.repeatable;
}

/** Its effect may be there, though nothing says so. */
export function isInDoubt({ phase, mayHaveActed, bypass }: Step): boolean {
  const isKnown = phase === 'undone' || (phase === 'completed' && bypass?.kind !== 'fallback_value');
  return phase === 'unknown' || (mayHaveActed === true && !isKnown);
}

export function stepNamed(run: Run, name: string): Step {
  const step = run.steps.get(name);
  if (!step) throw new Error(`Run ${run.id} has no step "${name}".`);
  return step;
}

export function openPrompts(run: Run): AskedPrompt[] {
  return run.prompts.filter((asked) => !asked.closed);
}

/** A sign-in is stored as a question, but no reply or form closes it. */
export function takesAnswer(prompt: Prompt): prompt is Extract<Prompt, { kind: 'question' }> {
  return prompt.kind === 'question' && !prompt.connection;
}

/** The open question that is put to this person, if there is one. The operator may answer any. */
export function questionFor(run: Run, user: string): AskedPrompt | undefined {
  return openPrompts(run).find(
    ({ prompt }) => takesAnswer(prompt) && (user === OPERATOR || (prompt.notify ?? [run.request.user]).includes(user)),
  );
}

/** The sign-in that a run waits for. It has one at a time. */
export function openSignIn(run: Run): { id: number; connection: string; more?: MoreAccess } | undefined {
  return openPrompts(run).flatMap(({ id, prompt }) =>
    prompt.kind === 'question' && prompt.connection
      ? { id, connection: prompt.connection, more: prompt.moreAccess }
      : [],
  )[0];
}

/** A run has one at a time. */
export function openApproval(run: Run): (Extract<Prompt, { kind: 'approval' }> & { id: number }) | undefined {
  return openPrompts(run).flatMap(({ id, prompt }) => (prompt.kind === 'approval' ? { ...prompt, id } : []))[0];
}

export function hasOpenPrompt(run: Run, step: string | undefined): boolean {
  return openPrompts(run).some(({ prompt }) => prompt.kind !== 'approval' && prompt.step === step);
}

/** What the requester gave in a step's form, files included. Without a step: in the form of the run's template. */
export function answeredValues(run: Run, step: string | undefined): Input | undefined {
  const asked = run.prompts.findLast(
    ({ prompt, answer }) =>
      answer &&
      prompt.kind === 'question' &&
      prompt.fields &&
      !prompt.reading &&
      !prompt.midCall &&
      prompt.step === step,
  );
  if (!asked?.answer || asked.prompt.kind !== 'question') return undefined;
  return withAttachments(run, asked.prompt.fields ?? {}, asked.answer.values, asked.answer.attachments);
}

export function storedFiles(run: Run, attachments: Attachment[]): FileRef[] {
  return attachments.flatMap(({ file }) => ('remote' in file ? (run.fetched[file.remote] ?? []) : file));
}

/** Puts each attachment that was given for a parameter into that parameter. */
export function withAttachments(run: Run, schema: JsonSchema, input: Input, attachments: Attachment[]): Input {
  const filled = { ...input };
  for (const name of new Set(attachments.flatMap(({ parameter }) => parameter ?? []))) {
    const files = storedFiles(
      run,
      attachments.filter(({ parameter }) => parameter === name),
    );
    filled[name] = fileArity(schema.properties?.[name]) === 'many' ? files : files[0];
  }
  return filled;
}

/** The files of the request, of its answers and then of its thread, newest first, that are still in Slack. */
export function unfetchedFiles(run: Run): RemoteFile[] {
  const attachments = [run.request, ...run.prompts.map(({ answer }) => answer)].flatMap((it) => it?.attachments ?? []);
  const files = [...attachments.map(({ file }) => file), ...run.remarks.toReversed().flatMap((it) => it.files)];
  return files.flatMap((file) =>
    'remote' in file && !run.fetched[file.remote] && !run.missedFiles[file.remote] ? file : [],
  );
}

/** Tells apart the endings of a run that was reopened or undone. */
export function endingKey({ outcome, endings }: Run): string | undefined {
  return outcome && `${endings}:${outcome.status}`;
}
