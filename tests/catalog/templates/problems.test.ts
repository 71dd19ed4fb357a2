import { expect, test } from 'vitest';
import { compile } from './fixture.ts';

const PRELUDE = `parameters:
  - { name: who }
  - { name: count, type: integer }
  - { name: key, sensitive: true }
steps:
  - { name: orders, skill: shop.orders }
  - { name: secret, ask: { question: Code?, sensitive: true } }`;

/** A further step, with each part on a line of its own. */
const step = (...lines: string[]) => `${PRELUDE}\n  - name: next\n${lines.map((line) => `    ${line}`).join('\n')}`;
const reads = (expression: string) => step('skill: any.thing', `input: { x: "${expression}" } #!`);
const orders = (input: string) => step('skill: shop.orders', 'input:', `  ${input} #!`);
const INNER = `parameters: [{ name: size, type: integer, required: true }]
lock: "size-{{ size }}"
steps: [{ name: orders, skill: shop.orders }]
output: { count: "{{ steps.orders.output.count }}" }`;
const ONE_STEP = 'steps: [{ name: a, skill: any.thing }]';

// `#!` marks the line that the problem must name.
test.each([
  ['bad YAML', step('skill: any.thing', 'skill: any.thing #!'), /not valid YAML: Map keys must be unique/],
  ['an unquoted expression', orders('limit: {{ count }}'), /Put quotes/],
  ['an unquoted expression before text', orders('token: {{ who }} and more'), /Put quotes/],
  ['an unquoted expression in a flow map', step('skill: any.thing', 'input: { x: hi {{ who }} } #!'), /Put quotes/],
  ['an unknown key', step('skill: any.thing', 'on_eror: skip #!'), /no key "on_eror". Did you mean on_error\?/],
  ['an unknown top-level key', `${ONE_STEP}\nparamters: [] #!`, /Did you mean parameters\?/],
  ['an unknown key in a group', step('parallel:', '  - name: m', '    skil: any.thing #!'), /Did you mean skill\?/],
  ['an unknown policy', step('skill: any.thing', 'on_error: ignore #!'), /one of fail, retry/],
  ['a step of two kinds', 'steps:\n  - { name: a, skill: any.thing, sleep: 1s } #!', /has skill and sleep/],
  ['a key of another kind', step('sleep: 1s', 'on_error: skip #!'), /only for a step with skill/],
  ['an empty fallback', step('skill: any.thing', 'fallback: {} #!'), /must be \{ skill, input \} or/],
  ['a missing fallback', step('skill: any.thing', 'on_error: fallback #!'), /no fallback of its own/],
  ['a repeated step', `${PRELUDE}\nfinally:\n  - { name: orders, sleep: 1s } #!`, /already a step named "orders"/],
  ['a variable named as a parameter', `${PRELUDE}\nvariables:\n  who: 1 #!`, /already a parameter or variable/],
  ['a reserved name', `${ONE_STEP}\nparameters:\n  - name: run #!`, /reserved/],
  ['a name that expressions cannot hold', `${ONE_STEP}\nvariables:\n  a b: 1 #!`, /must start with a letter/],
  ['a bad pattern', `${ONE_STEP}\npatterns: ["("] #!`, /Invalid regular expression/],
  [
    'a cycle',
    'steps:\n  - { name: a, sleep: 1s, needs: b } #!\n  - { name: b, sleep: 1s, if: steps.a.status }',
    /a → b → a/,
  ],
  ['a member that needs its group', step('parallel:', '  - { name: m, sleep: 1s, needs: next } #!'), /m → next → m/],
  ['an unknown need', step('sleep: 1s', 'needs: [order] #!'), /no step "order". Did you mean orders\?/],
  ['an unknown step to show', `${PRELUDE}\nshow: [order] #!`, /Did you mean orders\?/],
  [
    'a need of a finally step',
    `${step('sleep: 1s', 'needs: [last] #!')}\nfinally: [{ name: last, sleep: 1s }]`,
    /is a finally step/,
  ],
  ['an unknown skill', step('skill: shop.order #!'), /Did you mean shop.orders\?/],
  [
    'an unknown fallback skill',
    step('skill: any.thing', 'fallback: { skill: shop.order } #!'),
    /no skill "shop.order"/,
  ],
  ['a version that is not there', step('skill: shop.orders@^2 #!'), /No version fits/],
  ['an unknown skill parameter', orders('limt: 3'), /no parameter "limt". Did you mean limit\?/],
  [
    'a parameter that zod would drop',
    step('skill: zod.object', 'input: { overwirte: false } #!'),
    /Did you mean overwrite\?/,
  ],
  ['an alias', step('skill: slack.send_notification', 'input: { to: a, text: b, channel: c } #!'), /Did you mean to\?/],
  ['a missing skill parameter', step('skill: oncall.lookup', 'input: {} #!'), /needs service: text/],
  ['an unknown parameter', reads('{{ whoo }}'), /Did you mean who\?/],
  ['an unknown parameter of a filter', reads('{{ who | default: constructor }}'), /no parameter or earlier variable/],
  ['an unknown step', reads('{{ steps.order.output }}'), /no step "order"/],
  ['a computed step', reads('{{ steps[who].output }}'), /Name the step outright/],
  ['a forgotten output', reads('{{ steps.orders.count }}'), /steps.orders has no "count". There are: output, status/],
  ['an unknown output field', reads('{{ steps.orders.output.orders[0].totl }}'), /Did you mean total\?/],
  ['a field of a list', reads('{{ steps.orders.output.orders.id }}'), /\| map: 'id'/],
  ['an unknown run field', reads('{{ run.usr }}'), /Did you mean user\?/],
  ['item outside for_each', reads('{{ item }}'), /only set in .* for_each/],
  [
    'an unknown field of an item',
    step('skill: any.thing', 'for_each: "{{ steps.orders.output.orders }}"', 'if: item.totl #!'),
    /Did you mean total\?/,
  ],
  ['a variable that reads a step', `${PRELUDE}\nvariables:\n  x: "{{ steps.orders.output }}" #!`, /cannot read steps/],
  ['a variable that reads a later one', `${PRELUDE}\nvariables:\n  x: "{{ y }}" #!\n  y: 1`, /earlier variable "y"/],
  ['a lock that reads a step', `${PRELUDE}\nlock: "{{ steps.orders.status }}" #!`, /cannot read steps/],
  ['a reply that reads nothing', `${PRELUDE}\nreply: "{{ nobody }}" #!`, /no parameter/],
  ['an unclosed expression', reads('{{ who'), /not closed/],
  ['an unknown operator', reads('{{ who && count }}'), /The operators are/],
  ['a missing operand', reads('{{ who == }}'), /not one expression/],
  ['a missing operator', reads('{{ who count }}'), /not one expression/],
  ['an unknown filter', reads('{{ who | upcas }}'), /Did you mean upcase\?/],
  ['another tag', reads("{% include 'x' %}"), /tag "include" not found. The tags are/],
  ['a tag that is left open', reads('{% if who %}{{ who }}'), /not closed/],
  ['a slip in a tag', reads('{% if woh %}x{% endif %}'), /Did you mean who\?/],
  [
    'a slip in a loop',
    reads('{% for o in steps.orders.output.orders %}{{ o.totl }}{% endfor %}'),
    /Did you mean total/,
  ],
  ['a loop over no list', reads('{% for o in count %}x{% endfor %}'), /needs a list, not a whole number/],
  ['a filter that a loop would pass over', reads("{% for o in who | split: ',' %}x{% endfor %}"), /in parentheses/],
  ["a loop's item outside it", reads("{% for o in (who | split: ',') %}{% endfor %}{{ o }}"), /no parameter.*"o"/],
  ['a secret in a tag', reads('{% if key %}x{% endif %}'), /key is sensitive/],
  ['tags too deep', reads('{% if who %}'.repeat(9) + '{% endif %}'.repeat(9)), /more than 8 deep/],
  ['an until with an effect', step('skill: shop.refund', 'until: output.done #!'), /has an effect/],
  ['a slip in an until', step('skill: shop.orders', 'until: output.cout > 0 #!'), /Did you mean count\?/],
  ['an until that is text', step('skill: shop.orders', 'until: "{{ output.count }} > 0" #!'), /always holds/],
  ['tries too close', step('skill: shop.orders', 'until: output.count', 'every: 5ms #!'), /least is 1s/],
  ['too many tries', step('skill: shop.orders', 'until: output.count', 'max_tries: 5000 #!'), /1000/],
  ['a timeout beside its ask', step('ask: { question: Yes? }', 'timeout: 5m #!'), /goes inside ask/],
  ['an until that names its own step', step('skill: shop.orders', 'until: steps.next.output.count #!'), /just output/],
  ['an operator of another language', step('sleep: 1s', 'if: who && count #!'), /Write the words/],
  [
    'a slip in a filtered loop',
    reads("{% for o in (steps.orders.output.orders | sort: 'id') %}{{ o.totl }}{% endfor %}"),
    /mean total/,
  ],
  ['every without until', step('skill: shop.orders', 'every: 5s #!'), /only for a step with until/],
  ['output outside an until', reads('{{ output.count }}'), /only set in until/],
  ['a timeout without a unit', step('ask:', '  question: Yes?', '  timeout: 15 #!'), /not a duration/],
  ['a number to ask', step('ask:', '  question: Yes?', '  to: "{{ count }}" #!'), /must name people/],
  ['a slip in whom to ask', step('ask:', '  question: Yes?', '  to: "{{ woh }}" #!'), /Did you mean who\?/],
  ['on_error with no timeout', step('ask: { question: Yes? }', 'on_error: skip #!'), /question with a timeout/],
  ['an unknown template', step('template: iner #!'), /no template "iner". Did you mean inner\?/],
  ['a template in itself', step('template: sample #!'), /cycle: sample → sample/],
  ['a slip in what a template is given', step('template: inner', 'input: { size: 1, sise: 1 } #!'), /mean size/],
  ['what a template is not given', step('template: inner', 'input: {} #!'), /inner needs size/],
  ['a wrong type for a template', step('template: inner', 'input: { size: "{{ who }}" } #!'), /takes a whole number/],
  [
    "a slip in a template's output",
    `${step('template: inner', 'input: { size: 1 }')}\nreply: "{{ steps.next.output.cout }}" #!`,
    /Did you mean count\?/,
  ],
  ['a slip in an output', `${PRELUDE}\noutput:\n  a: "{{ woh }}" #!`, /Did you mean who\?/],
  ['a skipped template', step('template: inner', 'input: { size: 1 }', 'on_error: skip #!'), /cannot be skipped/],
  [
    'a lock that would come from a step',
    step('template: inner', 'input: { size: "{{ steps.orders.output.count }}" } #!'),
    /lock of inner is taken before/,
  ],
  ['a condition outside its braces', step('sleep: 1s', 'if: "{{ count }} > 1" #!'), /always holds/],
  ['a literal of the wrong type', orders('limit: many'), /must be a whole number/],
  ['a literal out of bounds', orders('limit: 101'), /at most 100/],
  ['a wrong literal beside an expression', orders('tags: ["{{ who }}", 3]'), /must be text/],
  ['a path of the wrong type', orders('limit: "{{ who }}"'), /This is text, but shop.orders takes a whole number/],
  ['a list of the wrong items', orders('tags: "{{ steps.orders.output.orders }}"'), /each item an object/],
  ['an object for a file', orders('table: "{{ steps.orders.output }}"'), /takes a file/],
  ['interpolated text for a number', orders('limit: "{{ count }}0"'), /This is text/],
  ['for_each over a number', step('skill: any.thing', 'for_each: "{{ count }}" #!'), /must be a list/],
  [
    'a default of the wrong type',
    `${ONE_STEP}\nparameters:\n  - name: n\n    type: integer\n    default: x #!`,
    /whole number/,
  ],
  ['a default outside its enum', `${ONE_STEP}\nparameters:\n  - { name: n, enum: [a], default: b } #!`, /one of a/],
  ['an enum of the wrong type', `${ONE_STEP}\nparameters:\n  - { name: n, enum: [1] } #!`, /must be text/],
  ['a bound on a date', `${ONE_STEP}\nparameters:\n  - { name: n, type: date, min: 1 } #!`, /not for the type date/],
  ['a secret in an ordinary parameter', reads('{{ key }}'), /key is sensitive/],
  ['a secret inside text', orders('token: "Bearer {{ key }}"'), /key is sensitive/],
  ['a filtered secret', orders('token: "{{ key | upcase }}"'), /key is sensitive/],
  ['a secret in the reply', `${PRELUDE}\nreply: "{{ key }}" #!`, /key is sensitive/],
  ['a secret answer', reads('{{ steps.secret.output }}'), /is sensitive/],
  [
    'a secret that a fallback would get',
    step('skill: shop.orders', 'input: { token: "{{ key }}" }', 'fallback: { skill: any.thing } #!'),
    /is sensitive/,
  ],
  ['a duration without a unit', step('sleep: 30 #!'), /not a duration/],
  ['a number for a duration', step('sleep: "{{ count }}" #!'), /with its unit/],
])('loading names the line of %s', (_title, body, message) => {
  const { template, problems } = compile(body, { inner: INNER });
  const line = body.split('\n').findIndex((text) => text.endsWith('#!')) + 3;
  expect(problems).toEqual([
    expect.objectContaining({ file: 'sample.yaml', line, message: expect.stringMatching(message) }),
  ]);
  expect(template).toBeUndefined();
});

