import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Effect } from '../../catalog/registry/manifest.ts';
import { type Outline, outlineOf } from '../../catalog/templates/outline.ts';
import type { Round } from '../../planner/planner.ts';
import type { Shortlist } from '../../planner/router/router.ts';
import { canPlanOn, steerableSteps } from '../decide/steerable.ts';
import type { Prompt } from '../record/events.ts';
import type { Request } from '../record/request.ts';
import { openPrompts, type Run, type Step } from '../record/run.ts';
import { type RunStatus, type StepStatus, statusOf, stepStatusOf, titleOf, visibleSteps } from '../record/status.ts';
import { withoutSealed } from '../secrets/sealed.ts';
import { answerOf } from './answer.ts';
import { repairsOf } from './repairs.ts';
import type { Results } from './results.ts';
import { type Shortfall, shortfallsOf } from './shortfalls.ts';

export interface StepView extends Outline {
  status: StepStatus;
  input: Input | null;
  output: unknown;
  code?: number;
  message: string;
  effect?: Effect;
  attempts: number;
  /** ISO 8601. */
  started_at?: string;
  ended_at?: string;
  /** Time spent inside the skill. */
  skill_ms: number;
}

/** A run as the CLI prints it and the playground's panel shows it. */
export interface RunView {
  id: string;
  status: RunStatus;
  title: string;
  user: string;
  channel: string;
  via: Request['via'];
  template?: string;
  /** The run that this one undoes. */
  undoes?: string;
  requested_at: string;
  ended_at?: string;
  steps: Record<string, StepView>;
  /** The answer, or what the run is waiting for. Plain text. */
  reply: string;
  /** What was skipped, stood in for or left standing, as the reply's first lines say. */
  shortfalls: Shortfall[];
  /** What is shown under the answer. */
  shown: Pick<Results, 'texts' | 'tables'>;
  waiting_for: Prompt[];
  /** It has failed, and `resume` would take it further. */
  resumable: boolean;
  approvals: { by: string; at: string }[];
  /** Where a name or a value was taken for something other than what was written. */
  repairs: string[];
  shortlist?: Shortlist;
  rounds: Omit<Round, 'transcript'>[];
}

export function viewOf(run: Run): RunView {
  const { user, channel, via, ask } = run.request;
  const { text, texts, tables } = answerOf(run);
  return {
    id: run.id,
    status: statusOf(run),
    title: titleOf(run),
    user,
    channel,
    via,
    template: run.project?.template,
    undoes: ask.kind === 'undo' ? ask.run : undefined,
    requested_at: new Date(run.requestedAt).toISOString(),
    ended_at: iso(run.outcome?.at),
    steps: Object.fromEntries(visibleSteps(run).map((step) => [step.spec.name, viewOfStep(run, step)])),
    reply: text,
    shortfalls: inEnglish(shortfallsOf(run)),
    shown: { texts, tables },
    waiting_for: withoutSealed(inEnglish(openPrompts(run).map((asked) => asked.prompt))),
    resumable: run.outcome !== undefined && (canPlanOn(run) || steerableSteps(run).length > 0),
    approvals: run.prompts.flatMap(({ closed }) =>
      closed?.how === 'approved' && closed.by ? [{ by: closed.by, at: new Date(closed.at).toISOString() }] : [],
    ),
    repairs: repairsOf(run),
    shortlist: run.shortlist,
    rounds: inEnglish(run.rounds.map(({ transcript: _, ...round }) => round)),
  };
}

function viewOfStep(run: Run, step: Step): StepView {
  const { spec } = step;
  const literalInput = spec.kind === 'call' && spec.author !== 'template' ? spec.input : null;
  return {
    status: stepStatusOf(run, step),
    ...outlineOf(spec, (name) => run.steps.get(name)?.spec),
    input: withoutSealed(step.input ?? literalInput),
    output: withoutSealed(step.output ?? null),
    code: step.code,
    message: withoutSealed(String(step.message)),
    effect: step.claim?.effect,
    attempts: step.attempts,
    started_at: iso(step.startedAt),
    ended_at: iso(step.endedAt),
    skill_ms: Math.round(step.skillMs),
  };
}

/** A view is plain data, in which each line is its English text. */
function inEnglish<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

function iso(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}
