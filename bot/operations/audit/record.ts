import type { UndoCall } from '../../catalog/mcp/undo-call.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Act } from '../../engine/record/acts.ts';
import type { Request } from '../../engine/record/request.ts';
import type { Run } from '../../engine/record/run.ts';
import { type RunStatus, type StepStatus, stepStatusOf, titleOf } from '../../engine/record/status.ts';
import { viewOf } from '../../engine/report/view.ts';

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
  decisions: PersonsDecision[];
  /** `skill` is `id@version`. */
  calls: ({ step: string; skill: string; input: Input | null; status: StepStatus; message: string } & Undoing)[];
  status: RunStatus;
  outcome: string;
}

/** On an undo, whose `input` is that of the call that it takes back. */
interface Undoing {
  op?: 'undo';
  undo_call?: UndoCall;
}

/** What a person decided or was refused, and the calls that it was about. */
interface PersonsDecision {
  by: string;
  at: string;
  decision: string;
  /** With the decision `refused`. */
  tried?: string;
  reason?: string;
  calls: ({ step: string; skill: string; input: Input } & Undoing)[];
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
    decisions: decisionsOf(run),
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
    const undoing = undoingOf(spec.undoes !== undefined, step.claim?.undoCall);
    return {
      step: spec.name,
      skill: spec.skill,
      input,
      ...undoing,
      status: stepStatusOf(run, step),
      message: String(message),
    };
  });
}

function undoingOf(isUndo: boolean, undoCall: UndoCall | undefined): Undoing {
  return isUndo ? { op: 'undo', undo_call: undoCall } : {};
}

/** In order of time. A choice about a step and a cancel are read from the acts, since they need no prompt. */
function decisionsOf(run: Run): PersonsDecision[] {
  const onPrompts = run.prompts.flatMap(({ prompt, closed }) => {
    if (!closed?.by || !['approved', 'declined', 'answered', 'connected'].includes(closed.how)) return [];
    const shown = prompt.kind === 'approval' ? prompt.calls : [];
    const calls = shown.map(({ step, skill, input, op, undoCall }) => ({
      step,
      skill,
      input,
      ...undoingOf(op === 'undo', undoCall),
    }));
    return [{ by: closed.by, at: closed.at, decision: closed.how as string, calls }];
  });
  const isDecline = ({ by, at, action }: Act): boolean =>
    action === 'cancel' && onPrompts.some((it) => it.decision === 'declined' && it.by === by && it.at === at);
  const acts = run.acts.filter((act) => !isDecline(act)).map((act) => ({ ...decisionOf(run, act), at: act.at }));
  return [...onPrompts, ...acts]
    .sort((a, b) => a.at - b.at)
    .map((it) => ({ ...it, at: new Date(it.at).toISOString() }));
}

function decisionOf({ steps }: Run, { by, action, subject = '', refusal }: Act): Omit<PersonsDecision, 'at'> {
  const { spec, input = {} } = steps.get(subject) ?? {};
  const calls = spec ? [{ step: subject, skill: spec.kind === 'call' ? spec.skill : spec.kind, input }] : [];
  if (refusal) return { by, decision: 'refused', tried: action, reason: String(refusal), calls };
  return { by, decision: action === 'cancel' ? 'cancelled' : action, calls };
}
