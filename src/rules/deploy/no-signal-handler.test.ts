import {
  BEHIND_DASH,
  nodeService,
  onSigterm,
  UNDER_TINI,
} from '../../../test/support/node-service.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { noSignalHandler } from './no-signal-handler.ts';

testRule(noSignalHandler, {
  fires: {
    'Node as PID 1': {
      yaml: nodeService(''),
      severity: 'warning',
      says: ['Deployment web ignores SIGTERM', 'starts it as PID 1'],
      at: 'listen(8080)',
      affects: ['Deployment/web'],
    },
    'a handler for SIGINT alone': {
      yaml: nodeService("process.on('SIGINT', () => server.close()); // and SIGTERM?"),
      severity: 'warning',
    },
    'a handler that only logs, even under an init': {
      yaml: nodeService(onSigterm("console.log('stopping')"), UNDER_TINI),
      severity: 'warning',
      says: ['ignores SIGTERM', 'stops nothing'],
      at: 'process.on',
    },
    "the pod's shared processes": {
      yaml: nodeService('', { pod: 'shareProcessNamespace: true' }),
      severity: 'warning',
      says: 'dies of SIGTERM',
    },
    "the host's processes": {
      yaml: nodeService('', { pod: 'hostPID: true' }),
      severity: 'warning',
      says: 'dies of SIGTERM',
    },
    'a shell that keeps the signal from it': {
      yaml: nodeService('', BEHIND_DASH),
      severity: 'warning',
      says: 'would die',
    },
    'another stop signal': {
      yaml: nodeService(onSigterm('server.close()'), {
        start: 'STOPSIGNAL SIGQUIT\nCMD ["node", "server.js"]',
      }),
      severity: 'warning',
      says: 'ignores SIGQUIT',
    },
  },
  passes: {
    'a handler in an import': nodeService(`require('./stop');\n# stop.js\n${onSigterm('stop()')}`),
    'a known library': nodeService("require('@godaddy/terminus').createTerminus(server);"),
    'no handler under tini': nodeService('', UNDER_TINI),
    'no handler under dumb-init': nodeService('', {
      container: 'command: [dumb-init, node, server.js]',
    }),
    'a script that runs before the server': nodeService(
      `${onSigterm('server.close()')}\n# migrate.js\nmigrate();`,
      { start: 'CMD node migrate.js && exec node server.js' },
    ),
    'a Job': nodeService('', { kind: 'Job' }),
    'a hook that may stop it': nodeService('', {
      container: 'lifecycle: {preStop: {httpGet: {path: /quit, port: 8080}}}',
    }),
    'a syntax error': nodeService('if ('),
    'a missing import': nodeService("require('./generated');"),
    'a tool with no manifest':
      '# Dockerfile\nFROM node:22\nCOPY . .\nCMD ["node", "a.js"]\n# a.js\n1;',
  },
});
