import type { Files } from './files.ts';
import { NGINX_BARE_FILES, PHP_FPM_IMAGE_FILES, phpPackageFiles } from './stock-files.ts';

export interface PresumedServer {
  readonly type: 'nginx' | 'php-fpm';
  readonly stock: Readonly<Record<string, string>>;
}

/** In an image that we do not know, the servers whose settings have been put in their usual places. */
export function presumedServers(files: Files): PresumedServer[] {
  const holdsSettings = (...patterns: string[]) =>
    patterns.some((pattern) => files.glob(pattern).some((path) => files.read(path)));
  const packaged = [...files.glob('/etc/php/*/fpm'), ...files.glob('/etc/php[0-9]*')].find(
    (folder) => holdsSettings(`${folder}/php-fpm.conf`, `${folder}/*.d/*.conf`),
  );
  const isOfficial = holdsSettings('/usr/local/etc/php-fpm.conf', '/usr/local/etc/php-fpm.d/*');
  const phpStock = isOfficial ? PHP_FPM_IMAGE_FILES : packaged && phpPackageFiles(packaged);
  const hasNginx = holdsSettings(
    '/etc/nginx/nginx.conf',
    '/etc/nginx/*.d/*',
    '/etc/nginx/sites-enabled/*',
  );
  return [
    ...(hasNginx ? [{ type: 'nginx' as const, stock: NGINX_BARE_FILES }] : []),
    ...(phpStock ? [{ type: 'php-fpm' as const, stock: settingsAmong(phpStock) }] : []),
  ];
}

/** Its own entrypoint may have the official one's name. */
function settingsAmong(stock: PresumedServer['stock']): PresumedServer['stock'] {
  return Object.fromEntries(Object.entries(stock).filter(([path]) => path.endsWith('.conf')));
}
