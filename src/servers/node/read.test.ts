import { describe, expect, it } from 'vitest';
import { contentsOfFiles, filesOf } from '../../../test/support/images.ts';
import { locationOf } from '../../base/source-file.ts';

const dockerfile = (lines = 'CMD ["node", "server.js"]') =>
  `FROM node:22-slim\nWORKDIR /app\nCOPY . .\n${lines}\n`;
const SERVER = "const server = require('node:http').createServer().listen(8080);\n";
const HANDLER = "process.on('SIGTERM', () => process.exit(0));";

/** The text is server.js, after its first line; other files may follow. */
async function read(text: string, lines?: string) {
  const { '': source, ...others } = filesOf(text);
  const files = { Dockerfile: dockerfile(lines), 'server.js': SERVER + source, ...others };
  const { programs, unseen } = await contentsOfFiles(files);
  const shutdown = programs[0].facts?.shutdown;
  return { shutdown: shutdown && { ...shutdown, ...shutdown.handler }, unseen };
}

async function shutdownOf(text: string, lines?: string) {
  const { shutdown, unseen } = await read(text, lines);
  expect(unseen).toEqual([]);
  return shutdown ?? expect.unreachable();
}

const onSignal = (body: string) => `process.on('SIGTERM', async () => { ${body} });`;
const cases = <Case>(table: Record<string, Case>) => it.each(Object.entries(table));

