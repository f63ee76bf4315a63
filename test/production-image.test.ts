// A repository also says how laptops and tests run its program. None of that is proof about a cluster.
import { describe, expect, it } from 'vitest';
import { manifests } from './support/manifests.ts';
import { checked, project } from './support/project.ts';

const BASE = 'FROM node:22-slim';
const SOUND = 'CMD ["node", "server.js"]';
const BROKEN = 'CMD node server.js';
const BY_MODE = 'CMD ["./by-mode.sh"]';
const ERROR = 'error signal-not-delivered';

const stage = (name: string, command: string) => `${BASE} AS ${name}\nCOPY . .\n${command}\n`;
const single = (...lines: string[]) => `${BASE}\nCOPY . .\n${lines.join('\n')}\n`;
const compose = (build: string) => ({ 'compose.yaml': `services: {web: {build: ${build}}}` });
const scripted = (script: string) => ({
  Dockerfile: single('CMD ["./start.sh"]'),
  'start.sh': `#!/bin/bash\n${script}\n`,
});

function run(files: Record<string, string>, container = 'image: example.com/shop/web') {
  return checked(
    project({
      '.git/HEAD': '',
      'server.js': `const server = require('http').createServer().listen(8080);
        process.on('SIGTERM', () => server.close());`,
      'package.json': '{"scripts": {"start": "node server.js"}}',
      'by-mode.sh':
        '#!/bin/sh\nif [ "$NODE_ENV" = production ]; then exec node server.js; else node server.js; fi',
      'web.yaml': manifests(`
        kind: Deployment
        spec: {template: {spec: {containers: [{name: web, ${container}}]}}}
        ---
        kind: Service`),
      ...files,
    }),
  );
}

const errorsOf = async (...args: Parameters<typeof run>) =>
  (await run(...args)).found.filter((each) => each.startsWith('error'));
const cases = (table: Record<string, Record<string, string>>) => it.each(Object.entries(table));

/** Each makes a repository whose cluster runs the first command, and whose laptop the second. */
const LAYOUTS: Record<string, (real: string, other: string) => Record<string, string>> = {
  'Dockerfile.prod': (real, other) => ({
    Dockerfile: single(other),
    'Dockerfile.prod': single(real),
  }),
  'Dockerfile.prod, where compose builds the plain one': (real, other) => ({
    Dockerfile: single(other),
    'Dockerfile.prod': single(real),
    ...compose('.'),
  }),
  'a compose file that stops at the builder': (real, other) => ({
    Dockerfile: stage('builder', other) + stage('production', real),
    ...compose('{context: ., target: builder}'),
  }),
  'a last stage for tests': (real, other) => ({
    Dockerfile: stage('app', real) + stage('test', other),
  }),
  'a last stage for development, which compose builds': (real, other) => ({
    Dockerfile: stage('app', real) + stage('dev', other),
    ...compose('.'),
  }),
  'a stage that compose names in both Dockerfiles': (real, other) => ({
    Dockerfile: stage('api', other),
    'Dockerfile.prod': stage('api', real) + stage('admin', other),
    ...compose('{context: ., target: api}'),
  }),
  'a last stage with the name of the image': (real, other) => ({
    Dockerfile: stage('worker', other) + stage('web', real),
  }),
  'a namesake that is only copied from': (real, other) => ({
    Dockerfile: stage('web', other) + stage('app', `COPY --from=web /a /a\n${real}`),
  }),
  'a stage that is only mounted': (real, other) => ({
    Dockerfile: stage('web', other) + stage('app', `RUN --mount=from=web,target=/a ls\n${real}`),
  }),
  'a base that leaves the command to its heir': (real) => ({
    Dockerfile: `${stage('web', 'EXPOSE 8080')}FROM web AS app\n${real}`,
  }),
  'a stage for each architecture': (real) => ({
    Dockerfile: `${stage('on-amd64', '')}${stage('on-arm64', '')}FROM on-$TARGETARCH AS a\n${stage('b', `COPY --from=a /a /a\n${real}`)}`,
  }),
  'a Makefile that names the stage': (real, other) => ({
    Dockerfile: stage('one', real) + stage('two', other),
    Makefile: 'image:\n\tdocker build --target one -t web .',
  }),
  'a script that builds the last stage under a tag that it is given': (real, other) => ({
    Dockerfile: stage('one', other) + stage('two', real),
    'build.sh': 'docker build -t "$1" .',
  }),
};

