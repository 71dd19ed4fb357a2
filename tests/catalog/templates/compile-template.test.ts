import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { templateFileSchema } from '../../../bot/catalog/templates/file-schema.ts';
import { MAX_STEPS } from '../../../bot/catalog/templates/step-spec.ts';
import { file } from '../../../bot/skill-api/index.ts';
import { compile } from './fixture.ts';

function load(body: string) {
  const { template, problems } = compile(body);
  if (!template) throw new Error(JSON.stringify(problems));
  return { ...template, step: Object.fromEntries(template.steps.map((step) => [step.name, step])) };
}

test('the documented two-step template compiles to two calls, the second after the first', () => {
  const { steps, parameters } = load(`parameters:
  - { name: service, type: string, required: true }
steps:
  - name: find
    skill: oncall.lookup@^1
    input: { service: "{{ service }}" }
    on_error: retry        # fail (default) | retry | skip | rollback | pause
    max_retries: 2
  - name: tell
    skill: slack.send_notification
    needs: [find]          # optional: a reference to a step is already a dependency
    input: { to: "{{ steps.find.output.user }}", text: "Please look at {{ service }}" }`);

  const call = { kind: 'call', author: 'template', input: expect.any(Object) };
  expect(parameters).toEqual({
    type: 'object',
    properties: { service: { type: 'string' } },
    required: ['service'],
    additionalProperties: false,
  });
  expect(steps).toStrictEqual([
    { ...call, name: 'find', skill: 'oncall.lookup@^1', needs: [], onError: 'fail', maxRetries: 2 },
    { ...call, name: 'tell', skill: 'slack.send_notification', needs: ['find'] },
  ]);
});

test('parameters compile to the schemas that forms and the gate read', () => {
  const { parameters } = load(`steps: [{ name: a, sleep: 1s }]
parameters:
  - { name: one, type: file, accept: [csv], description: A table. }
  - { name: many, type: files, required: true, max: 3 }
  - { name: note, type: text, min: 2 }
  - { name: sizes, type: array, enum: [s, m], default: [s], required: true }
  - { name: who, type: user }
  - { name: pin, type: integer, sensitive: true, min: 0 }`);

  const { $schema: _draft, ...asInSkills } = z.toJSONSchema(file('A table.', ['csv']), { io: 'input' });
  expect(parameters.required).toEqual(['many']);
  expect(parameters.properties).toEqual({
    one: asInSkills,
    many: { type: 'array', items: expect.objectContaining({ format: 'file' }), minItems: 1, maxItems: 3 },
    note: { type: 'string', 'x-multiline': true, minLength: 2 },
    sizes: { type: 'array', items: { enum: ['s', 'm'] }, default: ['s'] },
    who: { type: 'string', 'x-slack': 'user' },
    pin: { type: 'integer', minimum: 0, writeOnly: true },
  });
});

test('a template can say what it is not for, as the routing check asks of it', () => {
  expect(load('not_for: One call (any.thing).\nsteps: [{ name: a, skill: any.thing }]').not_for).toContain('any.thing');
});

test("a group's members inherit its needs, condition, approvers and tolerance of failure", () => {
  const { step, show } = load(`approval: { by: [U1] }
show: [group]
steps:
  - { name: a, skill: any.thing }
  - { name: b, skill: any.thing }
  - name: group
    needs: [a]
    if: steps.b.output.go
    results: partial
    approval: { by: [U2] }
    parallel:
      - { name: plain, skill: any.thing }
      - { name: strict, skill: any.thing, on_error: fail, if: false }
      - { name: each, skill: any.thing, for_each: [1, 2], if: item > 1, on_error: retry }`);

  const condition = '{{ steps.b.output.go }}';
  expect(step.a).toMatchObject({ approvers: ['U1'] });
  expect(step.plain).toMatchObject({ needs: ['a', 'b'], if: condition, onError: 'skip', approvers: ['U2'] });
  expect(step.strict).toMatchObject({ if: [condition, '{{ false }}'], onError: 'fail' });
  expect(step.each).toMatchObject({
    if: condition,
    concurrency: 4,
    call: { if: '{{ item > 1 }}', onError: 'skip', maxRetries: 2 },
  });
  expect(step.group).toMatchObject({
    members: ['plain', 'strict', 'each'],
    needs: ['a', 'b', 'plain', 'strict', 'each'],
  });
  expect(show).toEqual(['plain', 'strict', 'each']);
});

