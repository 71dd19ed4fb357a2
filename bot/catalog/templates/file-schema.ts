import { z } from 'zod';
import { suggestion } from './suggestion.ts';

/** An object that answers an unknown key with the nearest known one. */
function closed<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const unknownKey = (key: string): string =>
    'ask' in shape && ['to', 'timeout', 'question'].includes(key)
      ? `"${key}" goes inside ask, as in ask: { question, to, timeout }.`
      : `There is no key "${key}". ${suggestion(key, Object.keys(shape))}`;
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? issue.keys.map(unknownKey).join(' ') : undefined),
  });
}

const NAME_RULE = 'must start with a letter and hold up to 64 letters, digits, _ and -.';
const name = z.string().regex(/^[A-Za-z][\w-]{0,63}$/, NAME_RULE);
const text = z.string().min(1);
const texts = z.array(text);
const duration = z.union([text, z.number()]);
const input = z.record(z.string(), z.unknown());
const skill = text.describe('A skill id, with or without a version range: data.data_stats or data.data_stats@^1.');
const approval = closed({
  by: texts.min(1).describe('People or groups. One of them, not the requester, must approve.'),
});

const valueFields = {
  type: z
    .enum('string text number integer boolean date list array object file files table user channel'.split(' '))
    .default('string')
    .describe('text is a string of several lines, and array another name for list.'),
  enum: z.array(z.unknown()).min(1).optional().describe('The values that it takes, or that the items of a list take.'),
  sensitive: z.boolean().optional().describe('Entered in a form, and never shown or stored in the clear.'),
};

const parameter = closed({
  name: name.describe('Expressions read it by this name.'),
  ...valueFields,
  description: text.optional().describe('Shown in the form and to the model.'),
  required: z.boolean().optional().describe('Without it, a parameter that is not given reads as null.'),
  default: z.unknown().optional().describe('The value when none is given. It is not an expression.'),
  min: z.number().optional().describe('The least value, length or number of items.'),
  max: z.number().optional().describe('The greatest value, length or number of items.'),
  accept: texts.optional().describe('The file extensions that it takes, such as [csv, xlsx].'),
});

const fallback = closed({
  skill: skill.optional(),
  input: input.optional().describe("The fallback skill's arguments. Default: the step's own."),
  value: z.unknown().optional().describe("Stands in for the step's output."),
});

const ask = closed({
  question: text.describe('What is asked.'),
  to: z
    .union([text, texts.min(1)])
    .optional()
    .describe('Who may answer, named as in a rule. Default: the requester.'),
  timeout: duration.optional().describe("With no answer after this long, the step's on_error applies."),
  ...valueFields,
});

const stepFields = {
  name: name.describe('Expressions read its result as steps.NAME.output.'),
  needs: z.union([text, texts]).optional().describe('Steps that must end first, beside those that it reads.'),
  if: z.union([text, z.boolean()]).optional().describe('The step is skipped unless this expression holds.'),
  approval: approval.optional().describe("Who else must approve this step's effect, instead of the template's."),

  skill: skill.optional(),
  template: name.optional().describe('Another template, whose steps become part of this run.'),
  input: input.nullish().describe('The arguments of the skill or template. Any text in them may hold expressions.'),
  on_error: z
    .enum(['fail', 'retry', 'skip', 'pause', 'rollback', 'fallback'])
    .optional()
    .describe("What a failure leads to. Default: the skill's own retries and fallback, and then the run fails."),
  max_retries: z.int().min(0).max(100).optional().describe('Further attempts. Default: 2 with on_error: retry.'),
  retry_timeouts: z.boolean().optional().describe('Also retries a timeout, if the call is safe to repeat.'),
  fallback: fallback.optional().describe('Another skill, or a value, for when the step fails.'),
  optional: z.boolean().optional().describe('While its skill is off, it is left out, as by a false if.'),
  preapproved: z.boolean().optional().describe('The first approval covers it, whatever its arguments turn out to be.'),
  for_each: z.unknown().optional().describe('A list. The skill is called for each item, with item and index set.'),
  concurrency: z.int().positive().optional().describe('How many calls of a for_each run at once. Default: 4.'),
  until: text.optional().describe('Repeats a call that has no effect until this expression over its output holds.'),
  every: duration.optional().describe('The wait between the tries of an until, at least 1s. Default: 30s.'),
  max_tries: z.int().min(1).max(1_000).optional().describe('After this many tries of an until, it fails. Default: 20.'),

  sleep: duration.optional().describe('Waits this long, such as 30s or 2h.'),
  ask: ask.optional().describe('Asks a person for steps.NAME.output.value.'),
  results: z.enum(['all', 'partial']).optional().describe('With partial, a parallel step that fails is skipped.'),
};

export interface FileStep extends z.output<z.ZodObject<typeof stepFields>> {
  parallel?: FileStep[];
}

const step: z.ZodType<FileStep> = closed({
  ...stepFields,
  parallel: z
    .array(z.lazy(() => step))
    .min(1)
    .optional()
    .describe('Steps that run at once, and that others can wait for under one name.'),
});

/** The shape of a template's YAML file. */
export const templateFileSchema = closed({
  template: name.describe('The name by which people start it.'),
  description: text.describe('What it does and when to use it.'),
  not_for: text.optional().describe('When to use something else instead, and its name.'),
  keywords: texts.default([]).describe('Words and phrases that suggest it.'),
  patterns: texts
    .default([])
    .describe('Regular expressions that start it without a model. Named groups fill parameters.'),
  examples: texts.default([]).describe('Requests as people would type them.'),
  owner: text.optional().describe('The Slack user id of whoever is told when it uses a deprecated skill.'),
  parameters: z.array(parameter).default([]).describe('What the requester gives.'),
  variables: z
    .record(name, z.unknown(), { error: (issue) => (issue.code === 'invalid_key' ? NAME_RULE : undefined) })
    .default({})
    .describe('Worked out once, in order, from the parameters, run and earlier variables.'),
  lock: text.optional().describe('Runs whose lock has the same name take turns. It may hold expressions.'),
  approval: approval.optional().describe('Who else must approve each step that has an effect.'),
  steps: z.array(step).min(1).describe('Steps with no dependency between them run at the same time.'),
  finally: z.array(step).default([]).describe('Steps that run last, however the others ended.'),
  output: input.optional().describe('What a template that uses this one reads as steps.NAME.output.'),
  reply: text.optional().describe("The answer of a completed run. Default: the shown steps' own messages."),
  show: texts.optional().describe('The steps whose results and files go with the answer.'),
});

export type TemplateFile = z.output<typeof templateFileSchema>;
export type FileParameter = z.output<typeof parameter>;
