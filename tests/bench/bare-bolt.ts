/** The yardstick for the ack: a Bolt app that does one synced put on the same store, and nothing else. */
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { App, LogLevel } from '@slack/bolt';
import { openLocalStore } from '../../bot/homes/local/store/index.ts';

const { client, tables } = await openLocalStore(process.argv[2]);
const app = new App({
  signingSecret: process.env.SLACK_SIGNING_SECRET,
  authorize: async () => ({ botToken: 'unused' }),
  processBeforeResponse: true,
  logLevel: LogLevel.ERROR,
});
app.event('app_mention', async ({ event }) => {
  const Item = { run: { S: event.ts }, seq: { N: '0' }, body: { S: JSON.stringify(event) } };
  await client.send(
    new PutItemCommand({ TableName: tables.journal, Item, ConditionExpression: 'attribute_not_exists(seq)' }),
  );
});
const server = await app.start({ port: 0, host: '127.0.0.1' });
process.send(`http://127.0.0.1:${server.address().port}`);
