import { expect, it } from 'vitest';
import { manifests } from './support/manifests.ts';
import { checked, project } from './support/project.ts';

const SHUTDOWN_RULES = /^(no-signal-handler|abrupt-shutdown|shutdown-deadline|no-drain-delay)$/;
const SERVER = `const server = require('node:http').createServer().listen(8080);\n`;
const EXITS = `${SERVER}process.on('SIGTERM', () => process.exit());`;
const typed = (options: string) =>
  `${SERVER}require('seatrial-runtime').graceful(server, {${options}});`;
const PRELOAD = 'ENV NODE_OPTIONS="--import seatrial-runtime/auto"';

it.each([
  ['nothing', SERVER, '', '', ['no-drain-delay', 'no-signal-handler']],
  ['the call', typed(''), '', '', []],
  ['the preload', SERVER, PRELOAD, '', []],
  [
    'the preload of a base image',
    SERVER,
    'ENV NODE_OPTIONS="-r /opt/seatrial-runtime/dist/auto.js"',
    '',
    [],
  ],
  ['the preload, and a handler that it holds back', EXITS, PRELOAD, '', []],
  [
    'the preload, and a handler that it does not',
    EXITS,
    `${PRELOAD} SEATRIAL_APP_HANDLERS=now`,
    '',
    ['abrupt-shutdown', 'no-drain-delay'],
  ],
  ['no delay, by a variable', SERVER, `${PRELOAD} SEATRIAL_DELAY_MS=0`, '', ['no-drain-delay']],
  ['no delay, by an option', typed('delayMs: 0'), '', '', ['no-drain-delay']],
  [
    'its default deadline and a short grace period',
    SERVER,
    PRELOAD,
    'terminationGracePeriodSeconds: 20',
    ['shutdown-deadline'],
  ],
  [
    'a deadline past the default grace period',
    typed('deadlineMs: 60_000'),
    '',
    '',
    ['shutdown-deadline'],
  ],
  [
    'an option that overrules such a variable',
    typed('deadlineMs: 9000'),
    'ENV SEATRIAL_DEADLINE_MS=60000',
    '',
    [],
  ],
])('knows what a server has with %s', async (_name, source, line, podSpec, rules) => {
  const root = project({
    'web/Dockerfile': `FROM node:22\nCOPY . .\n${line}\nCMD ["node", "server.js"]\n`,
    'web/server.js': source,
    'web.yaml': manifests(
      `{kind: Deployment, spec: {template: {spec: {${podSpec}}}}}\n---\nkind: Service`,
    ),
  });
  const { result } = await checked(root);
  const found = result.findings.map(({ rule }) => rule).filter((rule) => SHUTDOWN_RULES.test(rule));
  expect(found.toSorted()).toEqual(rules);
  expect(result.workloads[0].unseen).toEqual(['nodes']);
});
