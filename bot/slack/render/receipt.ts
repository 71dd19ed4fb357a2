import type { Button, KnownBlock } from '@slack/types';
import type { Run, Step } from '../../engine/record/run.ts';
import {
  type RunStatus,
  type StepStatus,
  statusOf,
  stepStatusOf,
  titleOf,
  visibleSteps,
} from '../../engine/record/status.ts';
import { choicesOf } from '../../engine/report/choices.ts';
import { repairsOf } from '../../engine/report/repairs.ts';
import { shorten } from '../../shorten.ts';
import { code, plain, who } from '../markup.ts';
import { actions, button, context, duration, fallbackText, localTime, type Rendered, sections } from './blocks.ts';

export const RUN_LABELS: Record<RunStatus, [emoji: string, label: string]> = {
  running: [':hourglass_flowing_sand:', 'Working'],
  waiting: [':raised_hand:', 'Waiting for a person'],
  cancelling: [':hourglass_flowing_sand:', 'Cancelling'],
  completed: [':white_check_mark:', 'Completed'],
  partial: [':warning:', 'Partly done'],
  failed: [':x:', 'Failed'],
  cancelled: [':no_entry_sign:', 'Cancelled'],
  rolled_back: [':leftwards_arrow_with_hook:', 'Rolled back'],
  partly_rolled_back: [':warning:', 'Partly undone'],
};

const STEP_MARKS: Record<StepStatus, string> = {
  pending: '○',
  running: '◐',
  waiting: '◷',
  completed: '✓',
  failed: '✗',
  skipped: '–',
  unknown: '?',
  undone: '↩',
};

const MAX_STEPS_SHOWN = 30;
const MAX_SKIP_BUTTONS = 5;

/** One message for the whole run. Every word of it is read from the journal. */
export function renderReceipt(run: Run): Rendered {
  const status = statusOf(run);
  const steps = visibleSteps(run);
  const [emoji, label] = status === 'completed' ? labelOfSuccess(steps) : RUN_LABELS[status];
  const title = run.request.ask.kind === 'text' && !run.project ? '' : ` · ${plain(titleOf(run))}`;
  const hold = run.hold && !run.outcome && run.hold.until > Date.now() ? [plain(shorten(run.hold.reason, 200))] : [];
  return {
    text: fallbackText(`${label}: ${titleOf(run)}`, ` (run ${run.id})`),
    blocks: [
      ...sections([`${emoji} *${label}*${title}`, ...hold, ...stepLines(run, steps)]),
      ...repairLine(run),
      context(facts(run).join(' · ')),
      ...actions(controls(run)),
    ],
  };
}

/** The green tick is for a run that needed none of its template's allowances. */
function labelOfSuccess(steps: Step[]): [emoji: string, label: string] {
  if (steps.length === 0) return [':speech_balloon:', 'No skill was run'];
  const missed = steps.filter(({ bypass }) => bypass && bypass.kind !== 'settled').length;
  return missed > 0 ? [':warning:', `Completed without ${missed} of its steps`] : RUN_LABELS.completed;
}

/** In a long run, the steps that need attention are the ones that are shown. */
function stepLines(run: Run, steps: Step[]): string[] {
  const urgency = (step: Step): number =>
    ['unknown', 'failed', 'waiting', 'running', 'pending']
      .concat(stepStatusOf(run, step))
      .indexOf(stepStatusOf(run, step));
  const shown = new Set(steps.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, MAX_STEPS_SHOWN));
  const lines = steps.filter((step) => shown.has(step)).map((step) => stepLine(run, step));

  const counts = new Map<StepStatus, number>();
  for (const step of steps.filter((it) => !shown.has(it))) {
    const status = stepStatusOf(run, step);
    counts.set(status, (counts.get(status) ?? 0) + 1);
  }
  const rest = [...counts].map(([status, count]) => `${count} more ${status}`);
  return rest.length > 0 ? [...lines, `… and ${rest.join(', ')}`] : lines;
}

function stepLine(run: Run, step: Step): string {
  const { spec, startedAt, endedAt, attempts, phase, dueAt, bypass } = step;
  const status = stepStatusOf(run, step);
  const skill = spec.kind === 'call' ? code(spec.skill.replace(/@.*/, '')) : '';
  const name = run.project || run.request.ask.kind === 'undo' ? `*${plain(spec.name)}* ${skill}`.trim() : skill;
  const shownStatus = status === 'completed' || status === 'pending' ? '' : status;
  const details = [
    bypass && 'by' in bypass && bypass.by && phase !== 'undone' ? `${bypass.kind} by ${who(bypass.by)}` : shownStatus,
    startedAt !== undefined && endedAt !== undefined ? duration(endedAt - startedAt) : '',
    attempts > 1 ? `${attempts} attempts` : '',
    spec.kind === 'sleep' && phase === 'open' && dueAt && !run.outcome ? `until ${localTime(dueAt)}` : '',
    status === 'running' || step.members ? plain(shorten(step.message, 150)) : '',
  ];
  return [`${STEP_MARKS[status]}  ${name}`, ...details.filter(Boolean)].join(' · ');
}

function repairLine(run: Run): KnownBlock[] {
  const repairs = repairsOf(run);
  return repairs.length > 0 ? [context(plain(shorten(`I read ${repairs.join(', ')}.`, 1_500)))] : [];
}

function facts(run: Run): string[] {
  const { via, user } = run.request;
  const approvers = new Set(
    run.prompts.flatMap(({ closed }) => (closed?.how === 'approved' && closed.by ? [closed.by] : [])),
  );
  return [
    `Run ${code(run.id)}`,
    via === 'message' ? '' : `${via === 'schedule' ? 'scheduled' : 'started'} by ${who(user)}`,
    approvers.size > 0 ? `approved by ${[...approvers].map(who).join(', ')}` : '',
    run.halt?.by ? `stopped by ${who(run.halt.by)}` : '',
    run.outcome ? duration(run.outcome.at - run.requestedAt) : '',
  ].filter(Boolean);
}

function controls(run: Run): Button[] {
  const click = { run: run.id };
  const { cancel, goOn, skip, undo } = choicesOf(run);
  return [
    ...(cancel ? [button('Cancel run', 'cancel', click)] : []),
    ...(goOn ? [button(goOn === 'resume' ? 'Resume' : 'Retry', 'resume', click)] : []),
    ...skipButtons(run, skip),
    ...(undo ? [button('Undo', 'undo', click)] : []),
  ];
}

/** Slack wants each button of a block to have its own action id. */
function skipButtons(run: Run, steps: string[]): Button[] {
  return steps
    .slice(0, MAX_SKIP_BUTTONS)
    .map((step, index) =>
      button(steps.length > 1 ? shorten(`Skip ${step}`, 75) : 'Skip', `skip_failed:${index}`, { run: run.id, step }),
    );
}
