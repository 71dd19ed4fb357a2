import type { Button, KnownBlock } from '@slack/types';
import { RECEIPT } from '../../engine/record/notices.ts';
import type { Run, Step } from '../../engine/record/run.ts';
import {
  type RunStatus,
  type StepStatus,
  statusOf,
  stepStatusOf,
  titleOf,
  visibleSteps,
} from '../../engine/record/status.ts';
import { offersOf } from '../../engine/report/offers.ts';
import { repairsOf } from '../../engine/report/repairs.ts';
import { type Language, type Translate, translator } from '../../language/line.ts';
import { shorten } from '../../shorten.ts';
import { code, plain, who } from '../markup.ts';
import { actions, button, context, fallbackText, type Rendered, sections } from './blocks.ts';
import { duration, localTime } from './time.ts';

export const RUN_MARKS: Record<RunStatus, string> = {
  running: ':hourglass_flowing_sand:',
  waiting: ':raised_hand:',
  cancelling: ':hourglass_flowing_sand:',
  completed: ':white_check_mark:',
  partial: ':warning:',
  failed: ':x:',
  cancelled: ':no_entry_sign:',
  rolled_back: ':leftwards_arrow_with_hook:',
  partly_rolled_back: ':warning:',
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
export function renderReceipt(run: Run, language: Language = run.language): Rendered {
  const t = translator(language);
  const status = statusOf(run);
  const steps = visibleSteps(run);
  const [emoji, label] = headingOf(t, status, steps);
  const title = run.request.ask.kind === 'text' && !run.project ? '' : ` · ${plain(titleOf(run, language))}`;
  const hold =
    run.hold && !run.outcome && run.hold.until > Date.now() ? [plain(shorten(t.word(run.hold.reason), 200))] : [];
  return {
    text: fallbackText(
      t('receipt.summary', { heading: label, title: titleOf(run, language) }),
      t('run.suffix', { run: run.id }),
    ),
    blocks: [
      ...sections([`${emoji} *${label}*${title}`, ...hold, ...stepLines(t, run, steps)]),
      ...repairLine(t, repairsOf(run, language)).map(context),
      context(facts(t, run).join(' · ')),
      ...actions(controls(t, run)),
    ],
  };
}

/** The receipt as the small print of an answer, where no words of the model's can appear. */
export function renderSmallReceipt(t: Translate, run: Run): { block: KnownBlock; buttons: Button[] } {
  const lines = [
    [t('heading.completed'), ...facts(t, run)].join(' · '),
    ...stepLines(t, run, visibleSteps(run)),
    ...repairLine(t, repairsOf(run, run.language)),
  ];
  return { block: { ...context(lines.join('\n')), block_id: RECEIPT }, buttons: controls(t, run) };
}

/** The green tick is for a run that needed none of its template's allowances. */
function headingOf(t: Translate, status: RunStatus, steps: Step[]): [emoji: string, label: string] {
  const usual: [string, string] = [RUN_MARKS[status], t(`heading.${status}`)];
  if (status !== 'completed') return usual;
  if (steps.length === 0) return [':speech_balloon:', t('heading.noSkill')];
  const missed = steps.filter(({ bypass }) => bypass && bypass.kind !== 'settled').length;
  return missed > 0 ? [':warning:', t('heading.completedWithout', { count: missed })] : usual;
}

/** In a long run, the steps that need attention are the ones that are shown. */
function stepLines(t: Translate, run: Run, steps: Step[]): string[] {
  const urgency = (step: Step): number =>
    ['unknown', 'failed', 'waiting', 'running', 'pending']
      .concat(stepStatusOf(run, step))
      .indexOf(stepStatusOf(run, step));
  const shown = new Set(steps.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, MAX_STEPS_SHOWN));
  const lines = steps.filter((step) => shown.has(step)).map((step) => stepLine(t, run, step));

  const counts = new Map<StepStatus, number>();
  for (const step of steps.filter((it) => !shown.has(it))) {
    const status = stepStatusOf(run, step);
    counts.set(status, (counts.get(status) ?? 0) + 1);
  }
  const rest = [...counts].map(([status, count]) =>
    t('receipt.moreWithStatus', { count, status: t(`status.${status}`) }),
  );
  return rest.length > 0 ? [...lines, t('receipt.andRest', { rest })] : lines;
}

