import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bundledCli } from '../../support/bundled-cli.ts';
import { cli } from '../../support/cli.ts';
import { serve } from '../../support/loopback-server.ts';
import { userFolder } from '../../support/skill-folder.ts';

await bundledCli();

test('skill import lists, writes skills that run, and writes nothing when one would be overwritten', async () => {
  const api = await serve((_request, response) =>
    response.setHeader('content-type', 'application/json').end('{"a":1}'),
  );
  const { dir, write } = userFolder({ 'skillhand.yaml': 'skills: []' });
  const env = { SKILLHAND_DIR: dir, SKILLHAND_DATA_DIR: join(dir, 'data'), BILLING_API_KEY: 'key-123456' };
  const importing = (...args: string[]) =>
    cli(['skill', 'import', 'tests/workbench/openapi/billing.yaml', ...args], env);

  expect((await importing()).stdout).toMatch(/getInvoiceByID +GET \/invoices.*\n.*\npost_scans +POST/);
  expect((await importing('--operation', 'getInvoiceByID', '--base-url', api.url)).stdout).toContain('BILLING_API_KEY');
  const ran = await cli(['skill', 'run', 'billing.get_invoice_by_id', '--json', '--input', '{"invoice_id":"7"}'], env);
  expect(ran.json()).toMatchObject({ code: 200, data: { result: { a: 1 } } });
  expect(api.received).toMatchObject([{ path: '/invoices/7', headers: { 'x-api-key': 'key-123456' } }]);

  const path = 'skills/billing/get_invoice_by_id/skill.yaml';
  write({ [path]: '# edited' });
  expect(await importing('--operation', 'updateInvoice', 'getInvoiceByID')).toMatchObject({ status: 2 });
  expect(readdirSync(join(dir, 'skills/billing'))).toEqual(['get_invoice_by_id']);
  expect(readFileSync(join(dir, path), 'utf8')).toBe('# edited');
});