describe('finding the handler', () => {
  cases({
    'an arrow function': HANDLER,
    'process.exit itself': "process.once('SIGTERM', process.exit);",
    'a hoisted function': "process.on('SIGTERM', stop); function stop() { process.exit(); }",
    'a chain': "process.on('SIGINT', () => {}).on('SIGTERM', () => process.exit());",
    'forEach over a list':
      "['SIGINT', 'SIGTERM'].forEach((name) => process.on(name, () => process.exit()));",
    'a loop over an imported list': `
      const { SIGNALS } = require('./signals');
      for (const name of SIGNALS) process.on(name, () => process.exit());
      # signals.js
      exports.SIGNALS = Object.freeze(['SIGTERM']);`,
    "an object's keys": `
      const codes = { SIGHUP: 1, SIGTERM: 15 };
      Object.keys(codes).forEach((name) => process.on(name, () => process.exit(codes[name])));`,
    'a constant': "const STOP = 'SIGTERM'; process.on(STOP, () => process.exit());",
    'a factory':
      "const exitWith = (code) => () => process.exit(code); process.on('SIGTERM', exitWith(0));",
    'process under another name': `
      const proc = require('node:process');
      const { exit } = proc;
      proc.on('SIGTERM', () => exit());`,
    'a file that is only loaded': `require('./lib');\n# lib/index.js\n${HANDLER}`,
    'a dynamic import': `import('./stop.mjs');\n# stop.mjs\n${HANDLER}`,
    'files that require each other': `require('./a');\n# a.js\nrequire('./server'); ${HANDLER}`,
    'a file on the usual NODE_PATH': `require('life/stop');\n# src/life/stop.js\n${HANDLER}`,
    'an alias of one of several extended tsconfigs': `
      require('stop');
      # tsconfig.json
      {"extends": ["./paths.json", "./strict.json"]}
      # strict.json
      {}
      # paths.json
      {"compilerOptions": {"paths": {"stop": ["./lib/a.js"]}}}
      # lib/a.js
      ${HANDLER}`,
    'a package.json with an object for a version': `
      require('a'); ${HANDLER}
      # package.json
      {"dependencies": {"a": {"version": "1"}}}`,
    'module.exports': `
      process.on('SIGTERM', require('./stop'));
      # stop.js
      module.exports = function () { process.exit(); };`,
    'a shorthand export': `
      const life = require('./life');
      process.on('SIGTERM', life.stop);
      # life.js
      function stop() { process.exit(); }
      module.exports = { stop };`,
    're-exports': `
      import { quit } from './lib/index.js';
      process.on('SIGTERM', quit);
      # lib/index.js
      export * from './other.js';
      export * from './life.js';
      # lib/other.js
      export const port = 80;
      # lib/life.js
      export { default as quit } from './stop.js';
      # lib/stop.js
      export default () => process.exit();`,
    'a bound method': `
      class App {
        start() { process.on('SIGTERM', this.stop.bind(this)); }
        stop() { this.#leave(); }
        #leave = () => process.exit();
      }
      new App().start();`,
    'an instance of an imported class': `
      import { App } from './app.js';
      const app = new App();
      process.on('SIGTERM', () => app.stop());
      # app.js
      export class App { stop() { process.exit(); } }`,
    'an entry point that asks whether it is one': `if (require.main === module) { ${HANDLER} }`,
    "package.json's imports": `
      import '#lib/stop';
      # package.json
      {"imports": {"#lib/*": "./lib/*.js"}}
      # lib/stop.js
      ${HANDLER}`,
  })('follows %s', async (_name, text) => {
    expect((await shutdownOf(text)).exitsAt).toBeDefined();
  });

  cases({
    nothing: '',
    'a comment': `// ${HANDLER}`,
    'a log line': "console.log('SIGTERM'); logger.warn({ signal: 'SIGTERM' }, 'on SIGTERM');",
    'SIGINT alone': "process.on('SIGINT', () => server.close());",
    'a list of other events': "for (const name of ['SIGINT', 'exit']) process.on(name, stop);",
    'a signal for a child': `
      const child = spawn('convert', [], { killSignal: 'SIGTERM' });
      child.on('exit', (code, signal) => { if (signal === 'SIGTERM') retry(); });
      child.kill('SIGTERM');`,
    'a file that nothing imports': `\n# stop.js\n${HANDLER}`,
    'data and packages': `
      require('./config'); require('./data.json'); require(\`./\${name}.json\`);
      require('graceful-fs'); require('redis'); require('@aws-sdk/client-s3');
      require('@aws-sdk/types');
      # config.json
      {}
      # redis.js
      ${HANDLER}
      # package.json
      {"dependencies": {"redis": "^4", "@aws-sdk/client-s3": "^3"}}`,
    "Prisma's hook": 'prisma.enableShutdownHooks(app);',
  })('finds none in %s', async (_name, text) => {
    expect(await shutdownOf(text)).toMatchObject({ isHandled: false, ignoresAt: undefined });
  });

  it.each(["console.log('bye')", "logger.info('bye', Date.now())", ''])(
    'takes a handler of `%s` to ignore the signal',
    async (body) => {
      const { isHandled, ignoresAt } = await shutdownOf(onSignal(body));
      expect([isHandled, ignoresAt !== undefined]).toEqual([false, true]);
    },
  );

  it.each(['running = false', 'controller.abort()', 'clearInterval(timer)', 'throw new Error()'])(
    'takes a handler of `%s` to act on it',
    async (body) => {
      expect(await shutdownOf(onSignal(body))).toMatchObject({ isHandled: true });
    },
  );

  it("looks for the image's own stop signal", async () => {
    const lines = 'STOPSIGNAL SIGINT\nCMD ["node", "server.js"]';
    expect((await shutdownOf("process.on('SIGINT', stop);", lines)).isHandled).toBe(true);
    expect((await shutdownOf(HANDLER, lines)).isHandled).toBe(false);
  });

  it.each([
    'CMD ["node", "-r", "./stop.js", "server.js"]',
    'CMD ["node", "--import=file:///app/stop.js", "server"]',
    'ENV NODE_OPTIONS="--require /app/stop"\nCMD ["node", "server.js"]',
    'CMD ["node", "--import", "seatrial-runtime/register", "server.js"]',
  ])('reads what is preloaded by %s', async (lines) => {
    expect((await shutdownOf(`\n# stop.js\n${HANDLER}`, lines)).isHandled).toBe(true);
  });
});

