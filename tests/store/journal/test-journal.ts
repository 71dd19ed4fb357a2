import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { afterAll } from 'vitest';
import { openFolderFiles } from '../../../bot/homes/local/folder-files.ts';
import { Journal } from '../../../bot/store/journal/journal.ts';
import { StateStore } from '../../../bot/store/state/state-store.ts';
import { testStore } from '../../support/store.ts';

/** A real journal, state table and file store, shared by the tests of a file. Await it at the top level. */
export async function sharedStores(key = 'test-key') {
  const store = await testStore();
  const files = await openFolderFiles(store.dir);
  afterAll(() => files.close().finally(store.close));
  const journal = new Journal({ client: store.client, table: store.tables.journal, files, key });
  return { journal, files, state: new StateStore(store.client, store.tables.state, Date.now), now: Date.now };
}

/** Writes an item as someone with access to the table could. */
export function putItem({ options }: Journal, Item) {
  return options.client.send(new PutItemCommand({ TableName: options.table, Item }));
}
