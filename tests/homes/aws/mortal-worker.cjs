// Loaded before the deployed worker. It is killed whenever it tells the model of a poisoned request, as a lack of
// memory would kill it. Each death also puts its clock on by nearly a lease, so that no test waits for one to end.
const { appendFileSync, statSync } = require('node:fs');

const { fetch } = globalThis;
const { now } = Date;
const deaths = () => statSync(process.env.DEATHS_FILE, { throwIfNoEntry: false })?.size ?? 0;

Date.now = () => now() + deaths() * 52_000;
globalThis.fetch = (url, init) => {
  if (String(url).endsWith('/chat/completions') && String(init.body).includes('poisoned')) {
    appendFileSync(process.env.DEATHS_FILE, 'x');
    process.kill(process.pid, 'SIGKILL');
  }
  return fetch(url, init);
};
