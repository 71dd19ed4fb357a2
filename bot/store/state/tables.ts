/** The keys of the two DynamoDB tables. Neither has an index. */
export const TABLE_KEYS = {
  journal: { partition: { name: 'run', type: 'S' }, sort: { name: 'seq', type: 'N' } },
  state: { partition: { name: 'pk', type: 'S' }, sort: { name: 'sk', type: 'S' } },
} as const;

/** The state table's attribute for DynamoDB's own expiry, in epoch seconds. The journal has none. */
export const TTL_ATTRIBUTE = 'ttl';

export type TableNames = Record<keyof typeof TABLE_KEYS, string>;
