import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/*.test.js'],
    globalSetup: 'test/support/global-setup.js',
    chaiConfig: { truncateThreshold: 2000 },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The tests use the built library, as users do.
    server: { deps: { external: [/\/dist\//] } },
  },
});
