import type { Input } from '../registry/json-schema.ts';
import type { Request } from '../runs/request.ts';
import type { AskedPrompt, Run } from '../runs/run.ts';
import { type RunStatus, type StepStatus, stepStatusOf, titleOf } from '../runs/status.ts';
import { viewOf } from '../runs/view.ts';

/** One run as an auditor asks about it. Results are left out, as they may be large: the events have them. */
export interface AuditRecord extends Pick<Request, 'user' | 'channel' | 'via'> {
  id: string;
  /** ISO 8601. */
  requested_at: string;
  ended_at?: string;
  asked: string;
  template?: { name: string; digest: string };
  /** The model's name, `keywords`, or `name` when the requester named what to run. */
  chosen_by: string;
  /** The router's shortlist, best first. */
  candidates: { id: string; score: number }[];
  /** The requester, or a trigger's creator, confirmed the calls before they were made. */
  confirmed_in_advance: boolean;
  decisions: Decision[];
  /** `skill` is `id@version`. */
  calls: { step: string; skill: string; input: Input | null; status: StepStatus; message: string }[];
  status: RunStatus;
  outcome: string;
}

/** What a person said to a prompt, and the calls that they were shown. */
interface Decision {
  by: string;
  at: string;
  decision: string;
  calls: { step: string; skill: string; input: Input }[];
}

const MAX_CANDIDATES = 5;

/** Conceal it before it is shown. */
export function recordOf(run: Run): AuditRecord {
  const { id, user, channel, via, requested_at, ended_at, status, reply } = viewOf(run);
  const { ask } = run.request;
  const chooser = run.rounds.find(({ nominations }) => nominations.length > 0) ?? run.rounds[0];
  return {
    id,
    requested_at,
    ended_at,
    user,
    channel,
    via,
    asked: ask.kind === 'text' ? ask.text : titleOf(run),
    template: run.project && { name: run.project.template, digest: run.project.digest },
    chosen_by: chooser?.model ?? chooser?.by ?? (ask.kind === 'text' ? 'nobody' : 'name'),
    candidates: (run.shortlist?.candidates ?? []).slice(0, MAX_CANDIDATES).map(({ id, score }) => ({ id, score })),
    confirmed_in_advance: run.confirmed,
    decisions: run.prompts.flatMap(decisionsOn),
    calls: callsOf(run),
    status,
    outcome: reply,
  };
}

function callsOf(run: Run): AuditRecord['calls'] {
  return [...run.steps.values()].flatMap((step) => {
    const { spec, message } = step;
    if (spec.kind !== 'call') return [];
    const input = step.input ?? (spec.author === 'template' ? null : spec.input);
    return { step: spec.name, skill: spec.skill, input, status: stepStatusOf(run, step), message };
  });
}

function decisionsOn({ prompt, closed }: AskedPrompt): Decision[] {
  if (!closed?.by) return [];
  const calls =
    prompt.kind === 'approval' ? prompt.calls.map(({ step, skill, input }) => ({ step, skill, input })) : [];
  return [{ by: closed.by, at: new Date(closed.at).toISOString(), decision: closed.how, calls }];
}