test('a reference is a dependency wherever in a step it stands', () => {
  const { step } = load(`steps:
${[...'abcde'].map((name) => `  - { name: ${name}, skill: any.thing }`).join('\n')}
  - name: call
    skill: any.thing
    if: steps.a.status == 'completed'
    for_each: "{{ steps.b.output.list }}"
    input: { deep: [{ x: "{{ item | default: steps.c.message }}" }] }
    fallback: { skill: any.thing, input: { x: "{{ steps.d.output[steps.e.message] }}" } }
  - { name: wait, sleep: "{{ steps.a.output.span }}" }
finally:
  - { name: ask, ask: { question: "Keep {{ steps.call.output[0].id }}?", type: boolean } }`);

  expect(step.call?.needs).toEqual([...'abcde']);
  expect(step.wait?.needs).toEqual(['a']);
  expect(step.ask).toMatchObject({ needs: ['call'], finally: true, schema: { type: 'boolean' } });
});

test("a model's text is marked through calls, groups, items and fallbacks, but a status is not", () => {
  const { step } = load(`steps:
  - { name: last, skill: any.thing, input: { a: "{{ steps.each.output }}", b: "{{ steps.model.status }}", c: "{{ steps.value.output }}" } }
  - { name: each, skill: any.thing, for_each: "{{ steps.group.output.echo.list }}", input: { a: "{{ item }}", b: "{{ index }}" } }
  - { name: group, parallel: [{ name: echo, skill: any.thing, input: { a: "{{ steps.model.message }}", b: 1 } }] }
  - { name: value, skill: any.thing, fallback: { value: "{{ steps.model.output }}" } }
  - { name: model, skill: text.summarize, input: { text: hello } }`);

  expect(step.model).not.toHaveProperty('modelWritten');
  expect(step.echo).toMatchObject({ modelWritten: ['a'] });
  expect(step.each).toMatchObject({ call: { modelWritten: ['a'] } });
  expect(step.last).toMatchObject({ modelWritten: ['a', 'c'] });
});

test.each([
  ['{ name: a, skill: paid.api }', ['the secret API_KEY']],
  ['{ name: a, skill: paid.api, on_error: skip }', []],
  ['{ name: a, skill: paid.api, optional: true }', []],
  ['{ name: a, skill: paid.api, if: run.thread }', []],
  ['{ name: g, results: partial, parallel: [{ name: a, skill: paid.api }] }', ['the secret API_KEY']],
  ['{ name: g, results: partial, parallel: [{ name: a, skill: paid.api }, { name: b, skill: any.thing }] }', []],
])('a template is off only if it cannot do without a skill that is off: %s', (step, lacks) => {
  expect(load(`steps: [${step}]`).lacks).toEqual(lacks);
});

test('the digest follows what a template does, and not its comments', () => {
  const digests = ['1s }]', '1s }] # a comment', '2s }]'].map((end) => load(`steps: [{ name: a, sleep: ${end}`).digest);
  expect(digests[1]).toBe(digests[0]);
  expect(digests[2]).not.toBe(digests[0]);
});

test('a chain as long as the limit loads, and one step more or a cycle through it is refused', () => {
  const link = (from: number, to: number) =>
    `  - { name: s${from}, skill: any.thing, input: { x: "{{ steps.s${to}.output }}" } }`;
  const chain = ['steps:', ...Array.from({ length: MAX_STEPS - 1 }, (_, at) => link(at, at + 1))].join('\n');
  const end = `  - { name: s${MAX_STEPS - 1}, skill: text.summarize, input: { text: a } }`;

  expect(load(`${chain}\n${end}`).step.s0).toMatchObject({ needs: ['s1'], modelWritten: ['x'] });
  expect(compile(`${chain}\n${end}\n${link(MAX_STEPS, 0)}`).problems[0]?.message).toMatch(/the limit is 2000/);
  expect(compile(`${chain}\n${link(MAX_STEPS - 1, 0)}`).problems[0]?.message).toMatch(/s0 → s1 .* … → s0/);
});

test('a random graph loads with exactly its edges, or is refused with a cycle that it really has', () => {
  const graphs = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 2 }), { minLength: 1, maxLength: 8 });
  const property = fc.property(graphs, fc.boolean(), (drawn, byReference) => {
    const edges = new Map(
      drawn.map((to, at) => [`s${at}`, to.filter((it) => it < drawn.length).map((it) => `s${it}`)]),
    );
    const steps = [...edges].map(([name, needs]) => ({
      name,
      skill: 'any.thing',
      ...(byReference ? { input: { x: needs.map((need) => `{{ steps.${need}.output }}`) } } : { needs }),
    }));
    const isEndless = (name: string, depth: number): boolean =>
      depth > edges.size || (edges.get(name) ?? []).some((next) => isEndless(next, depth + 1));

    const { template, problems } = compile(`steps: ${JSON.stringify(steps)}`);
    if (![...edges.keys()].some((name) => isEndless(name, 0))) {
      expect(template?.steps.map(({ name, needs }) => [name, needs])).toEqual([...edges]);
      return;
    }
    const cycle = problems[0]?.message.match(/s\d/g) ?? [];
    expect(cycle.length).toBeGreaterThan(1);
    expect(cycle.at(-1)).toBe(cycle[0]);
    for (const [at, name] of cycle.slice(0, -1).entries()) expect(edges.get(name)).toContain(cycle[at + 1]);
  });
  fc.assert(property, { seed: 3, numRuns: 150 });
});

