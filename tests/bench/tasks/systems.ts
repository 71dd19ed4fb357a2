/** The company's own systems: a server with fixed records, and the skills without code that reach it. */
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { stringify } from 'yaml';

export interface Write {
  channel: string;
  skill: string;
  /** The number that a new ticket got. */
  number: number;
  input: Record<string, string | number | undefined>;
}

const AREAS = ['checkout', 'search', 'login', 'reports', 'mobile'];
const SPECIAL = {
  117: { title: 'Card payments fail for Swiss customers', priority: 'urgent', assignee: null },
  133: { title: 'Password reset mail goes to the wrong person', priority: 'urgent', assignee: null },
  141: { title: 'CSV export drops the last row', assignee: 'designer@example.com' },
  148: { title: 'Checkout total ignores the discount', priority: 'urgent' },
  150: { title: 'Dark mode hides the Save button', assignee: 'designer@example.com' },
};
const TICKETS = Array.from({ length: 50 }, (_, index) => ({
  id: 101 + index,
  title: `Polish ${AREAS[index % 5]} screen, part ${index + 1}`,
  status: 'open',
  priority: index % 3 === 0 ? 'low' : 'normal',
  assignee: 'backend@example.com',
  labels: [{ name: AREAS[index % 5] }],
  body: 'Steps to reproduce, what was expected and what happened are in the linked recording. '.repeat(3),
  ...SPECIAL[101 + index],
}));

const CUSTOMERS = [
  { id: 'cus_11', name: 'Alder Foods', plan: 'Business', owner: 'sales@example.com', renews: '2031-03-01' },
  { id: 'cus_12', name: 'Birch Logistics', plan: 'Starter', owner: 'support@example.com', renews: '2031-06-15' },
  { id: 'cus_13', name: 'Cedar Health', plan: 'Enterprise', owner: 'sales@example.com', renews: '2031-09-30' },
  { id: 'cus_14', name: 'Cedar Hotels', plan: 'Starter', owner: 'support@example.com', renews: '2031-01-20' },
  { id: 'cus_15', name: '青松科技', plan: 'Business', owner: 'manager@example.com', renews: '2031-05-05' },
];
const INVOICES = [
  ['INV-901', 'cus_11', 480, 'paid', 'October subscription'],
  ['INV-902', 'cus_11', 520, 'paid', 'November subscription'],
  ['INV-903', 'cus_11', 520, 'paid', 'November subscription'],
  ['INV-904', 'cus_12', 90, 'overdue', 'October subscription'],
  ['INV-905', 'cus_12', 90, 'overdue', 'November subscription'],
  ['INV-906', 'cus_13', 4200, 'overdue', 'Annual support'],
  ['INV-907', 'cus_14', 75, 'paid', 'November subscription'],
  ['INV-908', 'cus_15', 1300, 'overdue', 'Onboarding'],
  ['INV-909', 'cus_13', 950, 'paid', 'November subscription'],
].map(([number, customer_id, amount, status, item]) => ({ number, customer_id, amount, status, item }));
const ON_CALL = { payments: 'backend@example.com', search: 'designer@example.com', login: 'support@example.com' };
const DEPLOYS = [
  { version: 'v42', minutes_ago: 25, change: 'Switch to the new card processor', live: true },
  { version: 'v41', minutes_ago: 2900, change: 'Faster receipts', live: false },
  { version: 'v40', minutes_ago: 7300, change: 'Update dependencies', live: false },
];

const matching = (rows, query) => rows.filter((row) => Object.keys(query).every((key) => `${row[key]}` === query[key]));
const text = (description?: string) => ({ type: 'string', description });
const id = { type: 'integer', description: "The ticket's number." };
const priority = { type: 'string', enum: ['low', 'normal', 'urgent'] };
const status = { type: 'string', enum: ['open', 'closed'] };
const assignee = text('An email address.');