describe('what is not seen', () => {
  cases({
    'a syntax error': ['const = ;', 'server.js could not be read'],
    'one in an import': ["require('./a');\n# a.js\nif (", 'a.js could not be read'],
    'a missing file': ["require('./generated');", './generated could not be read'],
    'a computed import': ["require(path.join(__dirname, 'stop'));", 'by a computed name'],
    'an alias': ["import '@app/stop';\n# package.json\n{}", '@app/stop could not'],
    'a package of the workspace': [
      `require('@shop/life');\n# package.json\n{"dependencies": {"@shop/life": "*"}}`,
      '@shop/life could not',
    ],
    'a library that we do not know': ["require('koa-graceful-stop');", 'koa-graceful-stop'],
    'a signal that is handed on': ["require('life').stopOn(['SIGTERM']);", 'could not be told'],
    'a computed event': ['process.on(`SIG${name}`, () => process.exit());', 'could not be told'],
    'a folder of plugins': ["app.register(require('@fastify/autoload'));", 'by a computed name'],
    'require under another name': [
      "const load = require('module').createRequire(__filename); load('./stop');",
      './stop could not be read',
    ],
    "a package of npm's workspaces": [
      `require('life');
      # package.json
      {"workspaces": ["packages/*"], "dependencies": {"life": "^1.0.0"}}
      # packages/life/package.json
      {"name": "life"}`,
      'life could not',
    ],
    'a name of module-alias': [
      `require('life/stop');\n# package.json\n{"_moduleAliases": {"life": "x"}}`,
      'life/stop could not',
    ],
    'a hook that may be replaced': [
      "const hooks = { stop() {} }; hooks.stop = end; process.on('SIGTERM', () => hooks.stop());",
      'could not be told',
    ],
    'very many branches': [`${'if (a) b(); else '.repeat(20_000)}b();`, 'could not be read'],
    'very many conditions': [`x = ${'a ? b : '.repeat(50_000)}c;`, 'could not be read'],
    'very many negations': [`x = ${'!'.repeat(200_000)}a;`, 'could not be read'],
    'very deep brackets': [`x = ${'[1, '.repeat(5000)}${']'.repeat(5000)}`, 'could not be read'],
  })('%s', async (_name, [text, reason]) => {
    expect(await read(text)).toEqual({
      shutdown: undefined,
      unseen: [expect.stringContaining(reason)],
    });
  });

  it.each([
    ['CMD ["node", "main.js"]', 'the source of main.js was not found'],
    ['CMD ["node", "-e", "1"]', 'what node runs could not be told'],
    ['CMD ["node", "-r", "./gone.js", "server.js"]', './gone.js could not be read'],
  ])('%s', async (lines, reason) => {
    expect((await read('', lines)).unseen).toEqual([reason]);
  });

  it('says nothing of a close() whose helpers may be in a missing file', async () => {
    const shutdown = await shutdownOf(`require('./gone'); ${onSignal('server.close()')}`);
    expect(shutdown).toMatchObject({ isHandled: true, closesAt: undefined });
  });

  it('comes to an end with definitions and calls that multiply or go in circles', async () => {
    const steps = Array.from(
      { length: 40 },
      (_, n) => `function f${n}() { f${n + 1}(); f${n + 1}(); }`,
    );
    const text = `var a = b.x, b = a.x; ${steps.join('\n')} ${onSignal('a(); f0();')}`;
    expect((await shutdownOf(text)).isHandled).toBe(true);
  });
});

