import { z } from 'zod';

/** Added to a file's schema, this makes a table: a file, or else a list of row objects. */
export const OR_ROWS = { type: ['object', 'array'], items: { type: 'object' } };

/** Rows reach a skill as a JSON file of this name, so that it has one kind of input to read. */
export const ROWS_FILE = 'rows.json';

export const rowsSchema = z.array(z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])));

export type Rows = z.output<typeof rowsSchema>;
