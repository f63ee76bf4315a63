import { testRule } from '../../../test/support/rule-tester.ts';
import { signalNotDelivered } from './signal-not-delivered.ts';

const served = (base: string, command: string, files = '', container = '') => `
  kind: Deployment
  spec: {template: {spec: {containers: [{name: web, ${container}}]}}}
  ---
  kind: Service
  # Dockerfile
  FROM ${base}
  WORKDIR /app
  COPY . .
  ${command}
  # server.js
  require('node:http').createServer().listen(8080);
  # package.json
  {"scripts": {"start": "node server.js"}}
  ${files}`;
const NPM = 'CMD ["npm", "start"]';

testRule(signalNotDelivered, {
  fires: {
    'the shell form on Debian': {
      yaml: served('node:22', 'CMD node server.js'),
      severity: 'error',
      says: ['node never gets SIGTERM, and is killed after 30 s', 'its /bin/sh is dash'],
      at: 'CMD node server.js',
    },
    'npm on Debian': {
      yaml: served('node:22-slim', NPM),
      severity: 'error',
      says: 'killed without ever getting SIGTERM',
      at: '"start"',
    },
    'a base whose shell is not known': {
      yaml: served('example.com/base:1', 'CMD node server.js'),
      severity: 'warning',
      says: 'if /bin/sh is dash',
    },
  },
  passes: {
    'the shell form on Alpine': served('node:22-alpine', 'CMD node server.js'),
    'npm on Alpine': served('node:22-alpine', NPM),
    "a manifest's own command": served('node:22', NPM, '', 'command: [node, server.js]'),
  },
});