describe('exiting at once', () => {
  it.each([
    'server.close(); process.exit(0);',
    'if (stopping) return; stopping = true; process.exit(0);',
    'if (db) db.end(); process.exit(0);',
    'try { drain(); } finally { process.exit(0); } async function drain() { await pool.end(); }',
  ])('is what `%s` does', async (body) => {
    expect(await shutdownOf(onSignal(body))).toMatchObject({
      exitsAt: expect.anything(),
      delays: false,
    });
  });

  it.each([
    'server.close(() => process.exit(0));',
    'await app.close(); process.exit(0);',
    'app.close().then(process.exit);',
    'if (stopping) process.exit(1); stopping = true; server.close();',
    'if (active > 0) { draining = true; return; } process.exit(0);',
    'if (server) return server.close(); process.exit(0);',
    'if (server) await server.close(); process.exit(0);',
    'while (active > 0) await sleep(100); process.exit(0);',
    'for await (const job of jobs) finish(job); process.exit(0);',
    'try { server.close(); } catch { process.exit(1); }',
    'setTimeout(process.exit, 5000);',
  ])('is not what `%s` does', async (body) => {
    expect((await shutdownOf(onSignal(body))).exitsAt).toBeUndefined();
  });

  cases({
    'other events': `
      ['uncaughtException'].forEach((name) => process.on(name, () => process.exit(1)));
      ['SIGTERM'].forEach((name) => process.on(name, () => server.close()));`,
    development: `if (process.env.NODE_ENV !== 'production') { ${HANDLER} }`,
    'a namesake in another scope': `
      function cli() { const stop = () => process.exit(); }
      function install(stop) { process.on('SIGTERM', stop); }
      module.exports = install;`,
  })('is not taken from a handler for %s', async (_name, text) => {
    expect((await shutdownOf(text)).exitsAt).toBeUndefined();
  });
});

describe('a handler that the first signal may not find', () => {
  cases({
    'one for the second signal': `process.once('SIGTERM', () => { ${HANDLER} server.close(); });`,
    'one after a guard': `function add() { if (isProduction) return; ${HANDLER} } add();`,
    'one for the way that production does not take': `function main() { if (isProduction) return start(); app.listen(80); ${HANDLER} } main();`,
    'one after a branch that starts another server': `function main() { if (isProduction) { start(); return; } app.listen(80); ${HANDLER} } main();`,
    'one that is removed':
      "const end = () => process.exit(); process.on('SIGTERM', end); process.off('SIGTERM', end);",
  })('does not exit at once: %s', async (_name, text) => {
    expect(await shutdownOf(text)).toMatchObject({ isHandled: true, exitsAt: undefined });
  });
});

describe('a handler in a function that nothing names', () => {
  cases({
    'a declaration': `function add() { ${HANDLER} }`,
    'a constant': `const add = () => { if (server) { ${HANDLER} } };`,
  })('is not taken to be added: %s', async (_name, text) => {
    expect((await read(text)).unseen).toEqual(['what it does on SIGTERM could not be told']);
  });
});

describe('a handler that the first signal does find', () => {
  cases({
    'one in a function that is passed on': `function add() { ${HANDLER} } server.on('listening', add);`,
    'one in a function that calls itself at once': `(function add() { ${HANDLER} })();`,
    'one in an exported function': `require('./a.mjs').add();\n# a.mjs\nexport const add = () => { ${HANDLER} };`,
    'one in a default export': `require('./a.mjs').default();\n# a.mjs\nexport default function add() { ${HANDLER} }`,
    'one after a guard that comes before the server': `function main() { if (!url) return; app.listen(80); ${HANDLER} } main();`,
    'one after a guard that logs and exits': `function main() { if (!url) { console.error(JSON.stringify(url)); return process.exit(1); } app.listen(80); ${HANDLER} } main();`,
    'one that removes itself':
      "function end() { process.off('SIGTERM', end); process.exit(); } process.on('SIGTERM', end);",
    'one that is removed for another signal':
      "const end = () => process.exit(); process.on('SIGTERM', end); process.off('SIGINT', end);",
  })('exits at once: %s', async (_name, text) => {
    expect((await shutdownOf(text)).exitsAt).toBeDefined();
  });
});

