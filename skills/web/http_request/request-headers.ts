import { unescape as percentDecode } from 'node:querystring';
import { headerFault, parseWebUrl, withBodyHeaders } from 'skillhand/http';
import { SkillError } from 'skillhand/skill';
import type { Input } from './skill.ts';

export function requestHeaders({ headers = {}, authorization }: Input, body?: Blob): Record<string, string> {
  const given = Object.entries({ ...headers, ...(authorization && { authorization }) });
  const checked = Object.fromEntries(given.map(([name, value]) => checkedHeader(name.toLowerCase(), value)));
  return body ? withBodyHeaders(checked, body) : checked;
}

/** A user name and password go as a header, which a redirect to another origin then leaves behind. */
export function splitUserInfo(address: string): { url: URL; basic?: { authorization: string } } {
  const url = URL.parse(address);
  if (!url?.username && !url?.password) return { url: parseWebUrl(address) };
  const pair = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64');
  Object.assign(url, { username: '', password: '' });
  return { url: parseWebUrl(url.href), basic: { authorization: `Basic ${pair}` } };
}

function checkedHeader(name: string, value: string): [string, string] {
  const fault = headerFault(name, value);
  if (fault) throw new SkillError(400, fault);
  return [name, value];
}
