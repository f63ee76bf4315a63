// Runs the built command inside a cluster, behind a kubectl and a helm that can kill it after any change.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { fieldOf } from '../../src/base/field.ts';
import { readLabels } from '../../src/kube/objects/labels.ts';
import { readLabelSelector, readSelector, selects } from '../../src/kube/objects/selector.ts';
import type { Cluster } from './cluster.ts';
import { project } from './project.ts';
import { IS_WHOLE } from './sample.ts';

export const BIN = resolve('dist/cli/bin.js');
export const IMAGE = 'lab.local/service:1';

/** Retires each connection, and listens until no new one can come. */
const serverFor = (delayMs) => `
  const server = require('node:http').createServer((request, response) => response.end('ok')).listen(8080);
  process.on('SIGTERM', () => {
    server.prependListener('request', (request, response) => response.setHeader('Connection', 'close'));
    setTimeout(() => process.exit(), ${delayMs});
  });`;

export const containerOf = (delayMs = 0) => ({
  name: 'web',
  image: IMAGE,
  imagePullPolicy: 'Never',
  command: ['node', '-e', serverFor(delayMs)],
  ports: [{ name: 'http', containerPort: 8080 }],
  readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 10 },
});

const WRAPPER = `#!/bin/sh
folder=$(dirname "$0")
PATH=\${PATH#*:}
$(basename "$0") "$@" || exit
case " $* " in
  *--dry-run*) ;;
  *" create "* | *" patch "* | *" delete "* | *" upgrade "* | *" uninstall "* | *" rollback "*)
    echo "$*" | head -n 1 >>"$folder/changes"
    kubectl --namespace "$NAMESPACE" get pods,services,pdb --output json | tr -d '\\n' >>"$folder/states"
    echo >>"$folder/states"
    if [ "$(wc -l <"$folder/changes")" = "$KILL_AFTER" ]; then kill -KILL $PPID; fi ;;
esac`;

/** @param killAfter The number of the change after which the command is killed. */
export async function migrateIn(
  cluster: Cluster,
  namespace: string,
  args: string[],
  { killAfter = 0, path = '' } = {},
) {
  const folder = project({ kubectl: WRAPPER, helm: WRAPPER });
  for (const program of ['kubectl', 'helm']) chmodSync(join(folder, program), 0o755);
  const script = `PATH=${folder}:${path}$PATH NAMESPACE=${namespace} KILL_AFTER=${killAfter} "$@"`;
  const command = [
    process.execPath,
    BIN,
    'migrate',
    '--namespace',
    namespace,
    '--format',
    'json',
    '--timeout',
    '90',
    ...args,
  ];
  const run = await cluster.exec(['sh', '-c', script, 'sh', ...command]);
  const linesOf = (name) =>
    existsSync(join(folder, name))
      ? readFileSync(join(folder, name), 'utf8').trim().split('\n')
      : [];
  for (const [index, state] of linesOf('states').entries())
    expect(uncoveredIn(JSON.parse(state).items), `after ${linesOf('changes')[index]}`).toEqual([]);
  const result = run.stdout === '' ? undefined : JSON.parse(run.stdout);
  return {
    ...run,
    result,
    outcome: result?.outcome ?? run.stderr,
    story: `${run.stderr}${result?.reason ?? ''}`,
    changes: linesOf('changes'),
  };
}

/** The pods that a Service sends to, and that are not under exactly one budget. */
function uncoveredIn(objects: any[]) {
  const selecting = (kind, read, pod) =>
    objects.filter(
      (each) =>
        each.kind === kind &&
        selects(read(fieldOf(each.spec.selector)), readLabels(fieldOf(pod.metadata.labels))),
    ).length;
  return objects
    .filter(
      ({ kind, metadata, spec, status }) =>
        kind === 'Pod' &&
        !metadata.deletionTimestamp &&
        spec.restartPolicy === 'Always' &&
        status.conditions?.some((each) => each.type === 'Ready' && each.status === 'True'),
    )
    .filter(
      (pod) =>
        selecting('Service', readLabelSelector, pod) > 0 &&
        selecting('PodDisruptionBudget', readSelector, pod) !== 1,
    )
    .map(({ metadata }) => metadata.name);
}

/** Pairs of a number of changes and the flag that follows the kill. */
export function killPoints(total: number, sample: [number, string]): [number, string][] {
  if (!IS_WHOLE) return [sample];
  const points = Array.from({ length: total }, (_, index) => index + 1);
  return ['--apply', '--rollback'].flatMap((flag) => points.map((point) => [point, flag]));
}