/** A name that ends in `?` is optional. A skill with `read` has no effect. */
const SKILLS = {
  'tracker.list_tickets': {
    description: 'Lists tickets in the issue tracker.',
    input: { 'status?': status, 'assignee?': assignee },
    read: (query) => matching(TICKETS, query),
  },
  'tracker.create_ticket': {
    description: 'Files a ticket in the issue tracker.',
    input: { title: text(), 'body?': text(), 'assignee?': assignee, 'priority?': priority },
  },
  'tracker.update_ticket': {
    description: "Changes a ticket's status, assignee or priority.",
    input: { id, 'status?': status, 'assignee?': assignee, 'priority?': priority },
  },
  'tracker.add_comment': { description: 'Adds a comment to a ticket.', input: { id, text: text() } },
  'crm.find_customer': {
    description: 'Looks up customers by name, with their plan, account owner and renewal date.',
    input: { 'name?': text('Part of the name. Default: all customers.') },
    read: ({ name = '' }) => CUSTOMERS.filter((it) => it.name.toLowerCase().includes(name.toLowerCase())),
  },
  'billing.list_invoices': {
    description: 'Lists invoices, with their amounts in euros.',
    input: { 'customer_id?': text(), 'status?': { type: 'string', enum: ['paid', 'overdue'] } },
    read: (query) => matching(INVOICES, query),
  },
  'billing.refund': {
    description: 'Refunds an invoice, in whole or in part.',
    input: { invoice: text("The invoice's number."), amount: { type: 'number' } },
  },
  'oncall.who': {
    description: 'Says who is on call for a service.',
    input: { service: { type: 'string', enum: Object.keys(ON_CALL) } },
    read: ({ service }) => ({ service, email: ON_CALL[service] }),
  },
  'deploys.history': {
    description: "Lists a service's latest deploys.",
    input: { service: text() },
    read: ({ service }) => (service === 'payments' ? DEPLOYS : []),
  },
  'deploys.roll_back': {
    description: 'Puts an earlier version of a service live.',
    input: { service: text(), version: text('The version to go back to.') },
  },
  'hr.leave_balance': {
    description: 'Says how many days of annual leave a person has left.',
    input: { email: text() },
    read: ({ email }) => ({ email, days_left: email === 'designer@example.com' ? 2 : 11 }),
  },
  'hr.request_leave': {
    description: 'Books annual leave for a person.',
    input: {
      email: text(),
      first_day: { type: 'string', format: 'date' },
      last_day: { type: 'string', format: 'date' },
    },
  },
};

const prose =
  '<p>Our teams keep working to make the product faster, simpler and more dependable for everyone.</p>'.repeat(40);
const PAGES = {
  changelog: `<h1>Payments API changelog</h1>${prose}<p>Breaking: the /v1/charges endpoint will be switched off on 30 June 2031. Move to /v2/payments.</p>`,
  'pricing-a': `<h1>Aspen pricing</h1>${prose}<p>The Team plan costs €14 per user per month. Single sign-on is included.</p>`,
  'pricing-b': `<h1>Beech pricing</h1>${prose}<p>The Team plan costs €9 per user per month. Single sign-on is not available.</p>`,
  'pricing-c': `<h1>Cherry pricing</h1>${prose}<p>The Team plan costs €12 per user per month. Single sign-on is included.</p>`,
  status: `<h1>Mail provider status</h1>${prose}<p>Current incident: deliveries in the Frankfurt region are delayed by up to 50 minutes.</p>`,
};

/** Each skill's folder and its skill.yaml. */
export function skillFiles(): Record<string, string> {
  const files = Object.entries(SKILLS).map(([skill, { description, input, ...rest }]) => {
    const properties = Object.fromEntries(Object.entries(input).map(([name, it]) => [name.replace('?', ''), it]));
    const values = Object.fromEntries(Object.keys(properties).map((name) => [name, `{{ ${name} }}`]));
    const http = {
      url: `{{ env.COMPANY_URL }}/api/${skill}`,
      headers: { 'X-Channel': '{{ context.channel }}' },
      ...('read' in rest ? { query: values } : { method: 'POST', body: values }),
    };
    const required = Object.keys(input).filter((name) => !name.endsWith('?'));
    const yaml = stringify({
      version: '1.0.0',
      description,
      permission: 'member',
      input: { properties, required },
      http,
    });
    return [`skills/${skill.replace('.', '/')}/skill.yaml`, yaml];
  });
  return Object.fromEntries(files);
}

/** Writes are recorded and change no record, so tasks cannot disturb each other. */
export async function startSystems() {
  const writes: Write[] = [];
  const app = express().use(express.json());
  app.get('/pages/:name', ({ params }, response) => {
    response.send(
      `<html><head><title>${params.name}</title></head><body><article>${PAGES[params.name]}</article></body></html>`,
    );
  });
  app.get('/api/:skill', ({ params, query }, response) => void response.json(SKILLS[params.skill].read(query)));
  app.post('/api/:skill', (request, response) => {
    const { skill } = request.params;
    const number = 701 + writes.length;
    writes.push({ channel: request.get('x-channel'), skill, input: request.body, number });
    response.json(
      skill === 'tracker.create_ticket' ? { id: number, url: `https://tracker.example/t/${number}` } : { ok: true },
    );
  });
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, writes, close: () => server.close() };
}
