import { app, nodes, pools, tolerating, unit } from '../../../test/support/placed.ts';
import { testRule } from '../../../test/support/rule-tester.ts';
import { noisyNeighbours } from './noisy-neighbours.ts';

const ONE_POOL = pools('name: general');
const TWO_POOLS = pools(
  'name: general',
  'name: infra, labels: {pool: infra}, taints: [infra:NoSchedule]',
);
const IN_INFRA = `nodeSelector: {pool: infra}, ${tolerating('infra')}`;
const INGRESS = app(2, '', { name: 'ingress-nginx-controller' });

testRule(noisyNeighbours, {
  fires: {
    'ingress beside an application': {
      yaml: unit(INGRESS, app(2)) + ONE_POOL,
      severity: 'advice',
      says: 'competes for its nodes with Deployment web',
      affects: ['Deployment/ingress-nginx-controller'],
    },
    'ingress as a DaemonSet, on real nodes': {
      yaml: unit(nodes(2), app(0, '', { name: 'traefik', kind: 'DaemonSet' }), app(2)),
      severity: 'advice',
    },
    'monitoring, known by its image': {
      yaml:
        unit(
          app(1, 'containers: [{name: server, image: quay.io/prometheus/prometheus:v3}]', {
            name: 'metrics',
          }),
          app(2),
        ) + ONE_POOL,
      severity: 'advice',
      says: 'give monitoring a tainted pool',
    },
    'ingress and monitoring in one pool': {
      yaml:
        unit(app(2, IN_INFRA, { name: 'traefik' }), app(1, IN_INFRA, { name: 'prometheus' })) +
        TWO_POOLS,
      severity: ['advice', 'advice'],
    },
  },
  passes: {
    'no nodes known': unit(INGRESS, app(2)),
    'a pool of its own': unit(app(2, IN_INFRA, { name: 'traefik' }), app(2)) + TWO_POOLS,
    'applications alone': unit(app(2), app(2, '', { name: 'api' })) + ONE_POOL,
    'add-ons alone':
      unit(INGRESS, app(2, '', { name: 'coredns', metadata: 'namespace: kube-system' })) + ONE_POOL,
    'a Job, a DaemonSet and a workload scaled to zero':
      unit(INGRESS, 'kind: Job', 'kind: DaemonSet', app(0)) + ONE_POOL,
  },
});
