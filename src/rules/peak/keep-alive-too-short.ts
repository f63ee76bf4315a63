import { type Change, rewrite, set } from '../../base/change.ts';
import { Field } from '../../base/field.ts';
import { applyEdits, type TextEdit } from '../../base/text-edit.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Front } from '../../kube/fronts/front.ts';
import { titleOf } from '../../kube/objects/object.ts';
import { containersBehind } from '../../kube/objects/service.ts';
import type { Container } from '../../kube/pods/container.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import type { ServerSetting } from '../../servers/server.ts';
import { imageMarks, runsOwnImage, subjectOf } from '../containers.ts';
import { defineRule, mark } from '../rule.ts';

const MARGIN_SECONDS = 5;

export const keepAliveTooShort = defineRule({
  id: 'keep-alive-too-short',
  operation: 'peak',
  stake: 'requests',
  scope: 'serving',
  needs: ['services', 'fronts', 'ports', 'image', 'source'],
  mightFire: (workload, unit) =>
    unit.inventory.hasRoutes &&
    (runsOwnImage(workload, unit) ||
      unit.images.programsOf(workload.pod).some(({ reader }) => reader?.role === 'proxy')),
  severities: ['warning'],
  what: "A server closes idle connections sooner than the proxy in front of it does. The proxies are ingress-nginx, Traefik, an AWS ALB and Google's load balancers.",
  why: 'The proxy keeps connections to reuse them. When the server closes one just as the proxy sends a request on it, that request gets a 502. It is most frequent when traffic comes in bursts, which wake many idle connections at once.',
  example: `
  kind: Deployment
  ---
  kind: Service
  ---
  kind: Ingress
  spec: {ingressClassName: nginx}
  # Dockerfile
  FROM node:22-slim
  COPY server.js .
  CMD ["node", "server.js"]
  # server.js
  const server = require('node:http').createServer().listen(8080);
+ server.keepAliveTimeout = 65_000;`,
  fix: {
    safety: 'unsafe',
    note: 'The proxy must always be the one to close an idle connection. The server then holds more connections, and a worker for each if it has no event loop. Only a number that is written out is raised.',
  },

  *check({ inventory, images }) {
    for (const inspected of images.all) {
      const { workload, container, programs } = inspected;
      if (!workload?.isLongRunning || !container) continue;
      // A proxy in the container takes the connections, and the server behind it never sees them.
      const proxies = programs.filter(({ reader }) => reader?.role === 'proxy');
      const keepAlive = (proxies.length > 0 ? proxies : programs)
        .map(({ facts }) => facts?.keepAliveSeconds)
        .find((each) => each !== undefined);
      // A server that keeps no connection says so in each answer, so none is reused.
      if (!keepAlive || keepAlive.value <= 0) continue;
      const [front] = frontsReaching(container, workload, inventory).toSorted(
        (a, b) => (b.idleSeconds ?? 0) - (a.idleSeconds ?? 0),
      );
      if (front?.idleSeconds === undefined || keepAlive.value >= front.idleSeconds) continue;
      const seconds = front.idleSeconds + MARGIN_SECONDS;
      const help = `raise ${keepAlive.name} to ${seconds} s`;
      yield {
        severity: 'warning',
        object: inspected.object,
        message: `Requests to ${subjectOf(inspected)} can get a 502, since it closes idle connections that ${front.name} still reuses.`,
        marks: [
          mark(
            keepAlive.at,
            `closes them after ${keepAlive.value} s${keepAlive.isDefault ? ', by default' : ''}`,
          ),
          mark(front.field, `${titleOf(front.object)} keeps them for ${front.idleSeconds} s`),
          ...imageMarks(inspected),
        ],
        help,
        fix: { summary: help, changes: changesToRaise(keepAlive, seconds) },
      };
    }
  },
});

function changesToRaise({ at, value, isDefault }: ServerSetting, seconds: number): Change[] {
  if (isDefault) return [];
  if (at instanceof Field) {
    const written = at.text() ?? '';
    const edit = editOfNumber(written, value, seconds);
    return edit ? [set(at, applyEdits(written, [edit]))] : [];
  }
  return [
    rewrite(at, (text, { start, end }) => {
      const edit = editOfNumber(text.slice(start, end), value, seconds);
      return edit && { ...edit, start: start + edit.start, end: start + edit.end };
    }),
  ];
}

/** Replaces the one number in a text that says `from` seconds, and keeps its unit: seconds or milliseconds. */
function editOfNumber(text: string, from: number, to: number): TextEdit | undefined {
  const [edit, another] = [...text.matchAll(/(?<![\w.:])\d[\d_]*(?![\d.])/g)].flatMap((match) => {
    const scale = Number(match[0].replaceAll('_', '')) / from;
    if (scale !== 1 && scale !== 1000) return [];
    return { start: match.index, end: match.index + match[0].length, text: String(to * scale) };
  });
  return another ? undefined : edit;
}

/** Returns the fronts whose own connections end at a container. */
function frontsReaching(container: Container, workload: Workload, inventory: Inventory): Front[] {
  const { pod } = workload;
  if (inventory.meshOf(workload)) return [];
  return inventory.trafficServicesOf(workload).flatMap((service) =>
    inventory.frontsOfService(service).filter((front) => {
      const ports = service.ports.filter(
        ({ name, port }) => front.port === undefined || front.port === name || front.port === port,
      );
      const [reached, ...others] = containersBehind([{ ...service, ports }], pod);
      return reached === container && others.length === 0;
    }),
  );
}
