import { InvokeCommand, type LambdaClient } from '@aws-sdk/client-lambda';
import type { Keeper } from '../../operations/audit/keeper.ts';
import { type Embedder, vectorFromBytes } from '../../planner/embeddings/embedder.ts';
import { resourceName } from './names.ts';

export interface EmbedRequest {
  texts: string[];
  purpose?: 'catalog' | 'request';
}

/** Little-endian float32 values in base64, one vector for each text. */
export type EmbedReply = string[];

export function keeperFunction(client: LambdaClient, stage: string): Keeper {
  return (removal) => call(client, resourceName(stage, 'keeper'), removal);
}

export function embedderFunction(client: LambdaClient, stage: string, model: string): Embedder {
  return {
    model,
    async embed(texts, purpose) {
      const vectors = await call<EmbedReply>(client, resourceName(stage, 'embedder'), {
        texts,
        purpose,
      } satisfies EmbedRequest);
      return vectors.map((vector) => vectorFromBytes(Buffer.from(vector, 'base64')));
    },
  };
}

async function call<Reply>(client: LambdaClient, name: string, request: object): Promise<Reply> {
  const { Payload, FunctionError } = await client.send(
    new InvokeCommand({ FunctionName: name, Payload: JSON.stringify(request) }),
  );
  const reply = JSON.parse(Payload?.transformToString() ?? '');
  if (FunctionError) throw new Error(`${name} failed: ${reply.errorMessage}`);
  return reply;
}
