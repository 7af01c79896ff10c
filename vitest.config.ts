import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** Suites that need a browser, a server, a trained model or a packed build. Each has its own npm script. */
const apart = ['browser', 'cluster', 'llama', 'models', 'package'];

export default defineConfig({
  resolve: {
    alias: [
      { find: /^xstate-signalbox$/, replacement: source('src/index.ts') },
      { find: /^xstate-signalbox\/testing$/, replacement: source('src/testing/index.ts') },
      { find: /^xstate-signalbox\/inspector$/, replacement: source('inspector/index.ts') },
      { find: /^xstate-signalbox\/(\w+)$/, replacement: source('src/adapters/$1/index.ts') },
    ],
  },
  test: {
    // The default leaves one core idle, which is half of a small CI machine.
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: apart.map((name) => `test/${name}/**`),
          testTimeout: 60_000,
        },
      },
      ...apart.map((name) => ({
        extends: true as const,
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          testTimeout: 300_000,
          hookTimeout: 600_000,
          fileParallelism: false,
        },
      })),
    ],
  },
});
