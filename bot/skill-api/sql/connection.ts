import { rootCertificates } from 'node:tls';
import rds from 'aws-ssl-profiles';
import pg from 'pg';
import { type Call, SkillError } from '../define-skill.ts';
import { excerpt } from '../wording.ts';

const CONNECT_TIMEOUT_MS = 5000;
const STATEMENT_TIMEOUT_MS = 20_000;
/** Time for the server's own "cancelled" to arrive before the bot stops waiting. */
const REPLY_MARGIN_MS = 1000;

/**
 * Runs `work` in a transaction, on the connection whose URL is in the named secret. Unless `work` commits, closing
 * the connection rolls everything back: that is why any failure in here is known to have had no effect.
 */
export async function inTransaction<Result>(
  secret: string,
  mode: 'READ ONLY' | 'READ WRITE',
  call: Call,
  work: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = await connect(secret, call);
  const hangUp = (): unknown => client.connection.stream.destroy();
  call.signal.addEventListener('abort', hangUp);
  try {
    const timeLeftMs = Date.parse(call.context.deadline) - Date.now() - REPLY_MARGIN_MS;
    const timeoutMs = Math.max(1, Math.min(STATEMENT_TIMEOUT_MS, timeLeftMs));
    await client.query(`BEGIN ${mode}; SET LOCAL statement_timeout = ${timeoutMs}; SET LOCAL DateStyle = ISO`);
    return await work(client);
  } catch (error) {
    throw error instanceof SkillError || error instanceof CommitLost ? error : explain(error);
  } finally {
    call.signal.removeEventListener('abort', hangUp);
    await client.end();
  }
}

export async function commit(client: pg.Client): Promise<void> {
  try {
    await client.query('COMMIT');
  } catch (cause) {
    // A deferred constraint, a deferred trigger's exception or a serialisation failure: the server has rolled back.
    if (cause instanceof pg.DatabaseError && /^(23|P0|40001|40P01)/.test(cause.code ?? '')) throw cause;
    throw new CommitLost('The database did not confirm the commit, so the change may have been made.', { cause });
  }
}

class CommitLost extends Error {}

/** The extended protocol takes exactly one statement, so the server itself refuses a second. */
export function oneStatement(text: string, values: unknown[] = []): pg.QueryConfig & { queryMode: 'extended' } {
  return { text, values, queryMode: 'extended' };
}

async function connect(secret: string, call: Call): Promise<pg.Client> {
  const connectionString = (await call.secret(secret)).trim();
  if (!/^postgres(ql)?:\/\//.test(connectionString)) {
    throw new SkillError(412, `${secret} must look like postgres://user:password@host/database.`);
  }
  try {
    const client = new pg.Client({
      connectionString,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      application_name: 'skillhand',
    });
    trustRds(client);
    // A lost connection also fails the query in flight. Without a listener it would end the process.
    client.on('error', () => {});
    await client.connect();
    return client;
  } catch (error) {
    // The driver's message can quote parts of the URL.
    const reason = (error as NodeJS.ErrnoException).code ?? 'no answer';
    throw new SkillError(503, `Could not log in to the database (${reason}). Ask the operator to check ${secret}.`);
  }
}

/** RDS signs with roots of its own, which Node lacks. A URL's `sslrootcert` comes first. */
export function trustRds({ host, ssl }: pg.Client): void {
  const options: unknown = ssl;
  if (!/\.rds\.amazonaws\.com$/i.test(host) || !(options instanceof Object) || 'ca' in options) return;
  Object.assign(options, { ca: [...rootCertificates, ...rds.ca] });
}

function explain(error: unknown): SkillError {
  if (!(error instanceof pg.DatabaseError)) {
    return new SkillError(503, 'The connection to the database was lost, and nothing was changed.', { cause: error });
  }
  const state = error.code ?? '';
  if (state === '57014')
    return new SkillError(408, 'The statement ran past its time limit and was stopped. Narrow it.');
  return new SkillError(codeFor(state), `PostgreSQL refused: ${excerpt(error.message)}.`);
}

/** By SQLSTATE, whose first two characters are its class. */
function codeFor(state: string): number {
  if (state === '42501' || state === '25006') return 403;
  if (state.startsWith('23')) return 409;
  return /^(08|40|53|57|58)/.test(state) ? 503 : 400;
}
