import { formFor } from '../../../catalog/arguments/form-schema.ts';
import { fileArity, type JsonSchema } from '../../../catalog/registry/json-schema.ts';
import { asText } from '../../../catalog/templates/expressions.ts';
import type { Reading, Tool } from '../../../planner/planner.ts';
import { lacking, withoutFiles } from '../../../planner/reading.ts';
import type { Prompt } from '../../record/events.ts';

/** Slack cuts a longer value, so it stays out of the form and is kept as it is. */
const MAX_FIELD_CHARACTERS = 3_000;
const MAX_FIELDS = 90;

type Question = Extract<Prompt, { kind: 'question' }>;

/** The form in which a reading can be corrected, and what it is prefilled with. */
export function readingForm(reading: Reading, tool: Tool): Pick<Question, 'fields' | 'reading'> {
  const input = reading.nominations[0]?.input ?? {};
  const values = withoutFiles(tool, input);
  const { properties = {}, required = [] } = tool.input;
  const names = Object.keys(properties)
    .filter((name) => !tool.sensitive?.includes(name) && asText(values[name]).length <= MAX_FIELD_CHARACTERS)
    .slice(0, MAX_FIELDS);
  const isNeeded = (name: string): boolean => required.includes(name) && !(fileArity(properties[name]) && input[name]);
  const fields: JsonSchema = { ...formFor(tool.input, names), required: names.filter(isNeeded) };
  return {
    fields: names.length > 0 ? fields : undefined,
    reading: { values, isReady: lacking(reading, tool).length === 0 },
  };
}
