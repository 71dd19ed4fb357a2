import type { BlockOf, Control, Field, Option } from './block-kit.ts';
import { initialValue } from './initial-value.ts';
import type { SlackFile, Upload, View } from './model.ts';
import type { Site } from './site.ts';
import { type Json, wireFile } from './wire.ts';

/** Text, a number, a date, a user or channel, options by value or label, or uploads. `null` clears the field. */
export type FieldValue = string | number | null | Upload | Upload[];

/** Keyed by block id, action id or label. A field that is left out keeps its initial value. */
export type FormValues = Record<string, FieldValue>;

export interface FormState {
  values: Json;
  /** What Slack's own client objects to, by block id. While there are any, nothing is sent. */
  errors: Record<string, string>;
}

export async function fillForm(site: Site, view: View, given: FormValues): Promise<FormState> {
  const inputs = view.blocks.filter((block) => block.type === 'input');
  const unknown = Object.keys(given).find((key) => !inputs.some((input) => keysOf(input).includes(key)));
  if (unknown)
    throw new Error(`The form has no field "${unknown}". It has: ${inputs.map(({ label }) => label.text).join(', ')}.`);

  const state: FormState = { values: {}, errors: {} };
  for (const input of inputs) {
    const { element, block_id: blockId = '' } = input;
    const key = keysOf(input).find((each) => Object.hasOwn(given, each));
    const entered = [key === undefined ? initialValue(element) : given[key]].flat();
    const items = entered.filter((item) => item !== null && item !== undefined).filter((item) => item !== '');
    const problem = problemWith(input, items);
    if (problem) state.errors[blockId] = problem;
    const content =
      element.type === 'file_input'
        ? { files: (await upload(site, items, view.user)).map(wireFile) }
        : selection(site, element, items.map(String));
    state.values[blockId] = { [element.action_id ?? '']: { type: element.type, ...content } };
  }
  return state;
}

/** How Slack reports what was typed or picked in one element. */
export function selection({ workspace }: Site, element: Control | Field, items: string[]): Json {
  const [first = null] = items;
  switch (element.type) {
    case 'static_select':
    case 'radio_buttons':
    case 'overflow':
      return { selected_option: first && optionFor(element.options, first) };
    case 'multi_static_select':
    case 'checkboxes':
      return { selected_options: items.map((item) => optionFor(element.options, item)) };
    case 'datepicker':
      return { selected_date: first };
    case 'users_select':
      return { selected_user: first && workspace.user(first).id };
    case 'conversations_select':
      return { selected_conversation: first && workspace.channel(first).id };
    case 'button':
      return { text: element.text, value: element.value, style: element.style };
    default:
      return { value: first };
  }
}

function keysOf({ block_id = '', element, label }: BlockOf<'input'>): string[] {
  return [block_id, element.action_id ?? '', label.text];
}

function optionFor(options: Option[], wanted: string): Option {
  const option = options.find(({ value }) => value === wanted) ?? options.find(({ text }) => text.text === wanted);
  if (!option)
    throw new Error(`"${wanted}" is not among the options: ${options.map(({ value }) => value).join(', ')}.`);
  return option;
}

function upload({ files }: Site, items: (number | Upload)[], user: string): Promise<SlackFile[]> {
  return Promise.all(items.filter((item) => typeof item !== 'number').map((item) => files.add(item, user)));
}

function problemWith({ element, optional }: BlockOf<'input'>, items: (number | Upload)[]): string | undefined {
  if (items.length === 0) return optional ? undefined : 'Please complete this required field.';
  if (element.type === 'number_input') return numberProblem(element, Number(items[0]));
  if (element.type === 'file_input' && items.length > (element.max_files ?? 10)) {
    return `Attach at most ${element.max_files ?? 10}.`;
  }
  if (element.type === 'plain_text_input' && String(items[0]).length > (element.max_length ?? 3000)) {
    return `Enter at most ${element.max_length ?? 3000} characters.`;
  }
  return undefined;
}

function numberProblem(element: Extract<Field, { type: 'number_input' }>, value: number): string | undefined {
  if (!Number.isFinite(value)) return 'Enter a number.';
  if (!element.is_decimal_allowed && !Number.isInteger(value)) return 'Enter a whole number.';
  if (value < Number(element.min_value)) return `Enter ${element.min_value} or more.`;
  if (value > Number(element.max_value)) return `Enter ${element.max_value} or less.`;
  return undefined;
}
