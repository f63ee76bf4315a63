import { testRule } from '../../../test/support/rule-tester.ts';
import { prestopBinaryMissing } from './prestop-binary-missing.ts';

const hooked = (hook: string, dockerfile: string, container = '') => `
  kind: Deployment
  spec: {template: {spec: {containers: [{name: web, lifecycle: {preStop: ${hook}}, ${container}}]}}}
  # Dockerfile
  FROM golang AS build
  ${dockerfile.replaceAll('\n', '\n  ')}
  COPY --from=build /out/shop /shop
  ENTRYPOINT ["/shop"]`;

const SLEEP = '{exec: {command: [sleep, "5"]}}';
const SH = '{exec: {command: [/bin/sh, -c, sleep 5]}}';
const BASH = '{exec: {command: [/bin/bash, -c, sleep 5]}}';
const SCRIPT = '{exec: {command: [/stop.sh]}}';
const DISTROLESS = 'FROM gcr.io/distroless/static-debian12';

testRule(prestopBinaryMissing, {
  fires: {
    'sleep in scratch': {
      yaml: hooked(SLEEP, 'FROM scratch'),
      severity: 'warning',
      says: ['has no sleep', 'use sleep: {seconds: 5}'],
    },
    'a shell in distroless': {
      yaml: hooked(SH, `${DISTROLESS}:nonroot`),
      severity: 'warning',
      says: 'has no sh',
    },
    'a script with no shell to run it': { yaml: hooked(SCRIPT, DISTROLESS), severity: 'warning' },
    'bash in Alpine': {
      yaml: hooked(BASH, 'FROM alpine\nRUN apk add curl'),
      severity: 'warning',
      says: 'has no bash',
    },
    'a cluster without the native sleep': {
      yaml: hooked(SLEEP, 'FROM scratch'),
      kubeVersion: 28,
      severity: 'warning',
      says: 'copy sleep into the image',
    },
  },
  passes: {
    'the native sleep': hooked('{sleep: {seconds: 5}}', 'FROM scratch'),
    'a request': hooked('{httpGet: {path: /drain, port: 8080}}', 'FROM scratch'),
    'the program itself': hooked('{exec: {command: [/shop, drain]}}', 'FROM scratch'),
    'a debug variant': hooked(SLEEP, `${DISTROLESS}:debug-nonroot`),
    'a variant that the build chooses': hooked(SLEEP, `ARG V\n${DISTROLESS}:$V`),
    'a base that we do not know': hooked(SH, 'FROM example.com/base'),
    'sleep from BusyBox': hooked(SLEEP, `${DISTROLESS}\nCOPY --from=busybox /bin/sleep /bin/sleep`),
    'all of BusyBox': hooked(SH, `${DISTROLESS}\nCOPY --from=busybox /bin /bin`),
    'a downloaded sleep': hooked(SLEEP, 'FROM scratch\nADD https://example.com/sleep /bin/'),
    'a system from an archive': hooked(SH, 'FROM scratch\nADD rootfs.tar.xz /'),
    'a flattened stage': hooked(SH, 'FROM scratch\nCOPY --from=build / /'),
    'a mounted sleep': hooked(
      '{exec: {command: [/tools/sleep, "5"]}}',
      'FROM scratch',
      'volumeMounts: [{name: tools, mountPath: /tools}]',
    ),
    'a script with a shell copied in': hooked(
      SCRIPT,
      `${DISTROLESS}\nCOPY --from=build /bin/bash /bin/bash`,
    ),
    'sh in Alpine': hooked(SH, 'FROM alpine'),
    'bash added to Alpine': hooked(
      BASH,
      'FROM alpine\nRUN apk -X http://mirror --no-cache add bash=5.2-r0',
    ),
    'packages from a list': hooked(BASH, 'FROM alpine\nRUN apk add $(cat /packages)'),
    "another publisher's Alpine": hooked(BASH, 'FROM example.com/base:alpine'),
  },
});
