/**
 * Whole tasks, through the fake Slack and a served bot, against the model that the environment names.
 * Usage: npm run bench -- tasks [NAME...] [--at-once 5] [--minutes 30] [--checkout FOLDER] [--record FOLDER]
 */
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { root } from '../support/cli.ts';
import { startCompany } from './tasks/company.ts';
import { sceneFor } from './tasks/scene.ts';
import { TASKS } from './tasks/tasks.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'at-once': { type: 'string', default: '5' },
    /** How long to wait for the bot's next message. */
    minutes: { type: 'string', default: '30' },
    checkout: { type: 'string', default: root },
    /** Where each prompt and reply is saved. */
    record: { type: 'string' },
  },
});
const names = positionals.length > 0 ? positionals : Object.keys(TASKS);
const unknown = names.filter((name) => !Object.hasOwn(TASKS, name));
if (unknown.length > 0) throw new Error(`There is no task ${unknown}. There are: ${Object.keys(TASKS).join(', ')}.`);
if (!process.env.SKILLHAND_MODEL) throw new Error('Set SKILLHAND_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL.');

const company = await startCompany(resolve(values.checkout), values.record);
const outcomes = await pLimit(Number(values['at-once'])).map(names, async (name) => {
  const scene = sceneFor(company, name, Number(values.minutes) * 60_000);
  const fault = await TASKS[name](scene).catch((error: Error) => error.message.replace(/\s+/g, ' ').slice(0, 600));
  console.log(`${fault ? 'FAILED' : 'passed'}  ${name}  approvals: ${scene.tally.approvals}  ${fault ?? ''}`);
  return !fault;
});
const passed = outcomes.filter(Boolean).length;
console.log(
  `\n${passed} of ${names.length} tasks, with ${process.env.SKILLHAND_MODEL}, in ${company.proxy.calls()} model calls.`,
);
await company.close();
