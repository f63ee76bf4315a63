import { posix } from 'node:path';
import { SourceFile } from '../../src/base/source-file.ts';
import { Unseen } from '../../src/base/unseen.ts';
import { Environment } from '../../src/container/environment.ts';
import { Files } from '../../src/container/files.ts';
import { textOfFile } from '../../src/container/text.ts';
import { readNginxConfig } from '../../src/servers/nginx/config.ts';
import { SERVER_READERS } from '../../src/servers/registry.ts';

const at = { locate: () => ({ file: new SourceFile('case', '') }) };

/** A program being started in a folder, among files whose paths count from there. */
export function launchOf(
  command: readonly string[],
  files: Record<string, string> = {},
  folder = '/',
  variables: Record<string, string> = {},
) {
  return {
    argv: command.map((value) => ({ value, at })),
    files: Object.entries(files).reduce(
      (all, [name, text]) =>
        all.put(posix.resolve(folder, name), textOfFile(new SourceFile(name, text))),
      new Files(),
    ),
    environment: new Environment(
      new Map(Object.entries(variables).map(([name, value]) => [name, { value, at }])),
    ),
    folder,
    servers: SERVER_READERS,
    at,
  };
}

/** The settings in the nginx.conf among some files. */
export function nginxOf(files: Record<string, string>, folder = '/etc/nginx') {
  const config = readNginxConfig(launchOf(['nginx', '-c', `${folder}/nginx.conf`], files, folder));
  if (config instanceof Unseen) throw new Error(config.reason);
  return config;
}

/** A Deployment named web. Each ConfigMap among its volumes is given as its data, by the volume's name. */
export function podWith(
  containers: object[],
  configMaps: Record<string, Record<string, string>> = {},
  volumes: object[] = [],
) {
  const own = Object.keys(configMaps).map((name) => ({ name, configMap: { name } }));
  return [
    {
      kind: 'Deployment',
      spec: { template: { spec: { containers, volumes: [...own, ...volumes] } } },
    },
    ...Object.entries(configMaps).map(([name, data]) => ({
      kind: 'ConfigMap',
      metadata: { name },
      data,
    })),
  ]
    .map((object) => `${JSON.stringify(object)}\n`)
    .join('---\n');
}

export const PHP_LOCATION = String.raw`location ~ \.php$ { include fastcgi_params; fastcgi_pass 127.0.0.1:9000; }`;
export const LARAVEL_SITE = `index index.php; location / { try_files $uri $uri/ /index.php?$query_string; } ${PHP_LOCATION}`;

export const httpGet = (path: string, more = {}) => ({ httpGet: { path, port: 8080, ...more } });
export const exec = (script: string) => ({ exec: { command: ['sh', '-c', script] } });

/** The official nginx and php-fpm images in one pod, with a site on port 8080 and more pool settings from ConfigMaps. */
export function phpPod({
  probe = httpGet('/health'),
  site = LARAVEL_SITE,
  http = '',
  pool = '',
  nginx = {},
  php = {},
} = {}) {
  return podWith(
    [
      {
        name: 'nginx',
        image: 'nginx:1.27',
        livenessProbe: probe,
        volumeMounts: [{ name: 'site', mountPath: '/etc/nginx/conf.d' }],
        ...nginx,
      },
      {
        name: 'php',
        image: 'php:8.3-fpm',
        volumeMounts: [
          {
            name: 'pool',
            mountPath: '/usr/local/etc/php-fpm.d/zz-more.conf',
            subPath: 'more.conf',
          },
        ],
        ...php,
      },
    ],
    {
      site: { 'default.conf': `${http}\nserver { listen 8080; root /var/www/html; ${site} }` },
      pool: { 'more.conf': `[www]\n${pool}\n` },
    },
  );
}
