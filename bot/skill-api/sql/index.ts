/** `skillhand/sql`: PostgreSQL, one statement at a time. It loads `pg`, so import it inside a handler. */
export { commit, inTransaction, oneStatement } from './connection.ts';
export { readRows } from './read-rows.ts';
