import { expect, test } from 'vitest';
import { routingWarnings } from '../../../bot/planner/router/routing-warnings.ts';
import { catalog, chart, resize } from './catalog.ts';

const send = { id: 'mail.send', description: 'Sends an email to a customer.' };
const deliver = { id: 'mail.deliver', description: 'Sends a customer an email.' };

test('distinct, well described skills draw no warning', async () => {
  expect(await routingWarnings([...catalog, send])).toEqual([]);
});

test('a description that says nothing is called vague', async () => {
  const warnings = await routingWarnings([
    ...catalog,
    { id: 'misc.run', description: 'A tool that handles various data.' },
  ]);
  expect(warnings).toMatchObject([{ id: 'misc.run', field: 'description' }]);
});

test('a confusable pair is reported once, until one of them names the other', async () => {
  expect(await routingWarnings([...catalog, send, deliver])).toMatchObject([
    { id: deliver.id, field: 'not_for', message: expect.stringContaining(send.id) },
  ]);
  expect(await routingWarnings([...catalog, send, { ...deliver, not_for: 'One email (mail.send).' }])).toEqual([]);
});

test('an example that leads to another skill is reported with that skill', async () => {
  const greedy = { ...chart, patterns: ['^make'] };
  expect(await routingWarnings([greedy, resize])).toMatchObject([
    { id: resize.id, field: 'examples', message: expect.stringContaining(chart.id) },
  ]);
});
