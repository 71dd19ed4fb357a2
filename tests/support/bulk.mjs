// A skill that makes a file or a JSON result of the size that it is asked for, and holds little of the file itself.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';

const invocations = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation`;
const send = async (url, method, body) => (await once(request(url, { method }).end(body), 'response'))[0];

async function answer({ input: { file_mb: mb, json_mb: jsonMb }, context }) {
  if (jsonMb) return { big: randomBytes(jsonMb * 2 ** 19).toString('hex') };
  if (!mb) return {};
  const [{ id, url }] = context.uploads;
  const upload = request(url, { method: 'PUT' });
  const hash = createHash('sha256');
  const part = randomBytes(2 ** 20);
  for (let sent = 0; sent < mb; sent++) {
    hash.update(part);
    await new Promise((done) => upload.write(part, done));
  }
  (await once(upload.end(), 'response'))[0].resume();
  return { file: { id, name: 'bulk.bin', size: mb * 2 ** 20, sha256: hash.digest('hex') } };
}

for (;;) {
  const next = await send(`${invocations}/next`, 'GET');
  const reply = JSON.stringify({ code: 200, message: 'Done.', data: await answer(await json(next)) });
  (await send(`${invocations}/${next.headers['lambda-runtime-aws-request-id']}/response`, 'POST', reply)).resume();
}
