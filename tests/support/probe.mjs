// A skill in no framework, whose input says how it behaves. It writes each event to the ledger before it acts.
import { appendFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const { AWS_LAMBDA_RUNTIME_API: api, LEDGER: ledger } = process.env;

function send(method, path, body) {
  const url = `http://${api}/2018-06-01/runtime/invocation/${path}`;
  return new Promise((done, fail) => request(url, { method }, done).on('error', fail).end(body));
}

function timesSeen({ op, context }) {
  const tally = `${ledger}.${op}.${encodeURIComponent(context.idempotency_key)}`;
  appendFileSync(tally, '.');
  return statSync(tally).size;
}

async function answer(event) {
  const { op, input = {} } = event;
  if (ledger)
    appendFileSync(
      ledger,
      `${JSON.stringify({ ...event, at: Date.now(), pid: process.pid, env: Object.keys(process.env) })}\n`,
    );
  if (op === 'health' || op === 'cancel') return { code: 200, message: 'Fine.' };
  if (op === 'undo')
    return input.undo_code ? { code: input.undo_code, message: 'It is stuck.' } : { code: 200, message: 'Undone.' };
  if (input.ms) await sleep(Number(input.ms));

  const polled = op === 'poll' ? Number(event.handle) : 0;
  if (polled < (input.polls ?? 0)) {
    const data = { handle: String(polled + 1), retry_after_ms: input.poll_ms ?? 10 };
    return { code: 202, message: `Part ${polled + 1} of ${input.polls}.`, data };
  }
  const fault = input.times === undefined || timesSeen(event) <= input.times ? input.fault : undefined;
  if (fault === 'crash') process.exit(1);
  if (fault === 'hang') await sleep(600_000);
  if (fault === 'garbage') return 'no reply at all';
  if (fault) return { code: Number(fault), message: `It broke with ${fault}.` };
  if (input.bulk) return { code: 200, message: 'That is a lot.', data: { big: 'x'.repeat(input.bulk) } };
  return { code: 200, message: input.say ?? 'It worked.', data: input.data ?? input };
}

for (;;) {
  const next = await send('GET', 'next');
  const reply = await answer(JSON.parse(await text(next)));
  (await send('POST', `${next.headers['lambda-runtime-aws-request-id']}/response`, JSON.stringify(reply))).resume();
}
