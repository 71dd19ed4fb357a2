import type { Button, KnownBlock } from '@slack/types';
import type { Input } from '../../catalog/registry/json-schema.ts';
import { asText } from '../../catalog/templates/expressions.ts';
import type { Preview, Prompt } from '../../engine/record/events.ts';
import type { AskedPrompt, Run } from '../../engine/record/run.ts';
import { describePrompt } from '../../engine/report/answer.ts';
import { shownArguments, wholeCalls } from '../../engine/report/shown-arguments.ts';
import { type Language, list, say, type Translate, translator } from '../../language/line.ts';
import { mapReferences } from '../../planner/references.ts';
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
  type Rendered,
  SECTION_LIMIT,
  section,
  sections,
} from './blocks.ts';
import { localTime } from './time.ts';

const MAX_CALLS_SHOWN = 15;
const MAX_CHOICES = 5;
const MAX_LABEL = 75;
const MAX_VALUE_LENGTH = 500;
/** Slack takes about 12,000 characters in all, and a message whose blocks it refuses is left without its buttons. */
const CALLS_LIMIT = 9_000;

/**
 * What a run needs from a person. Once that is decided, the buttons give way to who decided it. `isDirect` says that it
 * goes in someone's direct messages.
 */
export function renderPrompt(
  run: Run,
  asked: AskedPrompt,
  language: Language = run.language,
  isDirect = run.request.channel.startsWith('D'),
): Rendered {
  const t = translator(language);
  const name = t('run.id', { run: code(run.id) });
  const { prompt, closed } = asked;
  const body =
    prompt.kind === 'approval'
      ? approvalBody(t, run, asked.id, prompt)
      : { blocks: sections(linesOf(t, run, prompt, isDirect)) };
  const expiry = prompt.kind === 'trouble' ? '' : ` · ${t('prompt.expires', { time: localTime(t, prompt.expiresAt) })}`;
  const footer = closed
    ? [context(`${closing(t, closed)} · ${name}`)]
    : [...actions(buttonsOf(t, run, asked, isDirect)), context(name + expiry)];
  return {
    ...body,
    text: fallbackText(t.word(describePrompt(prompt)), t('run.suffix', { run: run.id })),
    blocks: [...body.blocks, ...footer],
  };
}

function linesOf(t: Translate, run: Run, prompt: Exclude<Prompt, { kind: 'approval' }>, isDirect: boolean): string[] {
  const requester = who(run.request.user);
  if (prompt.kind === 'question' && prompt.connection)
    return [`${requester} ${plain(t.word(prompt.text))}`, ...(isDirect ? [] : [`_${t('connect.inMessages')}_`])];
  if (prompt.kind === 'question') {
    const fields = Object.values(prompt.fields?.properties ?? {});
    const form = fields.length;
    const reply = t(prompt.reading ? 'prompt.replyOrCorrect' : 'prompt.reply', { form });
    const how = fields.some((field) => field.writeOnly) ? t('prompt.sensitive') : reply;
    const asked = prompt.party ? (prompt.notify ?? prompt.party).map(who).join(' ') : requester;
    const words = authored(firstPieces(prompt.pieces ?? [{ kind: 'value', text: t.word(prompt.text) }], 2_000));
    return [`${asked} ${words}`, `_${how}_`];
  }
  const message = plain(shorten(t.word(prompt.message), 1_500));
  const values = { requester, step: plain(prompt.step) };
  return prompt.unknown
    ? [`:warning: ${t('prompt.unknown', values)}`, message, t('prompt.pleaseCheck')]
    : [`:warning: ${t('prompt.paused', values)}`, message];
}

/** Nobody approves what they could not see: when anything is cut, the whole is attached. */
function approvalBody(
  t: Translate,
  run: Run,
  id: number,
  { party, notify = [], direct, calls }: Extract<Prompt, { kind: 'approval' }>,
): Omit<Rendered, 'text'> {
  const requester = who(run.request.user);
  const approvers = party === 'requester' ? undefined : list('or', (notify.length > 0 ? notify : party).map(who));
  const request = approvers ? say('prompt.approve', { approvers, requester }) : say('prompt.confirm', { requester });
  const heading = `:raised_hand: ${t.word(list('sentences', [request, direct && say('prompt.direct')]))}`;
  const texts = calls
    .slice(0, MAX_CALLS_SHOWN)
    .map((call) => cut(callText(t, run, call, MAX_VALUE_LENGTH), SECTION_LIMIT));
  const shown = asManyAsFit(texts, CALLS_LIMIT);
  const isWhole = calls.every((call, index) => shown[index] === callText(t, run, call, Infinity));
  const blocks: KnownBlock[] = [section(heading), ...shown.map((text) => section(text))];
  if (isWhole) return { blocks };

  const name = `approval-${run.id}-${id}.json`;
  const note = context(t('prompt.notAllFit', { count: calls.length, file: code(name) }));
  return { blocks: [...blocks, note], overflow: { name, content: wholeCalls(calls) } };
}

