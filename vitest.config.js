import { defineConfig } from 'vitest/config';

const MIGRATIONS = 'test/real/migrate-*.test.ts';
/** It is long, and takes the core that the migrations leave when they end. */
const INSTALL = 'test/real/install.test.ts';
/** Their outcome hangs on how soon processes answer, so they get the machine to themselves. */
const TIMED =
  'test/real/{conformance,docs,drill-*,fix-servers,launchers,runtime,stopping-*}.test.ts';

const real = (name, include, exclude = []) => ({
  test: {
    name,
    include,
    exclude,
    setupFiles: ['test/support/seed.ts', 'test/support/cache.ts', 'test/support/tools.ts'],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // The default of one second is too short for a test that shares its cores.
    expect: { poll: { timeout: 30_000 } },
    fileParallelism: false,
  },
});

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
          exclude: ['test/real/**'],
          setupFiles: ['test/support/seed.ts', 'test/support/cache.ts'],
          testTimeout: 30_000,
          // Nothing under test keeps state, and one module graph loads much faster than a hundred.
          isolate: false,
          // By default it leaves a core free, which on two is half of them.
          maxWorkers: '100%',
        },
      },
      real('real-migrations', [MIGRATIONS]),
      real('real-install', [INSTALL]),
      real('real-timed', [TIMED]),
      real('real-untimed', ['test/real/**/*.test.ts'], [MIGRATIONS, INSTALL, TIMED]),
    ],
  },
});
