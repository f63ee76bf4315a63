import type { Files } from '../../container/files.ts';
import type {
  BaseImage,
  BaseImageName,
  PackageContents,
  StockFiles,
} from '../../container/known-server.ts';
import { hasReadableFile, officialEntrypoint } from '../../container/stock-files.ts';
import { isKnown } from '../../container/text.ts';
import { APACHE_OF_PHP_IMAGE } from '../apache/images.ts';

const mainFile = (pools: string) =>
  `[global]\n;process_control_timeout = 0\n;daemonize = yes\ninclude=${pools}/*.conf\n`;

const poolFile = (listen: string) => `[www]
listen = ${listen}
pm = dynamic
pm.max_children = 5
;pm.status_path = /status
;pm.status_listen = 127.0.0.1:9001
;ping.path = /ping
;php_admin_value[memory_limit] = 32M
`;

const PHP_INI = 'memory_limit = 128M\n';

const PHP_IMAGE_FILES: StockFiles = {
  '/usr/local/bin/docker-php-entrypoint': officialEntrypoint('php', '-*'),
};

const PHP_FPM_IMAGE_FILES: StockFiles = {
  '/usr/local/bin/docker-php-entrypoint': officialEntrypoint('php-fpm', '-*'),
  '/usr/local/etc/php-fpm.conf': mainFile('/usr/local/etc/php-fpm.d'),
  '/usr/local/etc/php-fpm.d/docker.conf': '[global]\n\n[www]\n',
  '/usr/local/etc/php-fpm.d/www.conf': poolFile('127.0.0.1:9000'),
  '/usr/local/etc/php-fpm.d/zz-docker.conf': '[global]\ndaemonize = no\n\n[www]\nlisten = 9000\n',
  '/usr/local/etc/php/php.ini-development': PHP_INI,
  '/usr/local/etc/php/php.ini-production': PHP_INI,
};

/** @param folder Such as /etc/php/8.2/fpm on Debian, or /etc/php82 on Alpine. */
function phpPackageFiles(folder: string): StockFiles {
  const version = /^\/etc\/php\/([\d.]+)\/fpm$/.exec(folder)?.[1];
  const pools = `${folder}/${version ? 'pool.d' : 'php-fpm.d'}`;
  return {
    [`${folder}/php-fpm.conf`]: mainFile(pools),
    [`${pools}/www.conf`]: poolFile(version ? `/run/php/php${version}-fpm.sock` : '127.0.0.1:9000'),
    [`${folder}/php.ini`]: PHP_INI,
  };
}

const PHP_IMAGE_PATHS = ['/usr/local/etc/php-fpm.conf', '/usr/local/etc/php-fpm.d/*'];

const PHP_PACKAGE_FOLDERS = ['/etc/php/*/fpm', '/etc/php[0-9]*'];

export function phpImage({ name, tag, shell }: BaseImageName): BaseImage | undefined {
  if (name !== 'php' || !isKnown(tag)) return undefined;
  const common = {
    shell,
    entrypoint: ['docker-php-entrypoint'],
    files: PHP_IMAGE_FILES,
    variables: { PHP_INI_DIR: '/usr/local/etc/php' },
  };
  const server = { ...common, folder: '/var/www/html' };
  if (tag.includes('apache'))
    return {
      ...server,
      command: ['apache2-foreground'],
      stopSignal: 'WINCH',
      files: { ...PHP_IMAGE_FILES, ...APACHE_OF_PHP_IMAGE.files },
      links: APACHE_OF_PHP_IMAGE.links,
    };
  if (!tag.includes('fpm')) return { ...common, command: ['php', '-a'] };
  return { ...server, command: ['php-fpm'], stopSignal: 'QUIT', files: PHP_FPM_IMAGE_FILES };
}

export function phpPackage(name: string, manager: 'apt' | 'apk'): PackageContents | undefined {
  const version = /^php([\d.]+)-fpm$/.exec(name)?.[1];
  if (version === undefined) return undefined;
  return {
    files: phpPackageFiles(manager === 'apk' ? `/etc/php${version}` : `/etc/php/${version}/fpm`),
  };
}

export function presumedPhpFiles(files: Files): StockFiles | undefined {
  if (files.has('/usr/local/etc') && hasReadableFile(files, PHP_IMAGE_PATHS))
    return layoutOf(PHP_FPM_IMAGE_FILES);
  if (!files.list('/etc', (name) => name.startsWith('php')).length) return undefined;
  const folder = PHP_PACKAGE_FOLDERS.flatMap((pattern) => files.glob(pattern)).find((each) =>
    hasReadableFile(files, [`${each}/php-fpm.conf`, `${each}/*.d/*.conf`]),
  );
  return folder === undefined ? undefined : layoutOf(phpPackageFiles(folder));
}

/** Keeps only which files and pools exist. The image likely has its own entrypoint and sizes. */
function layoutOf(stock: StockFiles): StockFiles {
  return Object.fromEntries(
    Object.entries(stock)
      .filter(([path]) => path.endsWith('.conf'))
      .map(([path, content]) => [path, content.replace(/^pm\.max_children.*\n/m, '')]),
  );
}
