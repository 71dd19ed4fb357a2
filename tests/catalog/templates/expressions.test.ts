import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { evaluate, holds, referencedSteps } from '../../../bot/catalog/templates/expressions.ts';
import { renamed } from '../../../bot/catalog/templates/rename.ts';
import { syntaxFault } from '../../../bot/catalog/templates/syntax-fault.ts';

const settings = { seed: 5, numRuns: 200 };
const json = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));

test('one whole expression gives its value unchanged', () => {
  fc.assert(
    fc.property(json, (x) => void expect(evaluate({ a: ['{{ x }}'] }, { x })).toEqual({ a: [x] })),
    settings,
  );
});

test('a value that looks like an expression stays text', () => {
  const texts = fc
    .array(fc.constantFrom('{{', '}}', ' secret ', '{%', '%}', '$&', '\\', '"', '<b>'))
    .map((it) => it.join(''));
  fc.assert(
    fc.property(texts, (x) => void expect(evaluate('<{{ x }}>', { x, secret: 'no' })).toBe(`<${x}>`)),
    settings,
  );
});

test('text is compared with a number only if it plainly is one', () => {
  expect(holds('{{ x > 1000 }}', { x: '1200' })).toBe(true);
  expect(() => holds('{{ x > 1000 }}', { x: '1,200' })).toThrow('> needs a number, but got "1,200"');
});

test('comparisons of numbers agree with arithmetic', () => {
  const small = fc.integer({ min: -3, max: 3 });
  const property = fc.property(small, small, (a, b) => {
    const results = ['==', '!=', '<', '<=', '>', '>='].map((operator) => holds(`{{ a ${operator} b }}`, { a, b }));
    expect(results).toEqual([a === b, a !== b, a < b, a <= b, a > b, a >= b]);
  });
  fc.assert(property, settings);
});

test('an expression that parses needs no step but those that it is known to read', () => {
  const operand = fc.constantFrom('steps.a.output', "steps['b'].output", 'steps.c.output[steps.a.output]', '1', "'x'");
  const joint = fc.constantFrom(
    ' == ',
    ' and ',
    ' or not ',
    ' contains ',
    ' | default: ',
    ' | append: ',
    ' ',
    ' }}{{ ',
  );
  const steps: Record<string, unknown> = { a: { output: 'k' }, b: { output: 2 }, c: { output: { k: 'found' } } };
  const property = fc.property(fc.array(fc.tuple(operand, joint), { maxLength: 3 }), operand, (pairs, last) => {
    const text = `{{ ${pairs.flat().join('')}${last} }}`;
    fc.pre(syntaxFault(text) === undefined);
    const needed = Object.fromEntries(referencedSteps(text).map((name) => [name, steps[name]]));
    expect(evaluate(text, { steps: needed })).toEqual(evaluate(text, { steps }));
  });
  fc.assert(property, settings);
});

test.each([[null], [''], [[]], [{}], [undefined]])('%j is empty', (x) => {
  expect([
    holds('{{ x == empty }}', { x }),
    holds('{{ empty == x }}', { x }),
    holds('{{ x != empty }}', { x }),
  ]).toEqual([true, true, false]);
});

test.each([[0], [false], ['a'], [[0]]])('%j is not empty', (x) => {
  expect(holds('{{ x != empty }}', { x })).toBe(true);
});

test.each([[null], [''], [[]], [0], [false]])('%j does not hold, alone or beside an operator', (x) => {
  const results = ['x', 'x or x', 'x and true', 'not x'].map((condition) => holds(`{{ ${condition} }}`, { x }));
  expect(results).toEqual([false, false, false, true]);
});

test('several conditions hold only together', () => {
  expect([holds(['{{ true }}', '{{ 1 }}'], {}), holds(['{{ true }}', '{{ 0 }}'], {})]).toEqual([true, false]);
});

test('a field can be selected from a list and joined', () => {
  expect(
    evaluate("{{ rows | where: 'ok' | map: 'id' | join: ', ' }}", {
      rows: [{ id: 1, ok: true }, { id: 2 }, { id: 3, ok: true }],
    }),
  ).toBe('1, 3');
});

test.each(['size', 'x.constructor', 'x.__proto__', 'toString', 'gone.deeper[0]'])('%s reads as null', (path) => {
  expect(evaluate(`{{ ${path} }}`, { x: {} })).toBeNull();
});

test.each([
  '{{ (1..999999999) }}',
  `{{ 'aaaaaaaaaa' ${"| replace: 'a', 'aaaaaaaaaa' ".repeat(9)}}}`,
  "{{ 0 | date: '%999999999d' }}",
  '{{ (1..19000000) }}',
  '{{ (1..5000000) | sum }}',
])('an expression cannot use much memory: %s', (text) => {
  expect(() => evaluate(text, {})).toThrow(/limit/);
});

test('a condition that loads means what the usual precedence says', () => {
  const term = fc.tuple(
    fc.constantFrom('', 'not '),
    fc.constantFrom('true', 'false', '(true and false)', '(false or true)'),
  );
  const terms = fc.array(fc.tuple(term, fc.constantFrom(' and ', ' or ')), { maxLength: 4 });
  const property = fc.property(terms, term, (first, last) => {
    const text = [first, last].flat(3).join('');
    const fault = syntaxFault(`{{ ${text} }}`);
    const usual = text
      .replaceAll('(true and false)', 'false')
      .replaceAll('(false or true)', 'true')
      .split(' or ')
      .some((all) => all.split(' and ').every((one) => one === 'true' || one === 'not false'));
    if (fault) expect(fault).toContain('Add parentheses');
    else expect(holds(`{{ ${text} }}`, {})).toBe(usual);
  });
  fc.assert(property, settings);
});