function stepLine(t: Translate, run: Run, step: Step): string {
  const { spec, startedAt, endedAt, attempts, phase, dueAt, bypass } = step;
  const status = stepStatusOf(run, step);
  const skill = spec.kind === 'call' ? code(spec.skill.replace(/@.*/, '')) : '';
  const name = run.project || run.request.ask.kind === 'undo' ? `*${plain(spec.name)}* ${skill}`.trim() : skill;
  const shownStatus = status === 'completed' || status === 'pending' ? '' : t(`status.${status}`);
  const details = [
    bypass && 'by' in bypass && bypass.by && phase !== 'undone'
      ? t('receipt.bypassedBy', { how: bypass.kind, who: who(bypass.by) })
      : shownStatus,
    status === 'completed' && step.claim?.playbook && spec.kind === 'call' && spec.author === 'model'
      ? t('receipt.playbook')
      : '',
    startedAt !== undefined && endedAt !== undefined ? duration(t, endedAt - startedAt) : '',
    attempts > 1 ? t('receipt.attempts', { count: attempts }) : '',
    spec.kind === 'sleep' && phase === 'open' && dueAt && !run.outcome
      ? t('receipt.until', { time: localTime(t, dueAt) })
      : '',
    status === 'running' || step.members ? plain(shorten(t.word(step.message), 150)) : '',
  ];
  return [`${STEP_MARKS[status]}  ${name}`, ...details.filter(Boolean)].join(' · ');
}

function repairLine(t: Translate, repairs: string[]): string[] {
  return repairs.length > 0 ? [plain(shorten(t('receipt.repairs', { repairs }), 1_500))] : [];
}

const STARTERS: Record<string, 'receipt.scheduledBy' | 'receipt.agentOf'> = {
  schedule: 'receipt.scheduledBy',
  mcp: 'receipt.agentOf',
};

function facts(t: Translate, run: Run): string[] {
  const { via, user } = run.request;
  const approvers = new Set(
    run.prompts.flatMap(({ closed }) => (closed?.how === 'approved' && closed.by ? [closed.by] : [])),
  );
  return [
    t('run.id', { run: code(run.id) }),
    via === 'message' ? '' : t(STARTERS[via] ?? 'receipt.startedBy', { who: who(user) }),
    approvers.size > 0 ? t('receipt.approvedBy', { who: [...approvers].map(who) }) : '',
    run.halt?.by ? t('receipt.stoppedBy', { who: who(run.halt.by) }) : '',
    run.outcome ? duration(t, run.outcome.at - run.requestedAt) : '',
  ].filter(Boolean);
}

function controls(t: Translate, run: Run): Button[] {
  const click = { run: run.id };
  const { cancel, goOn, skip, undo, save } = offersOf(run);
  return [
    ...(cancel ? [button(t('button.cancel'), 'cancel', click)] : []),
    ...(goOn ? [button(t(`button.${goOn}`), 'resume', click)] : []),
    ...skipButtons(t, run, skip),
    ...(undo ? [button(t('button.undo'), 'undo', click)] : []),
    ...(save ? [button(t('button.save'), 'save', click)] : []),
  ];
}

/** Slack wants each button of a block to have its own action id. */
function skipButtons(t: Translate, run: Run, steps: string[]): Button[] {
  return steps
    .slice(0, MAX_SKIP_BUTTONS)
    .map((step, index) =>
      button(
        steps.length > 1 ? shorten(t('button.skipStep', { step }), 75) : t('button.skip'),
        `skip_failed:${index}`,
        { run: run.id, step },
      ),
    );
}
