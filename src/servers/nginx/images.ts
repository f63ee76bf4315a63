import type { Files } from '../../container/files.ts';
import type {
  BaseImage,
  BaseImageName,
  PackageContents,
  StockFiles,
} from '../../container/known-server.ts';
import { hasReadableFile } from '../../container/stock-files.ts';

const NGINX_ENTRYPOINT = `#!/bin/sh
for template in /etc/nginx/templates/*.template; do
  name=\${template##*/}
  envsubst <"$template" >"/etc/nginx/conf.d/\${name%.template}"
done
for script in /docker-entrypoint.d/*.sh; do "$script"; done
exec "$@"
`;

const mainFile = (...includes: string[]) =>
  `events {}\nhttp {\n${includes.map((path) => `  include /etc/nginx/${path};\n`).join('')}}\n`;

const defaultSite = (port: number) =>
  `server {\n  listen ${port};\n  server_name localhost;\n  location / {\n    root /usr/share/nginx/html;\n  }\n}\n`;

const NGINX_PARTS = Object.fromEntries(
  ['mime.types', 'fastcgi_params', 'fastcgi.conf', 'uwsgi_params', 'proxy_params'].map((name) => [
    `/etc/nginx/${name}`,
    '',
  ]),
);

function nginxImageFiles(port: number): StockFiles {
  return {
    ...NGINX_PARTS,
    '/etc/nginx/nginx.conf': mainFile('conf.d/*.conf'),
    '/etc/nginx/conf.d/default.conf': defaultSite(port),
    '/docker-entrypoint.sh': NGINX_ENTRYPOINT,
  };
}

/** The files assumed for an unknown image, which may follow any distribution's layout. */
const NGINX_BARE_FILES: StockFiles = {
  ...NGINX_PARTS,
  '/etc/nginx/nginx.conf': mainFile('conf.d/*.conf', 'http.d/*.conf', 'sites-enabled/*'),
};

const NGINX_DEBIAN_FILES: StockFiles = {
  ...NGINX_PARTS,
  '/etc/nginx/nginx.conf': mainFile('conf.d/*.conf', 'sites-enabled/*'),
  '/etc/nginx/sites-available/default': defaultSite(80).replace('80', '80 default_server'),
  '/etc/nginx/snippets/fastcgi-php.conf':
    'fastcgi_split_path_info ^(.+?\\.php)(/.*)$;\ntry_files $fastcgi_script_name =404;\nfastcgi_index index.php;\n',
};

const NGINX_ALPINE_FILES: StockFiles = {
  ...NGINX_PARTS,
  '/etc/nginx/nginx.conf': mainFile('http.d/*.conf'),
  '/etc/nginx/http.d/default.conf': 'server {\n  listen 80 default_server;\n  return 404;\n}\n',
};

export function nginxImage({ name, tag, shell }: BaseImageName): BaseImage | undefined {
  const isUnprivileged = name === 'nginxinc/nginx-unprivileged';
  if (name !== 'nginx' && !isUnprivileged) return undefined;
  // The image changed its stop signal in 1.19.5.
  const isOld = /^1\.(\d|1[0-7]|19\.[0-4])(?![\d])/.test(tag);
  return {
    shell,
    entrypoint: ['/docker-entrypoint.sh'],
    command: ['nginx', '-g', 'daemon off;'],
    stopSignal: isOld ? 'TERM' : 'QUIT',
    files: nginxImageFiles(isUnprivileged ? 8080 : 80),
    user: isUnprivileged ? '101' : undefined,
  };
}

/** The entrypoint above fills in the templates, and the other two change nothing that we read. */
const STOCK_STEP =
  /^\/docker-entrypoint\.d\/\d+-(listen-on-ipv6-by-default|envsubst-on-templates|tune-worker-processes)\.sh$/;

/** The official entrypoint lists its steps with `find`, which cannot be followed. */
export function summaryOfNginxScript(path: string, content: string): string | undefined {
  if (STOCK_STEP.test(path)) return '#!/bin/sh\n';
  const isOfficial =
    path === '/docker-entrypoint.sh' &&
    content.includes('find "/docker-entrypoint.d/" -follow') &&
    /ready for start up"\s+else\n[^\n]*\n\s*fi\s+fi\s+exec "\$@"\s*$/.test(content);
  return isOfficial ? NGINX_ENTRYPOINT : undefined;
}

export function nginxPackage(name: string, manager: 'apt' | 'apk'): PackageContents | undefined {
  if (!/^nginx(-(light|core|full|extras))?$/.test(name)) return undefined;
  if (manager === 'apk') return { files: NGINX_ALPINE_FILES };
  // The default site is a link, so replacing the file in sites-available replaces the site.
  const links = { '/etc/nginx/sites-enabled/default': '/etc/nginx/sites-available/default' };
  return { files: NGINX_DEBIAN_FILES, links };
}

export function presumedNginxFiles(files: Files): StockFiles | undefined {
  const usualPaths = ['/etc/nginx/nginx.conf', '/etc/nginx/*.d/*', '/etc/nginx/sites-enabled/*'];
  return files.has('/etc/nginx') && hasReadableFile(files, usualPaths)
    ? NGINX_BARE_FILES
    : undefined;
}
