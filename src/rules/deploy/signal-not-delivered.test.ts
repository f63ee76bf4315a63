import { testRule } from '../../../test/support/rule-tester.ts';
import { signalNotDelivered } from './signal-not-delivered.ts';

const file = (name: string, text: string) => `\n  # ${name}\n  ${text.replaceAll('\n', '\n  ')}`;

const served = (
  base: string,
  command: string,
  { files = '', container = '', pod = '', start = 'node server.js' } = {},
) => `
  kind: Deployment
  spec: {template: {spec: {containers: [{name: web, ${container}}], ${pod}}}}
  ---
  kind: Service${file('Dockerfile', `FROM ${base}\nWORKDIR /app\nCOPY . .\n${command}`)}
  # server.js
  const server = require('node:http').createServer().listen(8080);
  process.on('SIGTERM', () => server.close());
  # migrate.js
  console.log('migrated');
  # package.json
  {"scripts": {"start": "${start}"}}${files}`;

const scripted = (text: string, base = 'node:22') =>
  served(base, 'ENTRYPOINT ["./start.sh"]\nCMD ["node", "server.js"]', {
    files: file('start.sh', `#!/bin/sh\n${text}`),
  });

/** An image with no Dockerfile, behind a Service. */
const foreign = (container: string) => `
  kind: Deployment
  spec: {template: {spec: {containers: [{name: web, ${container}}]}}}
  ---
  kind: Service`;

const NPM = 'CMD ["npm", "start"]';
const YARN = 'CMD ["yarn", "start"]';
const SHELL_FORM = 'CMD node server.js';