describe('the deadline', () => {
  const exitAfter = (time: string) =>
    onSignal(`server.close(); setTimeout(() => process.exit(1), ${time}).unref();`);
  const WITH_LIMIT = 'ENV LIMIT=20000 WITH_UNIT=20s\nCMD ["node", "server.js"]';

  cases<[string, number | undefined]>({
    'a product': [`const LIMIT = 45 * 1000; ${exitAfter('LIMIT')}`, 45],
    'a variable': [exitAfter('Number(process.env.LIMIT) || 60_000'), 20],
    'a variable that is not set': [exitAfter("parseInt(process.env.OTHER ?? '60000', 10)"), 60],
    'a variable with a unit': [exitAfter('(parseInt(process.env.WITH_UNIT) || 60) * 1000'), 20],
    'a condition': [exitAfter('process.env.LIMIT ? +process.env.LIMIT : 60000'), 20],
    'a destructured variable': [`const { LIMIT = 60000 } = process.env; ${exitAfter('LIMIT')}`, 20],
    'its default': [`const { OTHER = 60000 } = process.env; ${exitAfter('OTHER')}`, 60],
    'a variable that dotenv may set': [
      `require('dotenv').config(); ${exitAfter('process.env.OTHER || 60000')}`,
      undefined,
    ],
    'imported settings': [
      `import config from './config.js'; ${exitAfter('config.stop.limit')}
       # config.js
       export default { stop: { limit: 8000 } };`,
      8,
    ],
    'settings that may be overridden': [
      `const config = { limit: 60000, ...overrides }; ${exitAfter('config.limit')}`,
      undefined,
    ],
    'a variable that changes': [`let limit = 60000; limit = 1; ${exitAfter('limit')}`, undefined],
    'an argument, not its default': [
      `function stop(limit = 60000) { setTimeout(process.exit, limit); } ${onSignal('stop(9000)')}`,
      9,
    ],
    'a default that a caller may replace': [
      `function install({ limit = 60000 }) { ${exitAfter('limit')} } module.exports = install;`,
      undefined,
    ],
    'a delay and a timer after it': [
      onSignal('await sleep(5000); server.close(); setTimeout(process.exit, 10000);'),
      15,
    ],
    'a timer beside a wait that is not awaited': [
      `async function drain() { await sleep(25000); server.close(); }
       ${onSignal('drain(); setTimeout(process.exit, 28000);')}`,
      28,
    ],
    'the first of two timers': [
      onSignal('setTimeout(process.exit, 10000); setTimeout(process.exit, 60000);'),
      10,
    ],
    'a timer that cuts connections': [
      onSignal('server.close(); setTimeout(() => server.closeAllConnections(), 7000);'),
      7,
    ],
  })('from %s', async (_name, [text, seconds]) => {
    const { hasDeadline, deadlineSeconds } = await shutdownOf(text, WITH_LIMIT);
    expect([hasDeadline, deadlineSeconds?.value]).toEqual([true, seconds]);
  });

  it.each([
    'server.close(() => process.exit());',
    'setTimeout(() => server.close(() => process.exit()), 5000);',
    'server.close(() => setTimeout(process.exit, 100));',
    'server.close(); knex.destroy();',
  ])('is missing from `%s`', async (body) => {
    expect(await shutdownOf(onSignal(body))).toMatchObject({
      closesAt: expect.anything(),
      hasDeadline: false,
    });
  });
});

describe('the delay', () => {
  cases({
    'setTimeout(() => server.close(), 5000);': true,
    'await new Promise((done) => setTimeout(done, 5000)); await app.close();': true,
    "await require('node:timers/promises').setTimeout(5000); server.close();": true,
    'const rest = (s) => new Promise((r) => setTimeout(r, s * 1000)); await rest(5); app.close();': true,
    'const later = (f) => setTimeout(f, 5000); later(() => server.close());': true,
    'sleep(5000).then(() => server.close());': true,
    'await sleep(config.drain); server.close();': true,
    'isReady = false;': true,
    'server.close(); setTimeout(process.exit, 10000);': false,
    'setTimeout(() => server.close(), 100);': false,
    'await app.close(); await sleep(5000); await pool.end();': false,
    'await timeout(app.close(), 5000);': false,
  })('`%s` has one: %s', async (body, delays) => {
    expect((await shutdownOf(onSignal(body))).delays).toBe(delays);
  });
});

