import type { ViewOutput, ViewStateValue } from '@slack/bolt';
import type { InputBlock, ModalView, PlainTextOption } from '@slack/types';
import { fileArity, type Input, type JsonSchema } from '../catalog/registry/json-schema.ts';
import { asText } from '../catalog/templates/expressions.ts';
import type { Thread } from '../engine/record/threads.ts';
import type { Given } from '../engine/steer/form.ts';
import type { Named } from '../engine/steer/named-request.ts';
import type { Translate, Words } from '../language/line.ts';
import { shorten } from '../shorten.ts';
import { remoteFileOf } from './download.ts';
import { plain } from './markup.ts';
import { label, plainMessage, section } from './render/blocks.ts';

/** What a submitted form is for. Slack returns it as it was sent. */
export type Purpose = { answers: { run: string; prompt: number } } | { starts: Named; place: Thread };

export const FORM = 'form';

const MAX_OPTIONS = 100;
const MAX_OPTION_LENGTH = 75;
const MAX_TEXT_LENGTH = 3_000;

/** A modal with one input for each property of an object schema. */
export function formModal(
  t: Translate,
  title: string,
  intro: string,
  schema: JsonSchema,
  purpose: Purpose,
  initial: Input = {},
): ModalView {
  const inputs = Object.entries(schema.properties ?? {}).map(
    ([name, field]): InputBlock => ({
      type: 'input',
      block_id: name,
      label: label(field.title ?? name, 200),
      hint: field.description ? label(field.description, 2_000) : undefined,
      optional: !schema.required?.includes(name) || field.default !== undefined,
      element: elementFor(t, field, field.writeOnly ? undefined : (initial[name] ?? field.default)),
    }),
  );
  return {
    type: 'modal',
    callback_id: FORM,
    private_metadata: JSON.stringify(purpose),
    title: label(title, 24),
    submit: label('starts' in purpose ? t('button.start') : t('button.send'), 24),
    close: label(t('button.close'), 24),
    blocks: [section(plain(intro)), ...inputs],
  };
}

export function noticeModal(t: Translate, title: string, words: Words): ModalView {
  const { blocks } = plainMessage(t.word(words));
  return { type: 'modal', title: label(title, 24), close: label(t('button.close'), 24), blocks };
}

/** Values come back as text, to be read as those on a command line are. */
export function readModal(view: ViewOutput): { purpose: Purpose; given: Given } {
  const given: Given = { values: {}, attachments: [] };
  for (const [name, elements] of Object.entries(view.state.values)) {
    const [state] = Object.values(elements);
    const value = state && typedIn(state);
    if (value) given.values[name] = value;
    for (const file of state?.files ?? []) given.attachments.push({ file: remoteFileOf(file), parameter: name });
  }
  return { purpose: JSON.parse(view.private_metadata), given };
}

function typedIn(state: ViewStateValue): string | null | undefined {
  return (
    state.value ??
    state.selected_option?.value ??
    state.selected_date ??
    state.selected_user ??
    state.selected_conversation
  );
}

function elementFor(t: Translate, field: JsonSchema, value: unknown): InputBlock['element'] {
  const common = { action_id: 'value' };
  const initial = asText(value) || undefined;
  const arity = fileArity(field);
  if (arity) return { ...common, type: 'file_input', max_files: arity === 'one' ? 1 : 10 };

  const options = optionsOf(t, field);
  if (options)
    return { ...common, type: 'static_select', options, initial_option: options.find((it) => it.value === initial) };
  if (field.format === 'date')
    return { ...common, type: 'datepicker', initial_date: initial?.match(/^\d{4}-\d\d-\d\d$/)?.[0] };
  if (field['x-slack'] === 'user')
    return { ...common, type: 'users_select', initial_user: initial?.match(/^[UW][A-Z0-9]+$/)?.[0] };
  if (field['x-slack'] === 'channel') {
    return { ...common, type: 'conversations_select', initial_conversation: initial?.match(/^[CGD][A-Z0-9]+$/)?.[0] };
  }
  if (field.type === 'number' || field.type === 'integer') {
    return { ...common, type: 'number_input', is_decimal_allowed: field.type === 'number', initial_value: initial };
  }
  const multiline = field['x-multiline'] === true || field.type === 'object';
  return {
    ...common,
    type: 'plain_text_input',
    multiline,
    initial_value: initial && shorten(initial, MAX_TEXT_LENGTH),
  };
}

/** Choices that a menu cannot hold are typed instead. */
function optionsOf(t: Translate, field: JsonSchema): PlainTextOption[] | undefined {
  if (field.type === 'boolean') {
    return [
      { text: label(t('form.yes'), MAX_OPTION_LENGTH), value: 'true' },
      { text: label(t('form.no'), MAX_OPTION_LENGTH), value: 'false' },
    ];
  }
  const values = field.enum?.map(asText) ?? [];
  const fits =
    values.length > 0 && values.length <= MAX_OPTIONS && values.every((it) => it && it.length <= MAX_OPTION_LENGTH);
  return fits ? values.map((value) => ({ text: label(value, MAX_OPTION_LENGTH), value })) : undefined;
}
