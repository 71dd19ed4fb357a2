/**
 * All that reaches into dynalite, whose version is pinned for that reason. It was built for tests, so this module
 * uses its operations without its HTTP server, and mends what a lasting store needs.
 */
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { groupCommit } from './group-commit.ts';
import { logMarker } from './log-mark.ts';

type Callback<T = void> = (error: unknown, result?: T) => void;
type Write = { type: 'put'; key: string; value: unknown } | { type: 'del'; key: string };

interface Level {
  open(): Promise<void>;
  close(): Promise<void>;
  compactRange(from: string, to: string): Promise<void>;
  getSync(key: string): unknown;
  batch(writes: Write[], options: { sync: boolean }): Promise<void>;
  values(range: unknown): { close(): Promise<void> };
  get(key: string, done: Callback<unknown>): void;
  put(key: string, value: unknown, done: Callback): void;
  del(key: string, done: Callback): void;
}

interface Store {
  db: Level;
  tableDb: {
    get(name: string, done: Callback<{ TableStatus: string } | undefined>): void;
    put(name: string, table: unknown, done: Callback): void;
  };
}

export interface Dynalite {
  /** Runs one DynamoDB operation. What DynamoDB would refuse rejects with a `Refusal`. */
  run(operation: string, request: object): Promise<object>;
  /** Creates the table unless it exists, and leaves it active. */
  ensureTable(definition: { TableName: string }): Promise<void>;
  compact(): Promise<void>;
  /** The error of a write that failed. From then on every write fails with it. */
  failure(): unknown;
  close(): Promise<void>;
}

export interface Refusal {
  statusCode: number;
  body: { __type: string; message: string };
}

const require = createRequire(import.meta.url);
const internals = require('dynalite/db');
const { checkValidations, toLowerFirst } = require('dynalite/validations');

/** LevelDB itself, in the version that dynalite uses. */
export const { Level: LevelDb } = createRequire(require.resolve('dynalite'))('level') as {
  Level: (new (path: string) => Pick<Level, 'open' | 'close'>) & { repair(path: string): Promise<void> };
};

// dynalite stores keys in UTF-8 order, as DynamoDB does, but checks a query's range and cursor in UTF-16 order.
const { compare } = internals;
const asBytes = (value?: { S?: string }): unknown =>
  value?.S ? { S: Buffer.from(value.S).toString('latin1') } : value;
internals.compare = (operator: string, left: object, right: object | object[]): boolean =>
  compare(operator, asBytes(left), [right].flat().map(asBytes));

interface Operation {
  rules: { types: object; custom: unknown };
  act(store: Store, request: object): Promise<object>;
}

const operations = new Map<string, Operation>();

export async function openDynalite(path: string): Promise<Dynalite> {
  const store: Store = internals.create({ path, createTableMs: 0 });
  // dynalite hides these methods behind its own, which drop their options.
  const level: Level = Object.getPrototypeOf(store.db);
  await store.db.open();
  const { commit, failure } = await syncWrites(path, store.db, level);
  closeIterators(store.db, level);
  readInline(store.db);

  const running = new Set<Promise<unknown>>();
  function tracked<T>(work: Promise<T>): Promise<T> {
    const result = work.finally(() => running.delete(result));
    running.add(result);
    return result;
  }
  const run: Dynalite['run'] = (operation, request) => tracked(runOperation(store, operation, request));

  async function compact(): Promise<void> {
    // LevelDB rewrites its deepest files only when something above overlaps them, so two deletions span every key.
    // They are also how a compaction that failed comes to light.
    const deleteEnds = (): Promise<unknown> => Promise.all(['\0', '\ufffe'].map((key) => commit({ type: 'del', key })));
    for (let round = 0; round < 2; round++) {
      if (failure()) throw failure();
      await level.compactRange.call(store.db, '', '\uffff');
      await deleteEnds();
    }
  }

  return {
    run,
    failure,
    compact: () => tracked(compact()),
    async ensureTable(definition) {
      const read = promisify(store.tableDb.get);
      if (!(await read(definition.TableName))) await run('CreateTable', definition);
      // A timer makes a new table active, so a kill at the wrong moment would leave it in CREATING for good.
      const table = await read(definition.TableName);
      if (table?.TableStatus === 'ACTIVE') return;
      await promisify(store.tableDb.put)(definition.TableName, { ...table, TableStatus: 'ACTIVE' });
    },
    async close() {
      await Promise.allSettled(running);
      await level.close.call(store.db);
    },
  };
}

async function runOperation(store: Store, name: string, request: object): Promise<object> {
  const { rules, act } = operationOf(toLowerFirst(name));
  // dynalite's check of types is left to the compiler. This one also parses the expressions, into the request.
  const validated = (data: object): object => {
    checkValidations(data, rules.types, rules.custom, store);
    return data;
  };

  // DynamoDB limits an item's UTF-8 bytes where dynalite counts characters. Read as Latin-1, each byte is one.
  const json = JSON.stringify(request);
  if (Buffer.byteLength(json) > json.length) validated(JSON.parse(Buffer.from(json).toString('latin1')));
  return act(store, validated(JSON.parse(json)));
}

function operationOf(name: string): Operation {
  const operation = operations.get(name) ?? {
    rules: require(`dynalite/validations/${name}`),
    act: promisify(require(`dynalite/actions/${name}`)),
  };
  operations.set(name, operation);
  return operation;
}

/** After a failed write, LevelDB would go on appending to its log, and drop all of that when it is next opened. */
async function syncWrites(
  path: string,
  db: Level,
  level: Level,
): Promise<Pick<Dynalite, 'failure'> & { commit(write: Write): Promise<void> }> {
  const markLog = logMarker(path);
  let failure: unknown;
  const unlessFailed = async (write?: () => Promise<void>): Promise<void> => {
    if (failure) throw failure;
    try {
      await write?.();
      markLog();
    } catch (error) {
      failure = error;
      throw error;
    }
  };
  await unlessFailed().catch(() => {});
  const commit = groupCommit((writes: Write[]) => unlessFailed(() => level.batch.call(db, writes, { sync: true })));
  db.put = (key, value, done) => commit({ type: 'put', key, value }).then(() => done(null), done);
  db.del = (key, done) => commit({ type: 'del', key }).then(() => done(null), done);
  return { commit, failure: () => failure };
}

/** dynalite ends a query by calling `return`, which LevelDB's iterators lack, so each one would stay open. */
function closeIterators(db: Level, level: Level): void {
  db.values = (range) => {
    const iterator = level.values.call(db, range);
    return Object.assign(iterator, { return: () => iterator.close() });
  };
}

/** A put reads twice first. A trip through the thread pool costs more than such a read does. */
function readInline(db: Level): void {
  const read = async (key: string): Promise<unknown> => db.getSync(key);
  db.get = (key, done) => read(key).then((value) => done(null, value), done);
}