describe('servers', () => {
  cases({
    Express: ["const app = require('express')(); const web = app.listen(80);", true],
    Koa: ["const Koa = require('koa'); let web; web = new Koa().listen(80);", true],
    Hono: ["import { serve } from '@hono/node-server'; const web = serve(app);", true],
    Fastify: ["const web = require('fastify')(); web.listen({ port: 80 });", false],
  })('%s listens', async (_name, [source, closesAsNodeDoes]) => {
    const shutdown = await shutdownOf(`\n# server.js\n${source} ${onSignal('web.close()')}`);
    expect(shutdown).toMatchObject({ listens: true, speaksHttp: true });
    expect(shutdown.closesAt !== undefined).toBe(closesAsNodeDoes);
  });

  cases({
    "response.setHeader('Connection', 'close');": true,
    "response.writeHead(503, { connection: 'close' });": true,
    'response.shouldKeepAlive = false;': true,
    "response.set('Connection', 'keep-alive');": false,
    "server.on('connection', track);": false,
    'this.connection = connect();': false,
  })('`%s` retires connections: %s', async (source, retires) => {
    expect((await shutdownOf(source)).retiresConnections).toBe(retires);
  });
});

describe('libraries', () => {
  cases<[string, boolean, number?]>({
    terminus: [
      `const { createTerminus } = require('@godaddy/terminus');
       const options = { timeout: 40000, beforeShutdown };
       createTerminus(server, options);
       function beforeShutdown() { return sleep(5000); }`,
      true,
      40,
    ],
    lightship: ["import { createLightship } from 'lightship'; await createLightship();", true],
    'lightship with no delay': [
      "require('lightship').createLightship({ shutdownDelay: 0 });",
      false,
    ],
    'close-with-grace': [
      "import close from 'close-with-grace'; close({ delay: 500 }, () => app.close());",
      false,
      0.5,
    ],
    'close-with-grace and a sleep': [
      "require('close-with-grace')(async () => { await sleep(5000); await app.close(); });",
      true,
    ],
    'http-graceful-shutdown': [
      "require('http-graceful-shutdown')(server, { timeout: 60000 });",
      false,
      60,
    ],
    'a Fastify plugin': [
      "app.register(require('fastify-graceful-shutdown'), { timeout: 9000 });",
      false,
      9,
    ],
    NestJS: ['app.enableShutdownHooks();', false],
    'NestJS with a hook that waits': [
      'app.enableShutdownHooks(); class Drain { async beforeApplicationShutdown() { await sleep(5000); } }',
      true,
    ],
  })('%s', async (_name, [source, delays, seconds]) => {
    const shutdown = await shutdownOf(source);
    expect(shutdown).toMatchObject({ isHandled: true, delays });
    expect(shutdown.deadlineSeconds?.value).toBe(seconds);
  });
});

