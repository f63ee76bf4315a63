import type { BaseImage, BaseImageName, StockFiles } from '../../container/known-server.ts';
import { npmOfNodeTag, UNKNOWN_NPM } from '../../container/npm/npm-versions.ts';
import { officialEntrypoint } from '../../container/stock-files.ts';
import { isKnown } from '../../container/text.ts';

/** The entrypoint runs node on any non-executable file. We lack file modes, so we go by name. */
const NODE_IMAGE_FILES: StockFiles = {
  '/usr/local/bin/docker-entrypoint.sh': officialEntrypoint(
    'node',
    '-*|.|*.[jt]s|*.[mc][jt]s|*dist/main|*dist/*/main|*dist/index|*dist/*/index',
  ),
};

export function nodeImage({ name, tag, isPinned, shell }: BaseImageName): BaseImage | undefined {
  if (name !== 'node') return undefined;
  return {
    shell,
    npm: isKnown(tag) ? npmOfNodeTag(tag, isPinned) : UNKNOWN_NPM,
    homes: { node: '/home/node', 1000: '/home/node' },
    files: NODE_IMAGE_FILES,
    entrypoint: ['docker-entrypoint.sh'],
    command: ['node'],
  };
}
