import { defineConfig } from 'vitest/config';
import project from '../../../../vitest.config.ts';

/** For .ci/images, which first makes the base images. */
export default defineConfig({
  resolve: project.resolve,
  test: {
    env: project.test?.env,
    include: ['tests/homes/containers/built/*.check.ts'],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    reporters: 'verbose',
  },
});
