import type { Button, KnownBlock } from '@slack/types';
import { asText } from '../../catalog/templates/expressions.ts';
import type { Preview, Prompt } from '../../engine/record/events.ts';
import type { AskedPrompt, Run } from '../../engine/record/run.ts';
import { describePrompt } from '../../engine/report/answer.ts';
import { shownArguments, wholeCalls } from '../../engine/report/shown-arguments.ts';
import { shorten } from '../../shorten.ts';
import { authored, firstPieces } from '../authored.ts';
import { code, codeBlock, plain, who } from '../markup.ts';
import {
  actions,
  asManyAsFit,
  button,
  context,
  cut,
  fallbackText,
  localTime,
  type Rendered,
  SECTION_LIMIT,
  section,
  sections,
} from './blocks.ts';

const MAX_CALLS_SHOWN = 15;
const MAX_CHOICES = 5;
const MAX_LABEL = 75;
const MAX_VALUE_LENGTH = 500;
/** Slack takes about 12,000 characters in all, and a message whose blocks it refuses is left without its buttons. */
const CALLS_LIMIT = 9_000;

/** What a run needs from a person. Once that is decided, the buttons give way to who decided it. */
export function renderPrompt(run: Run, asked: AskedPrompt): Rendered {
  const { prompt, closed } = asked;
  const body =
    prompt.kind === 'approval' ? approvalBody(run, asked.id, prompt) : { blocks: sections(linesOf(run, prompt)) };
  const expiry = prompt.kind === 'trouble' ? '' : ` · expires ${localTime(prompt.expiresAt)}`;
  const footer = closed
    ? [context(`${closing(closed)} · Run ${code(run.id)}`)]
    : [...actions(buttonsOf(run, asked)), context(`Run ${code(run.id)}${expiry}`)];
  return {
    ...body,
    text: fallbackText(describePrompt(prompt), ` (run ${run.id})`),
    blocks: [...body.blocks, ...footer],
  };
}

function linesOf(run: Run, prompt: Exclude<Prompt, { kind: 'approval' }>): string[] {
  const requester = who(run.request.user);
  if (prompt.kind === 'question') {
    const fields = Object.values(prompt.fields?.properties ?? {});
    const how = fields.some((field) => field.writeOnly)
      ? 'Use the form: it is sensitive.'
      : `Reply here${prompt.reading ? ' with name=value or in other words' : ''}${fields.length > 0 ? ', or use the form' : ''}.`;
    const asked = prompt.party ? (prompt.notify ?? prompt.party).map(who).join(' ') : requester;
    const words = authored(firstPieces(prompt.pieces ?? [{ kind: 'value', text: prompt.text }], 2_000));
    return [`${asked} ${words}`, `_${how}_`];
  }
  const message = plain(shorten(prompt.message, 1_500));
  return prompt.unknown
    ? [
        `:warning: ${requester} the outcome of *${plain(prompt.step)}* is unknown.`,
        message,
        'It may or may not have had its effect. Please check, then choose.',
      ]
    : [`:warning: ${requester} *${plain(prompt.step)}* failed, and the run is paused.`, message];
}

/** Nobody approves what they could not see: when anything is cut, the whole is attached. */
function approvalBody(
  run: Run,
  id: number,
  { party, notify = [], direct, calls }: Extract<Prompt, { kind: 'approval' }>,
): Omit<Rendered, 'text'> {
  const requester = who(run.request.user);
  const heading =
    party === 'requester'
      ? `:raised_hand: ${requester} please confirm before I go on.`
      : `:raised_hand: ${(notify.length > 0 ? notify : party).map(who).join(' or ')}: ${requester} needs your approval.${direct ? ' This goes to each approver directly.' : ''}`;
  const texts = calls
    .slice(0, MAX_CALLS_SHOWN)
    .map((call) => cut(callText(run, call, MAX_VALUE_LENGTH), SECTION_LIMIT));
  const shown = asManyAsFit(texts, CALLS_LIMIT);
  const isWhole = calls.every((call, index) => shown[index] === callText(run, call, Infinity));
  const blocks: KnownBlock[] = [section(heading), ...shown.map((text) => section(text))];
  if (isWhole) return { blocks };

  const name = `approval-${run.id}-${id}.json`;
  const note = context(
    `Not all of the ${calls.length} steps fit here in full. They are in ${code(name)}, in this thread.`,
  );
  return { blocks: [...blocks, note], overflow: { name, content: wholeCalls(calls) } };
}

