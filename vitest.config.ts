import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** `fast` is `npm test` and needs only Node. `slow` needs other programs (Chromium, PostgreSQL) or minutes. */
export default defineConfig({
  resolve: {
    alias: {
      'skillhand/skill': source('bot/skill-api/index.ts'),
      'skillhand/http': source('bot/skill-api/http/index.ts'),
      'skillhand/sql': source('bot/skill-api/sql/index.ts'),
      'skillhand/testing': source('bot/workbench/testing/index.ts'),
    },
  },
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    isolate: false,
    env: {
      AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
      CDK_DISABLE_CLI_TELEMETRY: 'true',
    },
    projects: [
      {
        extends: true,
        test: { name: 'fast', include: ['{tests,skills}/**/*.test.ts'], exclude: ['**/*.slow.test.ts'] },
      },
      { extends: true, test: { name: 'slow', include: ['tests/**/*.slow.test.ts'], testTimeout: 300_000 } },
      // Only `.ci/mcp` runs these, as they must have no network.
      { extends: true, test: { name: 'conformance', include: ['tests/conformance/*.check.ts'] } },
    ],
  },
});
