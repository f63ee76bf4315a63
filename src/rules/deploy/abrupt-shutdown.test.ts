import {
  BEHIND_DASH,
  nodeService,
  onSigterm,
  UNDER_TINI,
} from '../../../test/support/node-service.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { abruptShutdown } from './abrupt-shutdown.ts';

const EXITS = onSigterm('process.exit(0);');
const CLOSES = onSigterm('server.close(() => process.exit(0));');

testRule(abruptShutdown, {
  fires: {
    'an exit at once': {
      yaml: nodeService(EXITS),
      severity: 'warning',
      says: 'exits in the middle of its requests',
      at: 'process.exit',
      affects: ['Deployment/web'],
    },
    'an exit that does not wait for close()': {
      yaml: nodeService(onSigterm('server.close(); process.exit(0);')),
      severity: 'warning',
    },
    'an exit after a preStop sleep, which open connections outlive': {
      yaml: nodeService(EXITS, { container: 'lifecycle: {preStop: {sleep: {seconds: 5}}}' }),
      severity: 'warning',
    },
    'close() with connections that are tracked, but not told': {
      yaml: nodeService(`server.on('connection', track); ${CLOSES}`),
      severity: 'advice',
      says: 'closes kept-alive connections without notice',
    },
    'no handler under tini': {
      yaml: nodeService('', UNDER_TINI),
      severity: 'advice',
      says: 'has no handler',
    },
  },
  passes: {
    'Connection: close': nodeService(
      `server.on('request', (_, reply) => stopping && reply.setHeader('Connection', 'close')); ${CLOSES}`,
    ),
    "an exit after a framework's own close": nodeService(
      onSigterm('await app.close(); process.exit(0);'),
    ),
    'an exit only when nothing is in flight': nodeService(
      onSigterm('draining = true; if (active > 0) return; process.exit(0);'),
    ),
    'close() beside a library': nodeService(`require('stoppable')(server); ${CLOSES}`),
    'a hook that may drain it first': nodeService(EXITS, {
      container: 'lifecycle: {preStop: {httpGet: {path: /drain, port: 8080}}}',
    }),
    'a signal that never arrives': nodeService(EXITS, BEHIND_DASH),
    'no handler as PID 1': nodeService(''),
    'a handler that only logs under tini': nodeService(onSigterm('console.log(1);'), UNDER_TINI),
    'a worker that takes no requests': nodeService(`# worker.js\n${EXITS}`, {
      container: 'command: [node, worker.js]',
    }),
  },
});
