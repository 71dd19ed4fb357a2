import { wallTime } from '../../catalog/arguments/dates.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import { evaluate, piecesOf, referencedSteps, textOf } from '../../catalog/templates/expressions.ts';
import type { CallSpec, Reference } from '../../catalog/templates/step-spec.ts';
import { fillBlanks } from '../../planner/blanks.ts';
import { partOf } from '../../planner/references.ts';
import type { Piece } from '../../skill-api/protocol.ts';
import { answeredValues, isOver, type Run, stepNamed } from '../record/run.ts';
import { stepStatusOf } from '../record/status.ts';
import { isOk } from './ending.ts';

/** What an expression can read: parameters and variables, `run`, the steps that it names, and `item` and `index`. */
export function scopeFor(run: Run, expressions: unknown, each?: CallSpec['each']): object {
  const steps = referencedSteps(expressions).flatMap((name) => {
    const step = run.steps.get(name);
    if (!step) return [];
    const status = isOver(step) || step.phase === 'unknown' ? stepStatusOf(run, step) : 'skipped';
    const by = step.spec.kind === 'ask' ? answererOf(run, name) : undefined;
    return [[name, { output: step.output ?? null, status, message: String(step.message), ...(by && { by }) }]];
  });
  const copy = each && { item: each.item, index: each.index };
  return { ...run.project?.values, ...copy, run: runFacts(run), steps: Object.fromEntries(steps) };
}

function answererOf({ prompts }: Run, step: string): string | undefined {
  return prompts.findLast(({ prompt, answer }) => answer && prompt.kind === 'question' && prompt.step === step)?.closed
    ?.by;
}

/** Text for people. An inner template's reply keeps its own author's markup. */
export function piecesIn(run: Run, text: string, mentions?: string[], each?: CallSpec['each']): Piece[] {
  return piecesOf(text, scopeFor(run, text, each), mentions, ([root, name, field, more]) => {
    const { spec, message } = run.steps.get(String(name)) ?? {};
    const isReply = root === 'steps' && field === 'message' && more === undefined && spec?.kind === 'value';
    const pieces = isReply && spec.reply && message ? piecesIn(run, spec.reply, spec.mentions) : undefined;
    return pieces && textOf(pieces) === message ? pieces : undefined;
  });
}

export function evaluateIn(run: Run, expressions: unknown, each?: CallSpec['each']): unknown {
  return evaluate(expressions, scopeFor(run, expressions, each));
}

/** The arguments of a call whose needs have ended. Throws when an expression passes its limits, or a reference leads nowhere. */
export function inputOf(run: Run, spec: CallSpec): Input {
  const written = spec.author === 'template' ? (evaluateIn(run, spec.input, spec.each) as Input) : spec.input;
  const read = (reference: Reference): unknown => partOf(stepNamed(run, reference.step).output, reference, true);
  const input = fillBlanks(written, spec.blanks?.filter(({ at }) => String(at[0]) in written) ?? [], read);
  return spec.askFor ? { ...input, ...answeredValues(run, spec.name) } : input;
}

export function runFacts(run: Run): Record<string, unknown> {
  const timezone = run.admission?.person.timezone ?? 'UTC';
  const { user, channel, thread } = run.request;
  return {
    id: run.id,
    user,
    channel,
    thread: thread ?? null,
    timezone,
    started_at: new Date(run.requestedAt).toISOString(),
    // These two are costly, so each is worked out only for an expression that reads it.
    get date() {
      return new Date(wallTime(run.requestedAt, timezone)).toISOString().slice(0, 10);
    },
    get ok() {
      return isOk(run);
    },
  };
}
