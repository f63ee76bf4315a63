// Runs a service that uses seatrial-runtime as a real process, and talks to it as clients do.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { createRequire } from 'node:module';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

export const CERTIFICATE = readFileSync(pathOf('localhost.pem'));
export const PATIENTLY = { timeout: 20_000, interval: 20 };
/** Options for a delay, or an idle window, that lasts longer than any test. */
export const LONG_DELAY = '{ delayMs: 60_000, deadlineMs: 120_000 }';
export const LONG_IDLE = '{ idleMs: 60_000, deadlineMs: 120_000 }';
/** Options that cut the requests soon, and then leave the hooks longer than any test. */
export const SOON_CUT = '{ deadlineMs: 60_000, cleanupMs: 59_900 }';
/** Options with no deadline, with which the guessed time for clean-up comes soon. */
export const OVERDUE = '{ cleanupMs: 24_700 }';

const KIT = '{ allowed, blockUntil, handle, listen, say, tls }';
const PRELUDES = {
  cjs: `const http = require('node:http'), ${KIT} = require('./kit.cjs');`,
  mjs: `import http from 'node:http'; import kit from './kit.cjs'; const ${KIT} = kit;`,
};

export interface Launch {
  readonly format?: keyof typeof PRELUDES;
  readonly nodeOptions?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** More programs beside it, by file name. They have the same things at hand. */
  readonly files?: Readonly<Record<string, string>>;
  /** A command that runs Node. */
  readonly under?: readonly string[];
}

export const PRELOADED = { nodeOptions: ['--import', 'seatrial-runtime/auto'] };

/** The preload as a base image sets it, so that every process and thread has it. */
export const EVERYWHERE = {
  env: {
    NODE_OPTIONS: `--require "${createRequire(import.meta.url).resolve('seatrial-runtime/auto')}"`,
  },
};

export type Service = ReturnType<typeof run>;

