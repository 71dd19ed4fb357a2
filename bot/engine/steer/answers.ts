import { parseWords, valuesOfPairs } from '../../catalog/arguments/parse-words.ts';
import { fileArity, type Input, type JsonSchema } from '../../catalog/registry/json-schema.ts';
import { list, say } from '../../language/line.ts';
import { isNo, isYes } from '../../planner/stock-phrases.ts';
import { hideTypedSecrets } from '../../planner/typed-secrets.ts';
import type { Attachment } from '../record/request.ts';
import { type AskedPrompt, openPrompts, questionFor, type Run, takesAnswer } from '../record/run.ts';
import { allTools } from '../rights/offered.ts';
import { type Filled, fillForm, type Given } from './form.ts';
import { no, type Ruling, type Steerer, type Steering, yes } from './steering.ts';
import { onPrompt } from './who-may.ts';

type Answering = Extract<Steering, { do: 'fill' | 'reply' }>;

const DECLINED = { type: 'halted', kind: 'cancelled', message: say('halt.nothingDone') } as const;

export function answer(steerer: Steerer, steering: Answering): Ruling {
  const { core, run, person } = steerer;
  const source = steering.do === 'reply' ? steering.source : undefined;
  if (source && run.prompts.some((asked) => asked.answer?.source === source)) return yes(say('steer.gotIt'));
  const id = steering.prompt ?? (questionFor(run, person.id) ?? openQuestion(run))?.id;

  return onPrompt(steerer, id, ({ id: prompt, prompt: question }) => {
    if (!takesAnswer(question)) return no(say('steer.notAQuestion'));
    const { fields, reading } = question;
    const answered = { type: 'answered', prompt, by: person.id, source } as const;
    if (steering.do === 'reply' && (reading || !fields)) {
      if (reading && isNo(steering.text)) return yes(say('steer.cancelled'), { ...DECLINED, by: person.id });
      const [text = '', ...quoted] = [steering.text, ...(steering.quoted ?? [])].map((it) =>
        hideTypedSecrets(it, allTools(core.catalog())),
      );
      return yes(say('steer.gotIt'), { ...answered, text, quoted, values: {}, attachments: steering.attachments });
    }
    if (!fields) return no(say('steer.takesWords'));
    const isSensitive = Object.values(fields.properties ?? {}).some((field) => field.writeOnly);
    if (steering.do === 'reply' && isSensitive) return no(say('steer.sensitive'));
    const { values, attachments, errors, repairs } = fill(steerer, fields, reading?.values ?? {}, steering);
    if (Object.keys(errors).length > 0) return { ...no(list('sentences', Object.values(errors))), errors };
    return yes(say('steer.gotIt'), { ...answered, text: '', values, attachments, repairs });
  });
}

/** A form comes back whole, so what it lacks was cleared. A command line gives only what changes. */
function fill({ core, run, person }: Steerer, fields: JsonSchema, prefilled: Input, steering: Answering): Filled {
  const given = steering.do === 'fill' ? steering.given : readReply(fields, steering.text, steering.attachments);
  const hasField = ([name]: [string, unknown]): boolean => Object.hasOwn(fields.properties ?? {}, name);
  const shown = steering.prompt === undefined ? Object.entries(prefilled).filter(hasField) : [];
  const values = { ...Object.fromEntries(shown), ...given.values };
  const filled = fillForm(core, run.id, person.timezone, { input: fields }, { ...given, values });
  const hidden = Object.entries(prefilled).filter((entry) => !hasField(entry));
  return { ...filled, values: { ...Object.fromEntries(hidden), ...filled.values } };
}

function openQuestion(run: Run): AskedPrompt | undefined {
  return openPrompts(run).find(({ prompt }) => takesAnswer(prompt));
}

/** A typed reply is `name=value` pairs or, where one value is wanted, that value. */
function readReply({ properties = {} }: JsonSchema, text: string, attachments: Attachment[]): Given {
  const { pairs } = parseWords(text);
  const [only, ...others] = Object.keys(properties).filter((name) => !fileArity(properties[name]));
  const isBare = only !== undefined && others.length === 0 && text !== '' && !pairs.some(([name]) => name === only);
  // In "yes, I'll take it" the first clause is the answer. "No problem" is no such clause.
  const clause = text.split(/[,.!，。！]/)[0] ?? '';
  const isSaid =
    only !== undefined &&
    properties[only]?.type === 'boolean' &&
    (isYes(clause) || isNo(clause)) &&
    !/\bbut\b|但/i.test(text);
  return { values: isBare ? { [only]: isSaid ? isYes(clause) : text } : valuesOfPairs(pairs), attachments };
}