testRule(signalNotDelivered, {
  fires: {
    'the shell form on Debian': {
      yaml: served('node:22', SHELL_FORM),
      severity: 'error',
      says: [
        'node never gets SIGTERM, and is killed after 30 s',
        'its /bin/sh is dash',
        'preStop sleep',
      ],
      at: SHELL_FORM,
    },
    'npm on Debian': {
      yaml: served('node:22-slim', NPM),
      severity: 'error',
      says: 'killed without ever getting SIGTERM',
      at: '"start"',
    },
    'an npm that passes no signal on': {
      yaml: served('node:20.11-alpine', NPM),
      severity: 'error',
      says: 'npm 9.6.7 to 10.2.4 passes no signal on',
      at: NPM,
    },
    'an npm that the build installs': {
      yaml: served('node:22-alpine', `RUN ["npm", "i", "-g", "npm@11.5.2"]\n${NPM}`),
      severity: 'error',
      says: 'before it can finish',
    },
    'yarn 1': { yaml: served('node:22-alpine', YARN), severity: 'error', says: 'yarn 1 exits' },
    'node --run': {
      yaml: served('node:22-alpine', 'CMD ["node", "--run", "start"]'),
      severity: 'error',
      says: 'node --run',
    },
    'a pipe in a package script': {
      yaml: served('node:22-alpine', NPM, { start: 'node server.js | pino-pretty' }),
      severity: 'error',
    },
    'a shared PID namespace, where the shell dies of it': {
      yaml: served('node:22', SHELL_FORM, { pod: 'shareProcessNamespace: true' }),
      severity: 'error',
      says: 'without ever getting',
    },
    'a script without exec, even on Alpine': {
      yaml: scripted('node migrate.js\n"$@"', 'node:22-alpine'),
      severity: 'error',
      at: '"$@"',
    },
    'a script that reads variables from elsewhere': {
      yaml: scripted('. /vault/secrets/env\nnode server.js'),
      severity: 'error',
    },
    'a script that idles after its server': {
      yaml: scripted('node server.js\ntail -f /dev/null'),
      severity: 'error',
      says: 'node never gets',
    },
    'a trap with one wait': {
      yaml: scripted(`trap 'kill $!' TERM\n"$@" &\nwait`),
      severity: 'error',
      says: 'add `wait` to the trap',
      at: 'trap',
    },
    'a trap for another signal than the image is stopped with': {
      yaml: scripted(`trap 'kill $!; wait' TERM\nphp-fpm &\nwait`, 'php:8.3-fpm'),
      severity: 'error',
      says: 'no trap passes SIGQUIT on',
    },
    'a base whose shell is not known': {
      yaml: served('example.com/base:1', SHELL_FORM),
      severity: 'warning',
      says: 'if /bin/sh is dash',
    },
    'an npm that a digest has frozen': {
      yaml: served('node:20-alpine@sha256:00', NPM),
      severity: 'warning',
      says: 'if npm is 9.6.7 to 10.2.4',
    },
    'a yarn whose version is not known': {
      yaml: foreign('command: [yarn, start]'),
      severity: 'warning',
      says: 'if yarn is version 1',
    },
    'one branch of a script': {
      yaml: scripted('if [ -f /debug ]; then node --inspect server.js; else exec "$@"; fi'),
      severity: 'warning',
      says: 'if its script takes this branch',
    },
    'a hook that signals the server': {
      yaml: served('node:22', SHELL_FORM, {
        container: 'lifecycle: {preStop: {exec: {command: [pkill, node]}}}',
      }),
      severity: 'warning',
      says: 'unless its preStop hook',
    },
    'a server in the background that is only reloaded': {
      yaml: scripted(`nginx\nnginx -s reload\npkill -HUP nginx\nexec "$@"`),
      severity: 'warning',
    },
    'a server in the background, where another program is stopped': {
      yaml: scripted(`nginx\nredis-server &\nkill $!\npkill cron\nexec "$@"`),
      severity: 'warning',
    },
    'a server in the background, where one that was there before is stopped': {
      yaml: scripted(`pkill nginx\nnginx\nexec "$@"`),
      severity: 'warning',
    },
    'a server in the background that only one branch stops': {
      yaml: scripted('nginx\nif [ -f /x ]; then nginx -s stop; fi\nexec "$@"'),
      severity: 'warning',
    },
    'a server in the background, where a helper is stopped': {
      yaml: scripted(
        'node server.js &\ntail -f boot.log &\nkill $!\npkill node_exporter\npkill -f "node migrate.js"\nexec nginx',
      ),
      severity: 'warning',
    },
    'a server in the background, where another of its kind is stopped': {
      yaml: scripted(
        'bg() { "$@" & }\nbg node server.js\nbg node migrate.js\nkill $! $(cat /tmp/node.pid)\nexec nginx',
      ),
      severity: 'warning',
    },
    'a server that a loop restarts': {
      yaml: scripted(
        'while true; do "$@" & P=$!; inotifywait /config; kill $P; wait $P; node migrate.js; done',
      ),
      severity: 'error',
    },
    'php-fpm in the background behind nginx': {
      yaml: scripted(`php-fpm -D\nexec nginx -g 'daemon off;'`, 'php:8.3-fpm'),
      severity: 'warning',
      says: 'outlasts the main program',
      at: 'php-fpm -D',
    },
  },
  passes: {
    'the shell form on Alpine': served('node:22-alpine', SHELL_FORM),
    'the shell form with exec': served('node:22', 'CMD node migrate.js && exec node server.js'),
    'the shell form with bash as SHELL': served(
      'node:22',
      `SHELL ["/bin/bash", "-o", "pipefail", "-c"]\n${SHELL_FORM}`,
    ),
    'a last stage on Alpine': served(
      'node:22',
      `${SHELL_FORM}\nFROM node:22-alpine\nCOPY . .\n${SHELL_FORM}`,
    ),
    'npm on Alpine': served('node:22-alpine', NPM),
    'npm with exec in its script': served('node:22', NPM, { start: 'exec node server.js' }),
    'npm with bash as its shell': served(
      'node:22',
      `RUN npm config set script-shell /bin/bash\n${NPM}`,
    ),
    'npm with bash as its shell, by the manifest': served('node:22', NPM, {
      container: 'env: [{name: npm_config_script_shell, value: bash}]',
    }),
    'an npm that passes nothing on, under dumb-init': served(
      'node:20.11-alpine',
      'CMD ["dumb-init", "npm", "start"]',
    ),
    'an npm that the build replaces': served(
      'node:20.11-alpine',
      `RUN npm install -g npm@10\n${NPM}`,
    ),
    'the npx of npm 6, which starts no shell': served('node:14', 'CMD ["npx", "next", "start"]'),
    'a later yarn': served('node:22-alpine', YARN, {
      files: file('.yarnrc.yml', 'nodeLinker: node-modules'),
    }),
    "a manifest's own command": served('node:22', NPM, { container: 'command: [node, server.js]' }),
    'a command that the manifest gives to bash': foreign(
      'command: [bash, -c], args: ["ls && server"]',
    ),
    "a vendor's image whose shell is not known": foreign('command: [/bin/sh, -c, /opt/start run]'),
    'a Job': served('node:22', SHELL_FORM).replace('Deployment', 'Job'),
    'a Dockerfile of a tool': '# Dockerfile\nFROM python:3\nCMD python report.py',
    'a container that only idles': foreign(
      'image: debian, command: [sh, -c, "while true; do sleep 30; done"]',
    ),
    'set-up and then idling': foreign('image: debian, command: [bash, -c, "seed; sleep infinity"]'),
    'a script that ends in exec': scripted('set -e\nnode migrate.js\nexec "$@"'),
    'a script with Windows line ends': scripted(
      'if true; then\r\n  node migrate.js\r\nfi\r\nexec "$@"\r\n',
    ),
    'a branch that only migrates': scripted(
      'if [ -f /job ]; then node dist/migrate.js; exit; fi\nexec "$@"',
    ),
    'a branch that gives up': scripted(
      'trap "rm -f /lock" EXIT\nnode migrate.js\n[ -d /data ] || exit 1\nexec "$@"',
    ),
    'a server that only runs during set-up': scripted(
      '"$@" &\npid=$!\nuntil curl localhost:8080; do sleep 1; done\nkill $pid\nwait $pid\nexec "$@"',
    ),
    'a daemon that only runs during set-up': scripted(
      'nginx\ncertbot certonly\nnginx -s stop\nexec "$@"',
    ),
    'a daemon that is stopped by its name': scripted('php-fpm8.2 -D\npkill php-fpm\nexec "$@"'),
    'a daemon that is stopped by its file': scripted(
      'nginx\nkill -QUIT $(cat /run/nginx.pid)\nexec "$@"',
    ),
    'a chore in the background': scripted('node migrate.js &\ncrond\nexec "$@"'),
    'a command with a default': scripted(': "${RUN:=node server.js}"\nnode migrate.js\nexec $RUN'),
    'a script that ends in one that we do not have': scripted('node migrate.js\n. /opt/run'),
    'a trap that is cleared between two waits': scripted(
      `trap 'kill $P' TERM\n"$@" &\nP=$!\nwait $P\ntrap - TERM\nwait $P`,
    ),
    'a handler that asks whether the server runs': scripted(
      `pid=0\nstop() {\n  if [ $pid -ne 0 ]; then kill -TERM $pid; wait $pid; fi\n  exit 143\n}\ntrap 'kill $!; stop' TERM\n"$@" &\npid=$!\nwhile true; do tail -f /dev/null & wait $!; done`,
    ),
    'a handler for a daemon': scripted(
      `nginx\ntrap 'nginx -s quit; sleep 5' QUIT\nsleep infinity &\nwait`,
      'nginx',
    ),
    'a watch over two servers': scripted(
      `trap 'kill $(jobs -p); wait' TERM\nnginx -g 'daemon off;' &\n"$@" &\nwhile sleep 5; do check || exit 1; done`,
    ),
    'a trap for the signal of an unknown base': scripted(
      `trap 'kill -QUIT $!; wait' QUIT\nphp-fpm &\nwait`,
      'example.com/php',
    ),
    'nginx reloaded in the background': scripted(
      `while :; do sleep 6h & wait $!; nginx -s reload; done &\nexec nginx -g 'daemon off;'`,
      'nginx',
    ),
  },
});
