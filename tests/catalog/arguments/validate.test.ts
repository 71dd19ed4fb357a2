import { expect, test } from 'vitest';
import { assignFiles } from '../../../bot/catalog/arguments/assign-files.ts';
import { validate as check } from '../../../bot/catalog/arguments/validate.ts';
import { fileNamed, fileOf } from '../../planner/fixtures.ts';

const validate = (...given) => check(...given).map((problem) => ({ ...problem, message: String(problem.message) }));

const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  $id: 'chart',
  type: 'object',
  properties: {
    table: fileOf('csv'),
    kind: { enum: ['bar', 'pie'], default: 'bar' },
    to: { type: 'string', format: 'email' },
    filters: { type: 'array', items: { type: 'object', properties: { top: { type: 'integer', minimum: 1 } } } },
  },
  required: ['table'],
  additionalProperties: false,
};

test('each problem names its field and what it accepts, and never the value', () => {
  expect(validate(schema, { kind: 'secret', to: 'secret', filters: [{ top: 0 }], extra: 1 })).toEqual([
    { field: 'table', message: 'table is required: a file (csv).', missing: true },
    { field: 'extra', message: expect.stringContaining('table, kind, to, filters'), missing: false },
    { field: 'kind', message: 'kind must be one of bar, pie.', missing: false },
    { field: 'to', message: 'to must be an email address.', missing: false },
    { field: 'filters.0.top', message: 'filters.0.top must be a whole number, at least 1.', missing: false },
  ]);
});

test('a valid value is not changed, and two schemas may share an $id', () => {
  const value = { table: fileNamed('a.csv') };
  expect(validate(schema, value)).toEqual([]);
  expect(Object.keys(value)).toEqual(['table']);
  expect(validate({ $id: 'chart', type: 'string' }, value)).toMatchObject([{ message: 'The value must be text.' }]);
});

const [a, b, logo] = ['a.csv', 'B.CSV', 'logo.png'].map(fileNamed);

test('files go to parameters by kind, then in order, and never twice', () => {
  const join = { properties: { any: fileOf(), left: fileOf('csv'), right: fileOf('csv') } };
  expect(assignFiles(join, {}, [a, logo, b])).toEqual({ left: a, right: b, any: logo });
  expect(assignFiles(join, { right: a }, [a, b])).toEqual({ left: b, right: a });
});

test('a list takes every suitable file, and a single parameter does not pick among several', () => {
  const many = { properties: { files: { type: 'array', items: fileOf('csv') } } };
  expect(assignFiles(many, { files: [] }, [a, logo, b])).toEqual({ files: [a, b] });
  expect(assignFiles(schema, {}, [a, b])).toEqual({});
});