test.each([
  ['(a and b or c) or d', 'two readings'],
  ['(a b) or c', 'not one expression'],
  ['(not a and b) or c', 'cannot open with not'],
  ['(a | upcas) or c', 'upcase'],
  ['a | default: (b and c or d)', 'two readings'],
])('%s is refused with the way to write it', (text, fault) => {
  expect(syntaxFault(`{{ ${text} }}`)).toContain(fault);
});

test('a step that is read inside parentheses is needed', () => {
  expect(referencedSteps('{{ (steps.a.output | size) > 1 or (x and steps.b.output) }}')).toEqual(['a', 'b']);
});

describe.each(['UTC', 'America/New_York', 'Asia/Kolkata'])('on a host in %s', (host) => {
  const run = { timezone: 'Europe/Berlin', started_at: '2026-06-30T22:30:00.000Z' };
  test.each([
    ["'2026-03-04 02:00' | date: '%Y-%m-%d %H:%M %z'", '2026-03-04 02:00 +0100'],
    ["'2026-03-08T02:30' | date: '%-d %b %H:%M %s'", '8 Mar 02:30 1772933400'],
    ["'2026-03-04 02:00' | date: '%d %H:%M %Z', 'Asia/Tokyo'", '04 10:00 Asia/Tokyo'],
    ["'2026-03-04' | date: '%A %-d %B', 'America/Los_Angeles'", 'Wednesday 4 March'],
    ["'March 4, 2026 2:00 pm' | date: '%c'", '3/4/2026, 2:00:00 PM'],
    ["'2026-03-04T23:30:00-05:00' | date: '%d %H:%M'", '05 05:30'],
    ["'now' | date: '%Y-%m-%d %H:%M'", '2026-07-01 00:30'],
    ["'now' | date: '%d %H:%M', 0", '30 22:30'],
    ["0 | date: '%Y %H'", '1970 01'],
    ["'soon' | date: '%Y'", 'soon'],
    ["missing | date: '%Y'", null],
  ])('%s is %s', (text, expected) => {
    vi.stubEnv('TZ', host);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(evaluate(`{{ ${text} }}`, { run })).toBe(expected);
  });
});

test.each([
  ['{% for x in list %}{{ x }}{% if not forloop.last %}, {% endif %}{% endfor %}', 'a, b, c'],
  ['Top:\n  {% for x in list limit: 2 %}\n{{ forloop.index }}. {{ x }}\n  {% endfor %}\nEnd', 'Top:\n1. a\n2. b\nEnd'],
  ['{% for x in (list | reverse) %}{{ x }}{% endfor %}{{ x }}', 'cbaouter'],
  ['{% for x in missing %}{{ x }}{% else %}None.{% endfor %}', 'None.'],
  ['{% if none %}1{% elsif (list | size) > 2 %}2{% else %}3{% endif %}', '2'],
])('%j gives %j', (text, expected) => {
  expect(syntaxFault(text)).toBeUndefined();
  expect(evaluate(text, { list: ['a', 'b', 'c'], none: [], x: 'outer' })).toBe(expected);
});

test.each([
  '{% for a in (1..200) %}{% for b in (1..200) %}{% endfor %}{% endfor %}',
  '{% for a in (1..999999999) %}{% endfor %}',
  '{% for a in (1..9000) %}{{ big }}{% endfor %}',
  "{% for a in (1..9000) %}{% if big contains 'y' %}{% endif %}{% endfor %}",
  `{% for a in (1..9000) %}${'{% if a %}{% endif %}'.repeat(2_000)}{% endfor %}`,
])('a loop cannot take much time or memory (%#)', (text) => {
  expect(() => evaluate(text, { big: 'x'.repeat(1_000_000) })).toThrow(/limit/);
});

test("an inner template's text reads the same once its names are changed", () => {
  const operand = fc.constantFrom(
    'a',
    'a-b',
    "'a'",
    'o.a',
    'o[a]',
    "['a']",
    'steps.s.output',
    "steps[ 's' ].output",
    'n',
  );
  const output = fc.tuple(operand, fc.constantFrom(' | append: ', ' == ', ' | default: '), operand);
  const part = fc.oneof(
    output.map((it) => `{{${it.join('')} }}`),
    operand.map((it) => `{% if ${it} %}\n{{ ${it} }}{% elsif a %}a{% endif %}`),
    operand.map((it) => `{% for a in (1..n) %}{{ a }}{{ ${it} }}{% endfor %}`),
    fc.constantFrom('a ', '\n', '\r\n', '日本 steps.s '),
  );
  const values = { a: 'k', 'a-b': 'dash', o: { a: 1, k: 2 }, n: 2 };
  const renaming = { prefix: 'p.', values: new Map(Object.keys(values).map((name) => [name, `['p.${name}']`])) };
  const outer = Object.fromEntries(Object.entries(values).map(([name, value]) => [`p.${name}`, value]));
  const property = fc.property(fc.array(part, { maxLength: 5 }), (parts) => {
    const text = parts.join('');
    expect(evaluate(renamed(text, renaming), { ...outer, a: 'wrong', steps: { 'p.s': { output: 7 } } })).toEqual(
      evaluate(text, { ...values, steps: { s: { output: 7 } } }),
    );
  });
  fc.assert(property, settings);
});
