import { InvokeCommand, type LambdaClient } from '@aws-sdk/client-lambda';
import type { Keeper } from '../../operations/audit/keeper.ts';
import { type Embedder, vectorFromBytes } from '../../planner/embeddings/embedder.ts';
import { resourceName } from './names.ts';

export interface EmbedRequest {
  texts: string[];
  purpose?: 'catalog' | 'request';
}

/** Sent on a timer, since a team's requests are too far apart to keep the model loaded. */
export const EMBEDDER_PING: EmbedRequest = { texts: ['warm'] };
export const EMBEDDER_TIMEOUT_MS = 120_000;

/** Little-endian float32 values in base64, one vector for each text. */
export type EmbedReply = string[];

export function keeperFunction(client: LambdaClient, stage: string): Keeper {
  return (removal) => call(client, resourceName(stage, 'keeper'), removal);
}

export function embedderFunction(client: LambdaClient, stage: string, model: string): Embedder {
  return {
    model,
    async embed(texts, purpose) {
      const request: EmbedRequest = { texts, purpose };
      // A worker may be frozen with this under way, and wake to a connection that is dead.
      const signal = AbortSignal.timeout(EMBEDDER_TIMEOUT_MS);
      const vectors = await call<EmbedReply>(client, resourceName(stage, 'embedder'), request, signal);
      return vectors.map((vector) => vectorFromBytes(Buffer.from(vector, 'base64')));
    },
  };
}

async function call<Reply>(
  client: LambdaClient,
  name: string,
  request: object,
  abortSignal?: AbortSignal,
): Promise<Reply> {
  const { Payload, FunctionError } = await client.send(
    new InvokeCommand({ FunctionName: name, Payload: JSON.stringify(request) }),
    { abortSignal },
  );
  const reply = JSON.parse(Payload?.transformToString() ?? '');
  if (FunctionError) throw new Error(`${name} failed: ${reply.errorMessage}`);
  return reply;
}
