import type { RemoteFile } from '../engine/record/request.ts';
import { PermanentError } from '../engine/report/surface.ts';
import { say, type Words } from '../language/line.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import type { Chunks, FileStore } from '../store/files/file-store.ts';
import { MAX_ATTACHMENT_BYTES, storeFile } from '../store/files/run-files.ts';
import { transferring } from './transfer.ts';
import { slackErrorOf, type Workspace } from './workspace.ts';

const MAX_REDIRECTS = 3;

/**
 * Copies an attachment into a run's files. It is looked up first if it came as a bare id, as in a shared channel, or
 * under an address that is not Slack's, as the playground's is after a restart.
 */
export async function download(
  workspace: Workspace,
  files: Pick<FileStore, 'put'>,
  run: string,
  remote: RemoteFile,
): Promise<FileRef> {
  if (remote.content !== undefined)
    return storeFile(files, run, remote.name, Buffer.from(remote.content), remote.remote);
  const isHere = (url?: string): url is string => url !== undefined && workspace.trusts(url);
  const { name, url, size, mimetype } = isHere(remote.url) ? remote : await lookUp(workspace, remote);
  const unreadable = (why: Words): Error => new PermanentError(say('file.unread', { name, why }));
  const checkSize = (bytes = 0): void => {
    if (bytes > MAX_ATTACHMENT_BYTES) throw unreadable(say('file.tooLarge', { most: MAX_ATTACHMENT_BYTES / 2 ** 20 }));
  };
  checkSize(size);
  if (!isHere(url)) throw unreadable(say('file.elsewhere'));

  async function* contentOf(response: Response): Chunks {
    if (response.status === 429 || response.status >= 500)
      throw new Error(`Slack answered ${response.status} for ${name}.`);
    // Slack answers a token without the scope with its sign-in page, and status 200.
    const isPage = response.headers.get('content-type')?.startsWith('text/html');
    const isSignIn = isPage && mimetype !== 'text/html' && !/\.html?$/i.test(name);
    if (isSignIn || response.status === 401 || response.status === 403) throw unreadable(NEEDS_SCOPE);
    if (!response.ok) throw unreadable(say('file.maybeDeleted', { status: response.status }));
    checkSize(Number(response.headers.get('content-length')));

    let received = 0;
    for await (const chunk of response.body ?? []) {
      received += chunk.length;
      checkSize(received);
      yield chunk;
    }
    if (isPage && size !== undefined && received !== size) throw unreadable(NEEDS_SCOPE);
  }

  return transferring(async ({ signal, watch }) => {
    const response = await fetchFromSlack(workspace, url, signal);
    return storeFile(files, run, name, watch(contentOf(response)), remote.remote);
  });
}

const NEEDS_SCOPE = say('file.withheld');

/** The fields of a Slack file that say how to fetch it. */
export interface SlackFile {
  id?: string;
  name?: string | null;
  url_private_download?: string;
  url_private?: string;
  size?: number;
  mimetype?: string;
  mode?: string;
}

export function remoteFileOf(file: SlackFile): RemoteFile {
  const { id = '', name, size, mimetype } = file;
  return { remote: id, name: name ?? id, url: file.url_private_download ?? file.url_private, size, mimetype };
}

async function lookUp(workspace: Workspace, { remote, name }: RemoteFile): Promise<RemoteFile> {
  try {
    return remoteFileOf({ id: remote, ...(await workspace.client.files.info({ file: remote })).file });
  } catch (error) {
    const refusal = slackErrorOf(error);
    if (refusal === 'missing_scope') throw new PermanentError(say('file.unread', { name, why: NEEDS_SCOPE }));
    throw refusal && /not_found|deleted|not_visible|denied/.test(refusal)
      ? new PermanentError(say('file.unread', { name, why: say('file.slackSays', { code: refusal }) }))
      : error;
  }
}

/** Follows redirects by hand: `fetch` would drop the token between Slack's own hosts. No other host is asked. */
async function fetchFromSlack(
  workspace: Workspace,
  url: string,
  signal: AbortSignal,
  redirects = 0,
): Promise<Response> {
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${workspace.access.token}` },
    redirect: 'manual',
    signal,
  });
  const location = response.headers.get('location');
  const next = location && new URL(location, url).href;
  if (!next || redirects === MAX_REDIRECTS || !workspace.trusts(next)) return response;
  await response.body?.cancel();
  return fetchFromSlack(workspace, next, signal, redirects + 1);
}