function callText(run: Run, call: Preview, valueLimit: number): string {
  const input = shownArguments(call);
  const later = call.covered ? 'not known yet; this approval covers it' : 'not known yet; you will be asked when it is';
  const lines = [
    ...Object.entries(input).flatMap(([name, value]) => argumentLines(name, value, valueLimit)),
    ...call.unknown.map((name) => `${name}: (${later})`),
  ];
  const consequence = { none: 'changes nothing', reversible: 'can be undone', irreversible: '*cannot be undone*' };
  const facts = [
    `${call.op === 'undo' ? 'Undo ' : ''}${run.project || call.op === 'undo' ? `*${plain(call.step)}* ` : ''}${code(call.skill)}`,
    call.op === 'undo' ? '' : consequence[call.effect],
    call.chosenByModel.length > 0 ? `*the model chose ${call.chosenByModel.map(code).join(', ')}*` : '',
    call.missingResults ? `*it lacks the result of ${plain(call.missingResults.join(', '))}*` : '',
  ];
  return [facts.filter(Boolean).join(' · '), ...(lines.length > 0 ? [codeBlock(lines.join('\n'))] : [])].join('\n');
}

/** A list of sentences reads better one to a line. */
function argumentLines(name: string, value: unknown, limit: number): string[] {
  const show = (item: unknown): string => shorten(JSON.stringify(item), limit);
  const isProse =
    Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string' && item.includes(' '));
  return isProse ? [`${name}:`, ...value.map((item) => `  ${show(item)}`)] : [`${name}: ${show(value)}`];
}

function buttonsOf(run: Run, { id, prompt }: AskedPrompt): Button[] {
  const click = { run: run.id, prompt: id };
  const cancel = button('Cancel run', 'cancel', click);
  if (prompt.kind === 'approval')
    return [button('Approve', 'approve', click, 'primary'), button('Decline', 'decline', click, 'danger')];
  if (prompt.kind === 'question') {
    const choices = choicesIn(prompt).map(([label, value], index) =>
      button(label, `choose:${index}`, { ...click, values: { value } }),
    );
    const runIt = prompt.reading?.isReady ? [button('Run it', 'run_reading', click, 'primary')] : [];
    const form = button('Open the form', 'open_form', click, runIt.length + choices.length > 0 ? undefined : 'primary');
    return [...choices, ...runIt, ...(prompt.fields ? [form] : []), cancel];
  }

  const onStep = { ...click, step: prompt.step };
  return [
    ...(prompt.unknown ? [button('It worked', 'settle', onStep)] : []),
    button(prompt.unknown ? 'It did not: retry' : 'Retry', 'retry', onStep),
    button('Skip', 'skip', onStep),
    cancel,
  ];
}

/** A template's question with few possible answers takes one click, which matters to whoever is woken by it. */
function choicesIn({ party, fields }: Extract<Prompt, { kind: 'question' }>): [label: string, value: unknown][] {
  const { type, enum: options = [], writeOnly } = fields?.properties?.value ?? {};
  if (!party || writeOnly) return [];
  if (type === 'boolean')
    return [
      ['Yes', true],
      ['No', false],
    ];
  const choices = options.map((value): [string, unknown] => [asText(value), value]);
  return choices.length <= MAX_CHOICES && choices.every(([label]) => label && label.length <= MAX_LABEL) ? choices : [];
}

function closing({ how, by }: NonNullable<AskedPrompt['closed']>): string {
  if (!by || how === 'dropped') return 'No longer open';
  const verbs = {
    approved: 'Approved',
    answered: 'Answered',
    retry: 'Retried',
    skip: 'Skipped',
    settle: 'Settled as done',
    declined: 'Declined',
    cancelled: 'Run cancelled',
  };
  return `${verbs[how]} by ${who(by)}`;
}
