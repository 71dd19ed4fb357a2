import { expandFiles } from '../../../bot/catalog/registry/file-shorthand.ts';
import { Registry, type Skill } from '../../../bot/catalog/registry/registry.ts';
import { compileAll } from '../../../bot/catalog/templates/compile-all.ts';
import { readTemplateFile } from '../../../bot/catalog/templates/read-file.ts';
import { type Declaration, declarationSchema } from '../../../bot/skill-api/declaration.ts';

const text = { type: 'string' };
const closed = (properties: object, required: string[] = []) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

export function skill(id: string, fields: object = {}, rest: Partial<Skill> = {}): Skill {
  const [domain = '', name = ''] = id.split('.');
  const base: Declaration = {
    version: '1.0.0',
    description: id,
    effect: 'none',
    input: { type: 'object' },
    output: { type: 'object' },
  };
  const manifest = { ...declarationSchema.parse({ ...base, ...fields }), id, domain, name, display_name: name };
  return { manifest, isDefault: true, lacks: [], source: { kind: 'builtin' }, ...rest };
}

export const registry = new Registry([
  skill('any.thing'),
  skill(
    'oncall.lookup',
    { input: { type: 'object', properties: { service: text }, required: ['service'] } },
    { source: { kind: 'process', runtime: 'program', folder: '', command: [], digest: '' } },
  ),
  skill('slack.send_notification', { input: closed({ to: text, text }, ['to', 'text']), aliases: { to: ['channel'] } }),
  skill('text.summarize', { tags: ['model'], input: closed({ text }, ['text']), output: closed({ text }) }),
  skill('shop.orders', {
    input: closed({
      limit: { type: 'integer', maximum: 100 },
      token: text,
      tags: { type: 'array', items: text },
      table: expandFiles({ type: 'file' }),
    }),
    output: closed({
      count: { type: 'integer' },
      orders: { type: 'array', items: closed({ id: text, total: { type: 'number' } }) },
    }),
    sensitive: ['token'],
  }),
  skill('shop.refund', { effect: 'irreversible' }),
  skill('zod.object', { input: { type: 'object', properties: { overwrite: { type: 'boolean' } } } }),
  skill('paid.api', {}, { lacks: ['the secret API_KEY'] }),
  skill('old.api', { deprecated: 'Use any.thing.' }),
]);

/** `body` starts at line 3. */
export function source(body: string, name = 'sample') {
  return `template: ${name}\ndescription: A sample.\n${body}\n`;
}

/** `others` are the bodies of further templates, by name. */
export function compile(body: string, others: Record<string, string> = {}) {
  const sources = Object.entries({ sample: body, ...others }).map(([name, text]) => {
    const file = `${name}.yaml`;
    return { ...readTemplateFile(file, source(text, name)), name, file };
  });
  const templates = compileAll(new Map(sources.map((it) => [it.name, it])), registry);
  return { template: templates.find(({ name }) => name === 'sample'), problems: sources.flatMap((it) => it.problems) };
}
