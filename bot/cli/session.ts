import { OwnerGoneError } from '../homes/local/owner-socket.ts';
import type { Operations } from '../operations/operations.ts';
import { type Connection, connect } from './connect.ts';

/** One command's line to the bot. */
export class Session {
  #connection?: Connection;

  /** For what is safe to repeat. If the owner goes away, it is done again with the next one. */
  async call<Result>(act: (operations: Operations) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await this.callOnce(act);
      } catch (error) {
        if (!(error instanceof OwnerGoneError)) throw error;
        await this.close();
      }
    }
  }

  async callOnce<Result>(act: (operations: Operations) => Promise<Result>): Promise<Result> {
    this.#connection ??= await connect();
    return act(this.#connection.operations);
  }

  async close(): Promise<void> {
    await this.#connection?.close();
    this.#connection = undefined;
  }
}

export async function withSession<Result>(act: (session: Session) => Promise<Result>): Promise<Result> {
  const session = new Session();
  try {
    return await act(session);
  } finally {
    await session.close();
  }
}
