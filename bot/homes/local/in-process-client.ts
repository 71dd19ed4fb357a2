import type { DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import type { LambdaClientConfig } from '@aws-sdk/client-lambda';

export interface ServiceRequest {
  path: string;
  headers: Record<string, string>;
  body: Buffer;
  signal?: AbortSignal;
}

export interface ServiceResponse {
  statusCode: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

interface SdkRequest extends Pick<ServiceRequest, 'path' | 'headers'> {
  body: string | Uint8Array;
}

/**
 * Options that make an AWS SDK client call a function in place of the network, so that there is no port to guard.
 * Whatever the SDK would otherwise take from the user's AWS settings is fixed here.
 */
export function inProcessClientOptions(
  serve: (request: ServiceRequest) => Promise<ServiceResponse>,
): DynamoDBClientConfig & LambdaClientConfig {
  return {
    endpoint: 'http://in-process.invalid',
    region: 'local',
    credentials: { accessKeyId: 'local', secretAccessKey: 'local' },
    // Nothing checks a signature, and computing one is a large part of a call's cost.
    signer: { sign: async (request) => request },
    defaultsMode: 'standard',
    retryMode: 'standard',
    maxAttempts: 1,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    requestHandler: {
      async handle({ path, headers, body }: SdkRequest, options?: { abortSignal?: AbortSignal }) {
        const bytes = typeof body === 'string' ? Buffer.from(body) : Buffer.copyBytesFrom(body);
        return { response: await serve({ path, headers, body: bytes, signal: options?.abortSignal }) };
      },
    },
  };
}
