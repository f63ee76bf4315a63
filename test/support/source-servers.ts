import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { project } from './project.ts';

/** Serves on loopback until the test ends. Paths under /private want a password, and those under /hangs get no answer. */
async function serve(answer: RequestListener) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const { url = '', headers } = request;
    requests.push(url);
    if (url.startsWith('/hangs')) return;
    if (url.startsWith('/private') && headers.authorization !== `Basic ${btoa('me:right')}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      return;
    }
    request.url = url.replace(/^\/private/, '');
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const address = server.address();
  return { host: `127.0.0.1:${typeof address === 'object' && address?.port}`, requests };
}

export function chartRepository(folder: string) {
  execFileSync('helm', ['repo', 'index', folder]);
  return serve(({ url = '' }, response) => {
    const path = join(folder, url);
    if (existsSync(path)) response.end(readFileSync(path));
    else response.writeHead(404).end();
  });
}

/** Serves the repositories in a folder with git's own server for HTTP. */
export function gitServer(folder: string) {
  return serve((request, response) => {
    const [path, query = ''] = (request.url ?? '').split('?');
    const backend = spawn('git', ['http-backend'], {
      env: {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: folder,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: String(request.headers['git-protocol'] ?? ''),
        PATH_INFO: path,
        QUERY_STRING: query,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      },
    });
    request.pipe(backend.stdin.on('error', () => undefined));
    void backend.stdout.toArray().then((chunks) => {
      const output = Buffer.concat(chunks);
      const end = output.indexOf('\r\n\r\n');
      const head = output.toString('utf8', 0, end);
      const type = /Content-Type: (.*)/.exec(head)?.[1] ?? 'text/plain';
      const status = Number(/Status: (\d+)/.exec(head)?.[1] ?? 200);
      return response.writeHead(status, { 'content-type': type }).end(output.subarray(end + 4));
    });
  });
}

/** Starts Debian's docker-registry. */
export async function registry() {
  const folder = project({});
  const settings = project({
    'config.yml': `version: 0.1\nstorage: { filesystem: { rootdirectory: ${folder} } }\nhttp: { addr: "127.0.0.1:0" }\n`,
  });
  const child = spawn('docker-registry', ['serve', join(settings, 'config.yml')], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  onTestFinished(() => void child.kill());
  const host = await new Promise<string>((resolve, reject) => {
    child.on('error', reject).on('exit', () => reject(new Error('The registry ended.')));
    child.stderr.on('data', (text) => {
      const address = /listening on (127\.0\.0\.1:\d+)/.exec(String(text))?.[1];
      if (address) resolve(address);
    });
  });
  return { host, stop: () => child.kill() };
}