/** Runs a program that has `http` and all of kit.cjs at hand. It is killed when the test ends. */
export function run(source: string, launch: Launch = {}) {
  const { format = 'cjs', nodeOptions = [], env, under = [], files = {} } = launch;
  const folder = mkdtempSync(join(tmpdir(), 'seatrial-'));
  symlinkSync(pathOf('../../node_modules'), join(folder, 'node_modules'));
  symlinkSync(new URL('./kit.cjs', import.meta.url), join(folder, 'kit.cjs'));
  writeFileSync(join(folder, `app.${format}`), `${PRELUDES[format]}\n${source}`);
  for (const [name, content] of Object.entries(files))
    writeFileSync(
      join(folder, name),
      name.endsWith('.cjs') ? `${PRELUDES.cjs}\n${content}` : content,
    );
  const [program, ...args] = [...under, process.execPath, ...nodeOptions, `app.${format}`];
  const child = spawn(program, args, {
    cwd: folder,
    // A group of its own, so that the workers of a cluster can be killed with it.
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { PATH: process.env.PATH, SEATRIAL_PROBE_PORT: '0', SEATRIAL_IDLE_MS: '20', ...env },
  });

  let [output, hasEnded] = ['', false];
  const news = new EventEmitter().setMaxListeners(0);
  child.stderr.setEncoding('utf8').on('data', (data) => news.emit('news', (output += data)));
  /** The exit code, or the signal that ended it. */
  const exit = once(child, 'close').then(([code, signal]): number | string => {
    hasEnded = true;
    news.emit('news');
    return code ?? signal;
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(output);
    try {
      if (!hasEnded) process.kill(-Number(child.pid), 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
    await exit;
    rmSync(folder, { recursive: true });
  });

  /** Waits until it has written this, and gives the pattern's first group. */
  async function said(wanted: string | RegExp): Promise<string> {
    for (;;) {
      const found =
        typeof wanted === 'string' ? output.includes(wanted) && [wanted] : wanted.exec(output);
      if (found) return found[1] ?? found[0];
      if (hasEnded) throw new Error(`It ended without saying ${wanted}`);
      await once(news, 'news');
    }
  }

  const lines = () => output.split('\n').filter(Boolean);
  const probe = async (path: string) =>
    ask(Number(await said(/"answering probes","port":(\d+)\}/)), path);
  return {
    pid: Number(child.pid),
    exit,
    said,
    probe,
    /** What the application and Node wrote. */
    sayings: () => lines().filter((line) => !/^(\{"time|listening on|handling)/.test(line)),
    handled: () => lines().flatMap((line) => /^handling (.*)/.exec(line)?.slice(1) ?? []),
    log: () => lines().flatMap((line) => (line.startsWith('{"time') ? [JSON.parse(line)] : [])),
    allow: (name: string) => writeFileSync(join(folder, name), ''),
    forbid: (name: string) => rmSync(join(folder, name)),
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      await said('"stopping"');
    },
    untilProbe: (path: string, status: number) =>
      vi.waitFor(async () => {
        const answer = await probe(path);
        expect(answer.status).toBe(status);
        return answer.body;
      }, PATIENTLY),
    untilMetrics: (wanted: Record<string, number>) =>
      vi.waitFor(
        async () => expect(samplesIn((await probe('/metrics')).body)).toMatchObject(wanted),
        PATIENTLY,
      ),
  };
}

/** Runs a program, and waits until it listens. */
export async function start(source: string, launch?: Launch) {
  const service = run(source, launch);
  const port = Number(await service.said(/listening on (\d+)\n/));
  return {
    ...service,
    port,
    /** Gives a function that lets the request finish, once the application has it. */
    async hold(path = '/hold', agent?: http.Agent) {
      const held = begin(port, path, agent);
      await service.said(`handling ${path}\n`);
      return held;
    },
    untilClosed: () =>
      vi.waitUntil(
        () =>
          open(port).then(
            ({ socket }) => !socket.destroy(),
            ({ code }) => code === 'ECONNREFUSED',
          ),
        PATIENTLY,
      ),
  };
}

/** The source of a plain server under `graceful`, with `server` and `runtime` at hand for what follows. */
export function plain(options = '{}', rest = '', create = 'http.createServer(handle)'): string {
  return `const server = listen(${create});
    const runtime = require('seatrial-runtime').graceful(server, ${options});
    ${rest}`;
}

export function keepAlive(protocol: 'http' | 'https' = 'http'): http.Agent {
  const agent = new { http, https }[protocol].Agent({ keepAlive: true, ca: CERTIFICATE });
  onTestFinished(() => agent.destroy());
  return agent;
}

function send(port: number, path: string, method: string, agent?: http.Agent) {
  const client = agent instanceof https.Agent ? https : http;
  const request = client.request({ host: '127.0.0.1', port, path, method, agent: agent ?? false });
  const answer = once(request, 'response').then(async ([response]: IncomingMessage[]) => ({
    status: response.statusCode,
    headers: response.headers,
    connection: response.headers.connection,
    isReused: request.reusedSocket,
    body: await text(response),
  }));
  // Some tests leave a request to be cut.
  answer.catch(() => {});
  return { request: request.on('error', () => {}), answer };
}

export function ask(port: number, path = '/', agent?: http.Agent) {
  const { request, answer } = send(port, path, 'GET', agent);
  request.end();
  return answer;
}

/** A POST whose body stays open until `finish`. */
export function begin(port: number, path = '/hold', agent = keepAlive()) {
  const { request, answer } = send(port, path, 'POST', agent);
  request.flushHeaders();
  return {
    answer,
    giveUp: () => void request.destroy(),
    finish() {
      request.end();
      return answer;
    },
  };
}

/** Gives the response as soon as it begins, unread. */
export async function stream(port: number, path: string, agent = keepAlive()) {
  const client = agent instanceof https.Agent ? https : http;
  const [response] = await once(client.get({ host: '127.0.0.1', port, path, agent }), 'response');
  return (response as IncomingMessage).on('error', () => {});
}

/** A bare connection, and all that it has received when it closes. */
export async function open(port: number, ...paths: string[]) {
  const socket = connect(port, '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  let received = '';
  socket.on('error', () => {}).on('data', (data) => (received += data.toString('latin1')));
  const pipeline = (...each: string[]) =>
    socket.write(each.map((path) => `GET ${path} HTTP/1.1\r\nHost: test\r\n\r\n`).join(''));
  pipeline(...paths);
  return {
    socket,
    pipeline,
    received: () => received,
    closed: new Promise<string>((resolve) => socket.on('close', () => resolve(received))),
  };
}

/** Prometheus text as an object, without the `seatrial_` that every name begins with. */
export function samplesIn(metrics: string): Record<string, number> {
  const samples = [...metrics.matchAll(/^seatrial_(\S+) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}
