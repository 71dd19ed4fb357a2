import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

/** Node's `fetch` gives up on a server that is silent for five minutes. */
const KEEP_ALIVE_MS = 120_000;

/** Stands between the bot and the model, to keep a slow answer's connection open and to save each exchange. */
export async function startProxy(baseUrl: string, record: string | undefined) {
  let count = 0;
  if (record) mkdirSync(record, { recursive: true });
  const save = (name: string, body: Buffer) => record && writeFileSync(join(record, name), body);

  const server = http.createServer({ requestTimeout: 0 }, async (incoming, response) => {
    const number = String(++count).padStart(4, '0');
    const body = await buffer(incoming);
    save(`${number}-prompt.json`, body);
    const { host: _, 'accept-encoding': __, ...headers } = incoming.headers;
    const url = baseUrl.replace(/\/$/, '') + incoming.url;
    // JSON may begin with spaces.
    const timer = setInterval(() => response.write(' '), KEEP_ALIVE_MS);
    response.setHeader('content-type', 'application/json');
    try {
      const sent = (url.startsWith('https') ? https : http).request(url, { method: 'POST', headers, agent: false });
      const [reply] = await once(sent.end(body), 'response');
      const answer = await buffer(reply);
      save(`${number}-reply.json`, answer);
      response.statusCode = reply.statusCode;
      response.end(answer);
    } catch {
      response.destroy();
    } finally {
      clearInterval(timer);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls: () => count,
    close: () => server.close().closeAllConnections(),
  };
}
