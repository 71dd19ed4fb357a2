import git, { type HttpClient } from 'isomorphic-git';
import type { HttpResponse } from 'skillhand/http';
import { codeForStatus, parseWebUrl, sendGuarded } from 'skillhand/http';
import { type Call, SkillError } from 'skillhand/skill';
import { chooseTip, type History, type LogQuery, MAX_PACK_BYTES } from './git-log.ts';

export interface Remote {
  url: URL;
  /** The private hosts that may be reached. */
  allowed: string[];
  authorization?: string;
}

interface Advertisement {
  /** Where the repository is now, if it has moved. */
  url: URL;
  refs: Map<string, string>;
  capabilities: Record<string, unknown>;
}

/**
 * Asks for commits alone, and no more of them than the query can use. isomorphic-git's own fetch cannot send a
 * filter, so it would download every file of the repository to read its log.
 */
export async function fetchHistory(remote: Remote, query: LogQuery, call: Call): Promise<History> {
  const { url, refs, capabilities } = await discover(remote, call);
  const tip = chooseTip(refs, query.branch);
  const offered = ['shallow', 'filter', 'ofs-delta'].filter((name) => name in capabilities);
  const body = [
    packet(`want ${[tip.oid, ...offered].join(' ')}`),
    offered.includes('shallow') ? packet(`deepen ${query.limit + 1}`) : '',
    offered.includes('filter') ? packet('filter tree:0') : '',
    '0000',
    packet('done'),
  ].join('');
  const response = await send(remote, new URL('git-upload-pack', url), call, body);
  return { ...tip, pack: afterPackets(await response.read(MAX_PACK_BYTES)) };
}

async function discover(remote: Remote, call: Call): Promise<Advertisement> {
  const base = `${remote.url.origin}${remote.url.pathname.replace(/\/$/, '')}`;
  const response = await send(remote, parseWebUrl(`${base}/info/refs?service=git-upload-pack`), call);
  const bytes = await response.read(MAX_PACK_BYTES);
  const headers = { 'content-type': response.headers['content-type'] ?? '' };
  // isomorphic-git only parses the answer: it never opens a connection of its own.
  const http: HttpClient = {
    request: async ({ url }) => ({ url, statusCode: 200, statusMessage: 'OK', headers, body: once(bytes) }),
  };
  const { refs = [], capabilities } = await git.getRemoteInfo2({ http, url: base, protocolVersion: 1 }).catch(() => {
    throw new SkillError(422, `${base} is not a git repository. Give the address that git clone takes.`);
  });
  return { url: new URL('..', response.url), refs: new Map(refs.map(({ ref, oid }) => [ref, oid])), capabilities };
}

async function send(remote: Remote, url: URL, call: Call, body?: string): Promise<HttpResponse> {
  const headers: Record<string, string> = { 'user-agent': 'git/skillhand' };
  if (body) headers['content-type'] = 'application/x-git-upload-pack-request';
  if (remote.authorization && url.origin === remote.url.origin) headers.authorization = remote.authorization;
  const request = { url, method: body ? 'POST' : 'GET', headers, body, writes: false, signal: call.signal };
  const response = await sendGuarded(request, remote.allowed);
  if (response.status === 200) return response;

  response.discard();
  const access = remote.authorization ? 'GIT_TOKEN may read it' : 'it is public';
  const advice = response.status < 500 ? ` Check that it exists and that ${access}.` : '';
  throw new SkillError(
    codeForStatus(response.status),
    `${url.host} answered ${response.status} for that repository.${advice}`,
  );
}

/** A pkt-line starts with its own length, in four hex digits. */
function packet(line: string): string {
  return `${(line.length + 5).toString(16).padStart(4, '0')}${line}\n`;
}

/** The pack follows the pkt-lines that list the shallow boundary. */
function afterPackets(answer: Buffer): Buffer {
  let offset = 0;
  for (;;) {
    const head = answer.toString('latin1', offset, offset + 4);
    if (head === 'PACK') return answer.subarray(offset);
    if (!/^[0-9a-f]{4}$/.test(head)) throw new SkillError(502, 'The git server sent no commits.');
    offset += Math.max(4, Number.parseInt(head, 16));
  }
}

async function* once(bytes: Buffer): AsyncGenerator<Uint8Array> {
  yield bytes;
}