describe.each(Object.entries(LAYOUTS))('with %s', (_name, layout) => {
  it("finds the fault of the cluster's image, and not the other's", async () => {
    expect(await errorsOf(layout(BROKEN, SOUND))).toEqual([ERROR]);
    expect(await errorsOf(layout(SOUND, BROKEN))).toEqual([]);
  });
});

it.each(['admin', 'deploy', 'migrate', 'worker'])(
  'does not choose between a namesake and its stage %s',
  async (name) => {
    const { found, unseen } = await run({
      Dockerfile: `${stage('web', BROKEN)}FROM web AS ${name}\n${BROKEN}`,
    });
    expect(found).not.toContain(ERROR);
    expect(unseen).toContain(`example.com/shop/web (Dockerfile to web and ${name})`);
  },
);

it.each(['migrate', 'storybook'])(
  'takes a last stage %s beside another for a guess',
  async (name) => {
    const { result } = await run({ Dockerfile: stage('app', SOUND) + stage(name, BROKEN) });
    expect(result.images).toMatchObject([{ dockerfile: 'Dockerfile', guess: true }]);
  },
);

it("does not take the last stage if only another exposes the container's port", async () => {
  const Dockerfile = stage('one', 'EXPOSE 8080') + stage('two', BROKEN);
  const container = 'image: shop/web, ports: [{containerPort: 8080}]';
  const { found, unseen } = await run({ Dockerfile }, container);
  expect(found).not.toContain(ERROR);
  expect(unseen).toContain('shop/web (Dockerfile to one and two)');
});

describe('there is no error', () => {
  const withMode = (argument: string) => single(argument, 'ENV NODE_ENV=$NODE_ENV', BY_MODE);

  cases({
    "compose's arguments for development": {
      Dockerfile: withMode('ARG NODE_ENV=production'),
      ...compose('{context: ., args: {NODE_ENV: development}}'),
    },
    'an argument with no default': { Dockerfile: withMode('ARG NODE_ENV') },
    'a default for development': { Dockerfile: withMode('ARG NODE_ENV=development') },
    'a stage that such a default chooses': {
      Dockerfile: `ARG MODE=dev\n${stage('dev', BROKEN)}${stage('prod', SOUND)}FROM $MODE AS final`,
    },
    'a trap that asks the server to stop': scripted(
      `trap 'curl -X POST localhost:8080/stop; wait' TERM\nnode server.js &\nwait`,
    ),
    'a trap that calls an address in a variable': scripted(
      `trap 'curl -X POST "$SHUTDOWN_URL"; wait' TERM\nnode server.js &\nwait`,
    ),
    "a trap that calls the pod's address": scripted(
      `trap 'curl http://$HOSTNAME:8080/quit; wait' TERM\nnode server.js &\nwait`,
    ),
    'a trap that calls a port for administration': scripted(
      `trap 'curl localhost:9091/shutdown; wait' TERM\nnode server.js &\nwait`,
    ),
    'a script of another name that the build rewrites': {
      'package.json': '{"scripts": {"api": "node server.js"}}',
      Dockerfile: single(
        'RUN npm pkg set scripts.api="exec node server.js"',
        'CMD ["npm", "run", "api"]',
      ),
    },
    'a trap for an array of signals': scripted(
      `SIGNALS=(INT TERM)\ntrap 'kill $pid; wait' "\${SIGNALS[@]}"\nnode server.js &\npid=$!\nwait`,
    ),
    'a trap for signals that are worked out': scripted(
      `trap 'kill $pid; wait' $(cat signals)\nnode server.js &\npid=$!\nwait`,
    ),
    'a local variable': scripted(
      'mode=serve\nlog() { local mode=info; }\nlog\n[ $mode = serve ] && exec node server.js\nnode server.js',
    ),
    'a file that is touched and then sourced': scripted(
      'touch /run/env\n. /run/env\n[ -n "$READY" ] && exec node server.js\nnode server.js',
    ),
    'exec in an array': scripted('run=(exec node)\nrun+=(server.js)\n"${run[@]}"'),
    'a later yarn': {
      Dockerfile: single('RUN corepack prepare yarn@4.5.0 --activate', 'CMD ["yarn", "start"]'),
    },
    'a start script that the build rewrites': {
      Dockerfile: single(
        'RUN npm pkg set scripts.start="exec node server.js"',
        'CMD ["npm", "start"]',
      ),
    },
  })('from %s', async (_name, files) => expect(await errorsOf(files)).toEqual([]));

  it('from a mode that a Secret may replace', async () => {
    const files = { Dockerfile: single('ENV NODE_ENV=development', BY_MODE) };
    expect(await errorsOf(files)).toEqual([ERROR]);
    expect(await errorsOf(files, 'image: shop/web, envFrom: [{secretRef: {name: a}}]')).toEqual([]);
  });

  it('from any other switch that a Secret may replace, unless the pod sets it', async () => {
    const files = { Dockerfile: single('ENV NODE_ENV=worker', BY_MODE) };
    const container = 'image: shop/web, envFrom: [{secretRef: {name: a}}]';
    const { found } = await run(files, container);
    expect(found).toContain('warning signal-not-delivered');
    expect(found).not.toContain(ERROR);
    expect(await errorsOf(files, `${container}, env: [{name: NODE_ENV, value: worker}]`)).toEqual([
      ERROR,
    ]);
    expect(await errorsOf({ Dockerfile: single('ENV A=b', BROKEN) }, container)).toEqual([ERROR]);
    const idling = {
      ...scripted('if [ "$IDLE" = yes ]; then exec sleep infinity; fi\nnode server.js'),
      Dockerfile: single('ENV IDLE=no', 'CMD ["./start.sh"]'),
    };
    expect(await errorsOf(idling, container)).toEqual([ERROR]);
  });

  it('from the stage for development, for an image that is named for its environment', async () => {
    const Dockerfile = stage('dev', BROKEN) + stage('production', SOUND);
    expect(await errorsOf({ Dockerfile }, 'image: example.com/shop-dev')).toEqual([]);
  });

  it('nor a warning, from a Secret beside a mode of production', async () => {
    const files = { Dockerfile: single('ENV NODE_ENV=production', BY_MODE) };
    const { found } = await run(files, 'image: shop/web, envFrom: [{secretRef: {name: a}}]');
    expect(found).not.toContain('warning signal-not-delivered');
  });

  it("about a vendor's product that is the only image", async () => {
    const { result } = await run({ Dockerfile: single(SOUND) }, 'image: metabase/metabase');
    expect(result.images).toEqual([{ dockerfile: 'Dockerfile' }]);
  });
});

