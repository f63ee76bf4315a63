import { once } from 'node:events';
import { chmodSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { withTemporaryFolder } from '../../base/temporary-folder.ts';
import type { ColdStartConditions } from '../runners/runner.ts';

const MARKER_AGE_DAYS = 8;
const NEWEST = '99.0.0';

/**
 * Imitates a container whose image is over a week old and whose user cannot write to its home
 * folder. npm's weekly update check is then due, and finds a registry that answers.
 */
export function withColdHome<Result>(
  use: (conditions: ColdStartConditions) => Promise<Result>,
): Promise<Result> {
  return withTemporaryFolder(async (home) => {
    const cache = join(home, '.npm');
    const marker = join(cache, '_update-notifier-last-checked');
    const then = new Date(Date.now() - MARKER_AGE_DAYS * 86_400_000);
    mkdirSync(cache);
    writeFileSync(marker, '', { mode: 0o444 });
    utimesSync(marker, then, then);
    for (const folder of [cache, home]) chmodSync(folder, 0o555);

    const packument = JSON.stringify({
      name: 'npm',
      'dist-tags': { latest: NEWEST },
      versions: { [NEWEST]: { name: 'npm', version: NEWEST, dist: {} } },
    });
    const registry = createServer((_request, response) =>
      response.writeHead(200, { 'Content-Type': 'application/json' }).end(packument),
    );
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    const address = registry.address();
    const url = `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}/`;
    try {
      return await use({
        // npm reads either case, and the user's shell may have set the other.
        variables: {
          HOME: home,
          npm_config_registry: url,
          NPM_CONFIG_REGISTRY: url,
          npm_config_noproxy: '127.0.0.1',
        },
      });
    } finally {
      registry.close().closeAllConnections();
      for (const folder of [home, cache]) chmodSync(folder, 0o700);
    }
  });
}
