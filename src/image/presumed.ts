import type { Files } from './files.ts';
import {
  NGINX_BARE_FILES,
  PHP_FPM_IMAGE_FILES,
  phpPackageFiles,
  type Stock,
} from './stock-files.ts';

export interface PresumedServer {
  readonly type: 'nginx' | 'php-fpm';
  readonly stock: Stock;
}

const NGINX_PATHS = ['/etc/nginx/nginx.conf', '/etc/nginx/*.d/*', '/etc/nginx/sites-enabled/*'];
const PHP_IMAGE_PATHS = ['/usr/local/etc/php-fpm.conf', '/usr/local/etc/php-fpm.d/*'];
const PHP_PACKAGE_FOLDERS = ['/etc/php/*/fpm', '/etc/php[0-9]*'];

/** In an image that we do not know, the servers whose settings have been put in their usual places. */
export function presumedServers(files: Files): PresumedServer[] {
  const servers: PresumedServer[] = [];
  if (holdsAny(files, NGINX_PATHS)) servers.push({ type: 'nginx', stock: NGINX_BARE_FILES });
  const php = phpStockFor(files);
  if (php) servers.push({ type: 'php-fpm', stock: layoutOf(php) });
  return servers;
}

function phpStockFor(files: Files): Stock | undefined {
  if (holdsAny(files, PHP_IMAGE_PATHS)) return PHP_FPM_IMAGE_FILES;
  const folder = PHP_PACKAGE_FOLDERS.flatMap((pattern) => files.glob(pattern)).find((each) =>
    holdsAny(files, [`${each}/php-fpm.conf`, `${each}/*.d/*.conf`]),
  );
  return folder === undefined ? undefined : phpPackageFiles(folder);
}

function holdsAny(files: Files, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => files.glob(pattern).some((path) => files.read(path)));
}

/** Which files and pools there are. The image is likely to have its own entrypoint and numbers. */
function layoutOf(stock: Stock): Stock {
  return Object.fromEntries(
    Object.entries(stock)
      .filter(([path]) => path.endsWith('.conf'))
      .map(([path, content]) => [path, content.replace(/^pm\.max_children.*\n/m, '')]),
  );
}