describe('built code', () => {
  const staged = (program: string, folder = '/app') => `
    # Dockerfile
    FROM node:22 AS build
    WORKDIR ${folder}
    COPY . .
    RUN npm ci && npm run build
    FROM node:22-slim
    WORKDIR /srv
    COPY --from=build ${folder}/package.json ./
    COPY --from=build ${folder}/dist ./dist
    CMD ["node", "${program}"]`;
  const OUT_DIR = '# tsconfig.json\n{"compilerOptions": {"outDir": "dist", /* why */ }}';
  const TYPED = "process.on('SIGTERM' as const, (): never => process.exit(0));";
  const builtFrom =
    (entry: string) =>
    (build: string, scripts = {}) => [
      `${staged('dist/index.js')}
     # package.json
     ${JSON.stringify({ scripts: { ...scripts, build } })}
     # src/server.ts
     ${TYPED}
     # ${entry}
     ${TYPED}`,
      entry,
    ];
  const [bundled, compiled] = ['src/server.ts', 'src/index.ts'].map(builtFrom);

  it("is not seen where a bundler's entry and the bundle's namesake both exist", async () => {
    const [text] = compiled('ncc build src/server.ts');
    expect((await read(text)).unseen).toEqual(['the source of dist/index.js was not found']);
  });

  cases({
    'outDir and rootDir': [
      `${staged('dist/main.js')}
       # tsconfig.json
       {"compilerOptions": {"outDir": "./dist", "rootDir": "server"}}
       # server/main.ts
       import type { Gone } from './gone';
       import { Shape } from './shapes';
       import './user.graphql';
       # server/shapes.d.ts
       export interface Shape {}
       # server/user.graphql.ts
       import './stop.js';
       # server/stop.ts
       ${TYPED}`,
      'server/stop.ts',
    ],
    'stale output': [
      `${staged('dist/main')}\n${OUT_DIR}\n# dist/main.js\n1;\n# src/main.ts\n${TYPED}`,
      'src/main.ts',
    ],
    'no tsconfig, in a stage that works in /build': [
      `${staged('dist/main.js', '/build')}\n# src/main.js\n${HANDLER}`,
      'src/main.js',
    ],
    "package.json's main": [
      `${staged('.')}\n# package.json\n{"main": "dist/main.js"}\n# src/main.ts\n${TYPED}`,
      'src/main.ts',
    ],
    'an application of a monorepo': [
      `${staged('dist/apps/api/main.js')}\n# apps/api/src/main.ts\n${TYPED}`,
      'apps/api/src/main.ts',
    ],
    "the node image's entrypoint": [
      `${staged('dist/main').replace('"node", ', '')}\n# src/main.ts\n${TYPED}`,
      'src/main.ts',
    ],
    esbuild: bundled('esbuild --bundle --platform=node src/server.ts --outfile=dist/index.js'),
    ncc: bundled('rimraf dist && ncc build ./src/server.ts -m'),
    'bun build': bundled("bun build --target node 'src/server.ts' --outfile ./dist/index.js"),
    'a script that the build names': bundled('npm run bundle', {
      bundle: 'ncc build src/server.ts',
    }),
    'the build, and not a script for a laptop': bundled('ncc build src/server.ts', {
      dev: 'ncc build src/index.ts',
    }),
    'a bundle of compiled files': bundled('tsc && esbuild build/server.js --outfile=dist/index.js'),
    'tsc, where only another file is bundled': compiled(
      'tsc && esbuild src/server.ts --outfile=dist/worker.js',
    ),
    'tsc, where only another script bundles': compiled('tsc', {
      lambda: 'ncc build src/server.ts',
    }),
    'tsc, where another folder is bundled': compiled('tsc && cd web && ncc build src/server.ts'),
    'tsc, beside a program that is no bundler': compiled(
      'tsc && node src/server.ts --outfile=dist/index.js',
    ),
    'paths of an extended tsconfig': [
      `${staged('dist/main.js')}
       # tsconfig.json
       {"extends": "./config/base"}
       # config/base.json
       {"compilerOptions": {"outDir": "../dist", "paths": {"@life/*": ["../src/life/*"]}}}
       # src/main.ts
       import '@life/stop';
       @Module({}) class App { constructor(@Inject() private readonly db: Db) {} }
       # src/life/stop.ts
       ${TYPED}`,
      'src/life/stop.ts',
    ],
    baseUrl: [
      `${staged('dist/main.js')}
       # package.json
       {}
       # tsconfig.json
       {"compilerOptions": {"outDir": "dist", "baseUrl": "src"}}
       # src/main.ts
       import 'stop';
       # src/stop.ts
       ${TYPED}`,
      'src/stop.ts',
    ],
  })('leads back to the source through %s', async (_name, [text, file]) => {
    const { exitsAt } = await shutdownOf(text);
    expect(exitsAt && locationOf(exitsAt.locate()).file).toBe(file);
  });
});
