import { OwnerGoneError } from '../homes/local/owner-socket.ts';
import type { Operator } from '../operations/operator.ts';
import { type Connection, connect } from './connect.ts';

/** One command's line to the bot. */
export class Session {
  #connection?: Connection;

  /** Each connects if it has to. All but `steer` are safe to repeat, and so outlast an owner that goes away. */
  readonly operations = new Proxy({} as Operator, {
    get:
      (_, name: keyof Operator) =>
      (...args: unknown[]) => {
        const act = (operations: Operator): Promise<unknown> => Reflect.apply(operations[name], undefined, args);
        return name === 'steer' ? this.#callOnce(act) : this.call(act);
      },
  });

  /** For what is safe to repeat. If the owner goes away, it is done again with the next one. */
  async call<Result>(act: (operations: Operator) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await this.#callOnce(act);
      } catch (error) {
        if (!(error instanceof OwnerGoneError)) throw error;
        await this.close();
      }
    }
  }

  async #callOnce<Result>(act: (operations: Operator) => Promise<Result>): Promise<Result> {
    this.#connection ??= await connect();
    return act(this.#connection.operations);
  }

  async services(): ReturnType<Connection['services']> {
    this.#connection ??= await connect();
    return this.#connection.services();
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