describe('there is still an error', () => {
  cases({
    'a command after a line that ends in an escaped backslash': {
      Dockerfile: single('ENV SEPARATOR=a\\\\', BROKEN),
    },
    'a command in an array': scripted('run=(node server.js)\n"${run[@]}"'),
    'a script among built files': {
      Dockerfile: single('CMD ["./dist/bin/start-server"]'),
      'dist/bin/start-server': '#!/bin/sh\nnode /server.js',
    },
    'a trap that tells somebody a variable': scripted(
      `trap 'curl -d "$HOSTNAME" https://example.com/bye; exit' TERM\nnode server.js &\nwait`,
    ),
    ...Object.fromEntries(
      [
        'consul:8500/v1/leave',
        'example.com/bye',
        'http://192.0.2.5/bye',
        '"$SLACK_WEBHOOK_URL"',
      ].map((url) => [
        `a trap that only calls ${url}`,
        scripted(`trap 'curl ${url}; exit' TERM\nnode server.js &\nwait`),
      ]),
    ),
    'a build that only rewrites its own script': {
      Dockerfile: single('RUN npm pkg set scripts.build=tsc', 'CMD ["npm", "start"]'),
    },
    'a trap that only tells somebody': scripted(
      `trap 'curl https://example.com/bye; exit' TERM\nnode server.js &\nwait`,
    ),
    'a trap that only stops a sidecar': scripted(
      `trap 'curl -X POST localhost:15020/quitquitquit' EXIT\nnode server.js`,
    ),
    'a build that only drops its git hooks': {
      Dockerfile: single('RUN npm pkg delete scripts.prepare scripts.test', 'CMD ["npm", "start"]'),
    },
  })('from %s', async (_name, files) => expect(await errorsOf(files)).toEqual([ERROR]));
});

it('lists a file of builds that does not parse', async () => {
  const { unseen } = await run({ Dockerfile: single(SOUND), 'compose.yaml': 'services: [' });
  expect(unseen).toContain('compose.yaml');
});

it('takes a build argument that is no text as unknown', async () => {
  const files = {
    Dockerfile: single(BROKEN),
    ...compose('{context: ., args: {A: {toString: 1}}}'),
  };
  expect(await errorsOf(files)).toEqual([ERROR]);
});