function callText(t: Translate, run: Run, call: Preview, valueLimit: number): string {
  const input = shownArguments(call);
  const later = call.covered ? t('prompt.unknownCovered') : t('prompt.unknownAskedLater');
  const worded = mapReferences(call.references ?? {}, ({ step, path }) =>
    path ? t('prompt.partOfResult', { step, path: path.replace(/^\./, '') }) : t('prompt.resultOf', { step }),
  );
  const references = shownArguments({ ...call, undoCall: undefined, input: worded as Input });
  const reference = (name: string): string =>
    name in references ? `${shorten(JSON.stringify(references[name]), valueLimit)} ` : '';
  const lines = [
    ...Object.entries(input).flatMap(([name, value]) => argumentLines(name, value, valueLimit)),
    ...call.unknown.map(
      (name) =>
        `${name}: ${call.made?.[name] ? t('prompt.madeBy', { step: call.made[name] }) : `${reference(name)}(${later})`}`,
    ),
  ];
  const isUndo = call.op === 'undo';
  const isPlan = [...run.steps.values()].some(({ spec }) => spec.kind === 'call' && spec.blanks?.length);
  const name = `${run.project || isUndo || isPlan ? `*${plain(call.step)}* ` : ''}${code(call.skill)}`;
  const byTool = call.undoCall ? ` → ${code(call.undoCall.tool)}` : '';
  const effect = t(`effect.${call.effect}`);
  const facts = [
    ...(isUndo
      ? [t('prompt.undoCall', { name }) + byTool, call.undoCall ? '' : t('prompt.takesBack', { count: lines.length })]
      : [name, call.effect === 'irreversible' ? `*${effect}*` : effect]),
    call.chosenByModel.length > 0 ? t('prompt.modelChose', { names: call.chosenByModel.map(code) }) : '',
    call.asPerson
      ? t(call.asPerson.isShown ? 'prompt.asPersonShown' : 'prompt.asPerson', {
          name: call.asPerson.connection,
          requester: who(run.request.user),
        })
      : '',
    call.missingResults ? t('prompt.lacksResult', { steps: call.missingResults.map(plain) }) : '',
  ];
  const remarks = (call.remarks ?? []).map((it) => `:warning: ${plain(t.word(it).replace(/\s+/g, ' '))}`);
  return [
    facts.filter(Boolean).join(' · '),
    ...remarks,
    ...(lines.length > 0 ? [codeBlock(lines.join('\n'))] : []),
  ].join('\n');
}

/** A list of sentences reads better one to a line. */
function argumentLines(name: string, value: unknown, limit: number): string[] {
  const show = (item: unknown): string => shorten(JSON.stringify(item), limit);
  const isProse =
    Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string' && item.includes(' '));
  return isProse ? [`${name}:`, ...value.map((item) => `  ${show(item)}`)] : [`${name}: ${show(value)}`];
}

function buttonsOf(t: Translate, run: Run, { id, prompt }: AskedPrompt, isDirect: boolean): Button[] {
  const click = { run: run.id, prompt: id };
  const cancel = button(t('button.cancel'), 'cancel', click);
  if (prompt.kind === 'approval')
    return [
      button(t('button.approve'), 'approve', click, 'primary'),
      button(t('button.decline'), 'decline', click, 'danger'),
    ];
  if (prompt.kind === 'question' && prompt.connection)
    return isDirect ? [button(t('button.connect'), 'connect', click, 'primary'), cancel] : [cancel];
  if (prompt.kind === 'question') {
    const choices = choicesIn(t, prompt).map(([label, value], index, all) =>
      button(label, `choose:${index}`, { ...click, values: { value } }, all.length === 1 ? 'primary' : undefined),
    );
    const runIt = prompt.reading?.isReady ? [button(t('button.runIt'), 'run_reading', click, 'primary')] : [];
    const form = button(
      t('button.openForm'),
      'open_form',
      click,
      runIt.length + choices.length > 0 ? undefined : 'primary',
    );
    return [...choices, ...runIt, ...(prompt.fields ? [form] : []), cancel];
  }

  const onStep = { ...click, step: prompt.step };
  return [
    ...(prompt.unknown ? [button(t('button.itWorked'), 'settle', onStep)] : []),
    button(prompt.unknown ? t('button.itDidNot') : t('button.retry'), 'retry', onStep),
    button(t('button.skip'), 'skip', onStep),
    cancel,
  ];
}

/** A template's question with few possible answers takes one click, which matters to whoever is woken by it. */
function choicesIn(
  t: Translate,
  { party, fields }: Extract<Prompt, { kind: 'question' }>,
): [label: string, value: unknown][] {
  const { type, enum: options = [], writeOnly } = fields?.properties?.value ?? {};
  if (!party || writeOnly) return [];
  if (type === 'boolean')
    return [
      [t('form.yes'), true],
      [t('form.no'), false],
    ];
  const choices = options.map((value): [string, unknown] => [asText(value), value]);
  return choices.length <= MAX_CHOICES && choices.every(([label]) => label && label.length <= MAX_LABEL) ? choices : [];
}

function closing(t: Translate, { how, by }: NonNullable<AskedPrompt['closed']>): string {
  return !by || how === 'dropped' ? t('closed.dropped') : t(`closed.${how}`, { who: who(by) });
}