test.each([
  ['any field of an open output', `${step('skill: any.thing')}\nreply: "{{ steps.next.output.a.b[0] }}"`],
  ['a parameter that an open input does not list', step('skill: oncall.lookup', 'input: { service: a, more: 1 }')],
  ['a computed value of unknown type', orders('limit: "{{ who | size }}"')],
  ['a number where a whole one is taken', orders('limit: "{{ steps.orders.output.orders.last.total }}"')],
  ['the size of a list', orders('limit: "{{ steps.orders.output.orders.size }}"')],
  ['null for an absent argument', orders('limit: null')],
  ['a whole secret in a sensitive parameter', orders('token: "{{ key }}"')],
  ['a whole secret answer in a sensitive parameter', orders('token: "{{ steps.secret.output.value }}"')],
  [
    'a field that only the fallback value has',
    `${step('skill: shop.orders', 'fallback: { value: { x: 1 } }')}\nreply: "{{ steps.next.output.x }}"`,
  ],
  ['a condition in a block', step('sleep: 1s', 'if: >', '  {{ count > 1', '  and who }}')],
  ['a YAML anchor', 'steps:\n  - &a { name: a, skill: any.thing }\n  - { <<: *a, name: b }'],
])('a template with %s loads', (_title, body) => {
  expect(compile(body)).toEqual({ template: expect.objectContaining({ name: 'sample' }), problems: [] });
});
