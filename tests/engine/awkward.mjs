// A skill whose replies are allowed by the protocol, or nearly, and awkward for the bot.
const base = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation`;
const reply = (code, message, data) => JSON.stringify({ code, message, data });

async function answer({ op, input, context }) {
  if (input.depth) return `{"code":200,"data":{"deep":${'['.repeat(input.depth)}${']'.repeat(input.depth)}}}`;
  if (input.blab) return reply(502, `Could not PUT ${context.uploads[0].url}`);
  if (input.file) {
    const [{ id, url }] = context.uploads;
    await fetch(url, { method: 'PUT', body: input.file });
    const sha256 = Buffer.from(await crypto.subtle.digest('SHA-256', Buffer.from(input.file))).toString('hex');
    return reply(200, 'Made it.', { file: { id, name: 'made.txt', size: input.file.length, sha256 } });
  }
  if (op === 'poll') return reply(200, 'It was too late to stop.', {});
  return reply(202, 'Under way.', { handle: 'h', retry_after_ms: op === 'cancel' ? 0 : 3_600_000 });
}

for (;;) {
  const next = await fetch(`${base}/next`);
  const body = await answer(await next.json());
  await fetch(`${base}/${next.headers.get('lambda-runtime-aws-request-id')}/response`, { method: 'POST', body });
}
