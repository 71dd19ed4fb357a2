/**
 * A run as a trace, named by OpenTelemetry's conventions for generative AI. Like a receipt it is read from the journal,
 * so it is whole however many workers the run had. It holds names, numbers and codes, and nothing that anyone wrote.
 */
import type { Entry } from '../../store/journal/chain.ts';
import type { EventOf, Result, RunEvent } from '../record/events.ts';
import type { Timed } from '../record/fold.ts';
import type { Run } from '../record/run.ts';
import { tokensOf } from '../record/tokens.ts';

export interface Span {
  /** Unique within its run, and the same whenever the span is made again. */
  key: string;
  name: string;
  isClient?: true;
  startMs: number;
  endMs: number;
  attributes: Record<string, string | number | undefined>;
  /** What went wrong, in a word or a code. */
  error?: string;
}

/** The first is the parent of the rest. A run that was reopened gives only what followed its last ending. */
export function spansOf(run: Run, entries: Entry[]): [Span, ...Span[]] {
  const events = entries.map(
    ({ type, body, at }): Timed => ({ event: { type, ...body } as RunEvent, at: Date.parse(at) }),
  );
  const endings = events.flatMap(({ event }, index) => (event.type === 'ended' ? index : []));
  const from = (endings.at(-2) ?? -1) + 1;
  const spans = [...callsIn(events)].filter(({ key }) => Number(key) >= from);
  const startMs = from === 0 ? run.requestedAt : spans[0]?.startMs;
  const endMs = events.at(-1)?.at ?? run.requestedAt;
  return [{ ...runSpan(run), startMs: startMs ?? endMs, endMs }, ...spans];
}

/** Each call of the model or of a skill, under the number of the event that closed it. */
function* callsIn(events: Timed[]): Iterable<Span> {
  const skills = new Map<string, string>();
  const claims = new Map<string, { at: number; op: string }>();
  for (const [index, { event, at }] of events.entries()) {
    for (const [step, skill] of skillsNamedIn(event)) skills.set(step, skill);
    if (event.type === 'step_claimed') claims.set(event.step, { at, op: event.op });
    const place = { key: String(index), endMs: at };
    if (event.type === 'planned' && (event.round.by === 'model' || event.round.tokens))
      yield { ...place, ...modelSpan(event, at) };
    const claim = event.type === 'step_returned' && event.serial !== undefined && claims.get(event.step);
    if (claim)
      yield { ...place, startMs: claim.at, ...skillSpan(skills.get(event.step) ?? '', claim.op, event.result) };
  }
}

function skillsNamedIn(event: RunEvent): [step: string, skill: string][] {
  const specs = event.type === 'steps_added' ? event.steps : event.type === 'step_fell_back' ? [event.spec] : [];
  return specs.flatMap((spec) => (spec.kind === 'call' ? [[spec.name, spec.skill]] : []));
}

function runSpan(run: Run): Omit<Span, 'startMs' | 'endMs'> {
  const status = run.outcome?.status;
  const { prompt, completion } = tokensOf(run);
  return {
    key: `ending ${run.endings}`,
    name: 'invoke_agent skillhand',
    attributes: {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': 'skillhand',
      'skillhand.run.id': run.id,
      'skillhand.run.status': status,
      'skillhand.run.via': run.request.via,
      // Not under `gen_ai.usage`, which a backend adds up over all spans.
      'skillhand.run.input_tokens': prompt,
      'skillhand.run.output_tokens': completion,
    },
    error: status === 'completed' || status === 'cancelled' ? undefined : status,
  };
}

function modelSpan({ round }: EventOf<'planned'>, at: number): Omit<Span, 'key' | 'endMs'> {
  return {
    name: `chat ${round.model ?? ''}`.trim(),
    isClient: true,
    startMs: at - round.durationMs,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': round.model,
      'gen_ai.usage.input_tokens': round.tokens?.prompt,
      'gen_ai.usage.output_tokens': round.tokens?.completion,
    },
    error: round.failure || round.by !== 'model' ? '_OTHER' : undefined,
  };
}

function skillSpan(skill: string, op: string, result: Result): Pick<Span, 'name' | 'attributes' | 'error'> {
  const [id, version] = skill.split('@');
  const code = result.kind === 'replied' ? result.reply.code : undefined;
  return {
    name: `execute_tool ${id}`,
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': id,
      'skillhand.skill.version': version,
      'skillhand.call.op': op,
      'skillhand.call.code': code,
    },
    error: code && code < 400 ? undefined : String(code ?? result.kind),
  };
}
