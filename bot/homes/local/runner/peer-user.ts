import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';

const SOCKET_TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];
const ESTABLISHED = '01';
/** The kernel lists sockets a page at a time, and may skip one while others come and go. */
const LOOKS = 3;

/**
 * Whether a loopback connection may come from a user other than `uid`. Only Linux can tell:
 * on a system with no table of sockets, the answer is no.
 */
export async function isFromAnotherUser(socket: Socket, uid: number | undefined): Promise<boolean> {
  const [client, server] = [socket.remotePort, socket.localPort].map(
    (port = 0) => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`,
  );
  let hasTable = false;
  for (let look = 0; look < LOOKS; look++) {
    for (const path of SOCKET_TABLES) {
      const table = await readFile(path, 'latin1').catch(ignoreMissing);
      hasTable ||= /^ *\d+:/m.test(table);
      // The columns: local address, remote address, state, three of counters, user.
      const owner = new RegExp(`${client} \\w*${server} ${ESTABLISHED}(?: \\S+){3} +(\\d+)`).exec(table)?.[1];
      if (owner) return Number(owner) !== uid;
    }
  }
  return hasTable;
}

function ignoreMissing(error: NodeJS.ErrnoException): string {
  if (error.code === 'ENOENT') return '';
  throw error;
}
