import { z } from 'zod';

const secretName = z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a secret, such as BILLING_TOKEN');
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const pairs = z.record(z.string(), z.union([scalar, z.array(scalar)]));
const path = z.string().regex(/^[^.\s]+(\.[^.\s]+)*$/, 'must be a dotted path, such as data.items');
const style = z.enum(['comma', 'pipe', 'space', 'brackets', 'fields', 'json']);

const request = z.strictObject({
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET').describe('The HTTP method.'),
  url: z.string().describe('The address, such as https://api.example.com/invoices/{{ id }}, without a query.'),
  query: pairs.optional().describe('Query parameters. One whose value is absent is left out.'),
  headers: z.record(z.string(), scalar).optional().describe('Request headers. Credentials go in auth.'),
  body: z.unknown().optional().describe('A value to send as JSON, or a file parameter to send as it is.'),
  form: pairs.optional().describe('Fields to send as a URL-encoded form.'),
  multipart: pairs.optional().describe('Fields to send as a multipart form. A field may be a file parameter.'),
  styles: z
    .record(z.string(), style)
    .optional()
    .describe('How a list or an object is written, by its name in query or form.'),
});

const auth = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('bearer'), secret: secretName }),
  z.strictObject({ type: z.literal('basic'), secret: secretName.describe('Holds user:password.') }),
  z.strictObject({
    type: z.literal('header'),
    secret: secretName,
    name: z.string().min(1).describe('The header, such as X-Api-Key.'),
    prefix: z.string().optional().describe('Goes before the secret, such as "Token ".'),
  }),
  z.strictObject({ type: z.literal('query'), secret: secretName, name: z.string().min(1) }),
]);

const paging = z.strictObject({
  by: z
    .enum(['link', 'cursor', 'page', 'offset', 'last_id'])
    .describe('How to ask for the next page, unless the answer gives its address.'),
  parameter: z.string().min(1).optional().describe('What takes the cursor, number or id. All but link need one.'),
  in: z.enum(['query', 'body']).default('query').describe('Where that parameter goes.'),
  next: path.optional().describe("Where the answer has the next page's address or cursor. Default: a usual place."),
  first: z.literal([0, 1]).optional().describe("The first page's number. Default: found out with one more request."),
  max_items: z
    .union([z.int().min(1), z.string()])
    .default(1000)
    .describe('The most items to return: a number, or a placeholder.'),
});

export const httpSchema = request.extend({
  auth: auth.optional().describe('Which secret to send, and how.'),
  extra_auth: auth.optional().describe('A second secret, for an API that wants two.'),
  read_only: z.boolean().default(false).describe('Says that this POST changes nothing, as with a search.'),
  result: path.optional().describe('The part of a JSON answer to return, such as data.items. Default: all of it.'),
  paging: paging.optional().describe('Reads every page of a list.'),
  message: z.string().min(1).optional().describe('The summary. It may read {{ output.result.NAME }}.'),
  undo: request
    .extend({ method: z.enum(['POST', 'PUT', 'PATCH', 'DELETE']).describe('The HTTP method.') })
    .optional()
    .describe('The request that takes the effect back. It may read {{ output.result.NAME }}.'),
});

export const sqlSchema = z.strictObject({
  query: z.string().trim().min(1).describe('One PostgreSQL SELECT, with {{ name }} where a value goes.'),
  secret: secretName.default('DB_READ_URL').describe('The secret that holds the URL of a read-only login.'),
  max_rows: z.int().min(1).max(1000).default(100).describe('The most rows to return.'),
});

export type HttpFields = z.output<typeof httpSchema>;
export type Auth = z.output<typeof auth>;
export type Paging = z.output<typeof paging>;
export type Style = z.output<typeof style>;
export type RequestFields = z.output<typeof request>;
export type SqlFields = z.output<typeof sqlSchema>;

export function authsOf({ auth, extra_auth: extra }: Pick<HttpFields, 'auth' | 'extra_auth'>): Auth[] {
  return [auth, extra].filter((each) => each !== undefined);
}
