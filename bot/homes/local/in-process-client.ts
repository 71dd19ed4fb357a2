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

/** Whatever an SDK client would otherwise take from the user's AWS settings. */
export const LOCAL_SETTINGS = {
  endpoint: 'http://in-process.invalid',
  region: 'local',
  credentials: { accessKeyId: 'local', secretAccessKey: 'local' },
  defaultsMode: 'standard',
  retryMode: 'standard',
  maxAttempts: 1,
  useFipsEndpoint: false,
  useDualstackEndpoint: false,
} as const;

/** Options that make a Lambda client call a function in place of the network, so that there is no port to guard. */
export function inProcessClientOptions(
  serve: (request: ServiceRequest) => Promise<ServiceResponse>,
): LambdaClientConfig {
  return {
    ...LOCAL_SETTINGS,
    // Nothing checks a signature, and computing one is a large part of a call's cost.
    signer: { sign: async (request) => request },
    requestHandler: {
      async handle({ path, headers, body }: SdkRequest, options?: { abortSignal?: AbortSignal }) {
        const bytes = typeof body === 'string' ? Buffer.from(body) : Buffer.copyBytesFrom(body);
        return { response: await serve({ path, headers, body: bytes, signal: options?.abortSignal }) };
      },
    },
  };
}