test('any value under any key gives a template or a problem with a line, and never a crash', () => {
  const stepKeys = 'name needs if skill input on_error fallback for_each sleep ask parallel results approval'.split(
    ' ',
  );
  const values = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.stringMatching(/^\{\{ (steps|run|item)[.a[\]|'0 ]{0,6} \}\}$/),
  );
  const keys = fc.constantFrom(...stepKeys, 'parameters', 'variables', 'lock', 'reply', 'show', 'finally');
  const property = fc.property(keys, values, (key, value) => {
    const [inStep, atTop] = stepKeys.includes(key) ? [{ [key]: value }, ''] : [{}, `${key}: ${JSON.stringify(value)}`];
    const { template, problems } = compile(
      `steps: ${JSON.stringify([{ name: 'a', skill: 'shop.orders', ...inStep }])}\n${atTop}`,
    );
    expect(problems.length === 0).toBe(template !== undefined);
    for (const { line } of problems) expect([3, 4]).toContain(line);
  });
  fc.assert(property, { seed: 4, numRuns: 400 });
});

test('the format converts to a JSON Schema with a description of each key', () => {
  const { properties = {}, required } = z.toJSONSchema(templateFileSchema, { io: 'input' });
  expect(required).toEqual(['template', 'description', 'steps']);
  for (const property of Object.values(properties)) expect(property).toHaveProperty('description');
});

test('a cycle of templates is named in each of its files, and one that leans on it is told so', () => {
  const using = (name: string) => `steps: [{ name: a, template: ${name} }]`;
  const { problems } = compile(using('one'), { one: using('two'), two: using('one') });
  expect(problems.map(({ file, line, message }) => `${file}:${line} ${message}`)).toEqual([
    'sample.yaml:3 These templates use each other in a cycle: one → two → one.',
    'one.yaml:3 These templates use each other in a cycle: one → two → one.',
    'two.yaml:3 These templates use each other in a cycle: one → two → one.',
  ]);
});

test.each([
  [1, /at most 5 deep/],
  [50, /steps, and the limit is 2000/],
])('templates that each use the next %i times are refused at their limit', (width, message) => {
  const using = (name: string) =>
    `steps:\n${Array.from({ length: width }, (_, index) => `  - { name: s${index}, template: ${name} }`).join('\n')}`;
  const chain = {
    t1: using('t2'),
    t2: using('t3'),
    t3: using('t4'),
    t4: using('t5'),
    t5: 'steps: [{ name: a, sleep: 1s }]',
  };
  const { template, problems } = compile(using('t1'), chain);
  expect(template).toBeUndefined();
  expect(problems.map((it) => it.message)).toContainEqual(expect.stringMatching(message));
});

test("a model's text is still known as that inside a template that is given it", () => {
  const inner = `parameters: [{ name: to }, { name: text }]
steps: [{ name: send, skill: slack.send_notification, input: { to: "{{ to }}", text: "{{ text }}" } }]`;
  const { template } = compile(
    `steps:
  - { name: pick, skill: text.summarize, input: { text: Whom? } }
  - { name: tell, template: inner, input: { to: "{{ steps.pick.output.text }}", text: Hello } }`,
    { inner },
  );
  expect(template?.steps.find(({ name }) => name === 'tell.send')).toMatchObject({ modelWritten: ['to'] });
});

test('a comparison that can never hold is warned of, with the values that there are', () => {
  const { template } = compile(`parameters: [{ name: env, enum: [dev, prod] }]
steps:
  - { name: a, sleep: 1s, if: env == 'prod' }
  - { name: b, sleep: 1s, if: steps.a.status == 'success' or env != 'Prod' }`);
  expect(template?.warnings).toMatchObject([
    { line: 6, message: expect.stringContaining("steps.a.status is never 'success'. It is one of: completed") },
    { message: "env is never 'Prod'. It is one of: dev, prod." },
  ]);
});
