import { expect, test } from 'vitest';
import { z } from 'zod';
import { schemaBreaks } from '../../../bot/catalog/compile/schema-breaks.ts';
import { toManifest } from '../../../bot/catalog/registry/to-manifest.ts';

function skill(version, io, shape) {
  const schemas = { input: { type: 'object' }, output: {}, [io]: z.toJSONSchema(z.object(shape), { io }) };
  const manifest = toManifest('t', 'a', { version, description: 'A test.', effect: 'none', ...schemas });
  return { manifest, isDefault: false, lacks: [], source: { kind: 'builtin' } };
}
const text = z.string();
const tree = (leaf) => {
  const node = z.object({ leaf, children: z.array(z.lazy(() => node)) });
  return node;
};

test.each([
  ['a new required parameter', 'input', {}, { a: text }, 'input.a'],
  ['a removed parameter', 'input', { a: text.optional() }, {}, 'input.a'],
  ['a narrower choice', 'input', { a: z.enum(['x', 'y']) }, { a: z.enum(['x']) }, 'input.a'],
  ['a tighter limit', 'input', { a: text.max(9) }, { a: text.max(5) }, 'input.a'],
  ['a changed item type', 'input', { a: z.array(text) }, { a: z.array(z.number()) }, 'input.a[]'],
  ['a change behind a $ref', 'input', { a: tree(text) }, { a: tree(z.int()) }, 'input.a.leaf'],
  ['a new condition', 'input', { a: text }, { a: text.meta({ not: { const: 'x' } }) }, 'input.a'],
  ['a removed result', 'output', { a: text }, {}, 'output.a'],
  ['a result that may now be absent', 'output', { a: text }, { a: text.optional() }, 'output.a'],
  ['a result that may now be null', 'output', { a: text }, { a: text.nullable() }, 'output.a'],
])('%s needs a major version', (_change, io, before, after, field) => {
  const older = skill('1.0.0', io, before);
  expect(schemaBreaks([skill('1.1.0', io, after), older])).toEqual([
    expect.objectContaining({ field, message: expect.stringContaining('2.0.0') }),
  ]);
  expect(schemaBreaks([skill('2.0.0', io, after), older])).toEqual([]);
});

test.each([
  ['a new parameter with a default', 'input', {}, { a: text.default('') }],
  ['a wider type', 'input', { a: z.int() }, { a: z.number().nullable() }],
  ['a wider choice', 'input', { a: z.enum(['x']) }, { a: text.describe('Anything.') }],
  ['a wider type behind a $ref', 'input', { a: tree(z.int()) }, { a: tree(z.number()) }],
  ['a further result', 'output', { a: text.nullable() }, { a: text, b: text }],
])('%s needs none', (_change, io, before, after) => {
  expect(schemaBreaks([skill('1.0.0', io, before), skill('1.1.0', io, after)])).toEqual([]);
});
