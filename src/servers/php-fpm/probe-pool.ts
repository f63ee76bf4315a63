import { type Change, set } from '../../base/change.ts';
import { type Container, setVariable } from '../../kube/pods/container.ts';
import { areSameCheck, type Probe } from '../../kube/pods/probe.ts';
import type { Remedy, SharedProbe } from '../worker-pool.ts';
import { addPool, type PhpFpmFiles } from './edit-settings.ts';

/** The paths that php-fpm answers by itself, without a script. */
interface OwnPaths {
  readonly ping: string | undefined;
  readonly status: string | undefined;
}

const POOL = 'probes';
const PROXY_PATH = '/php-fpm-alive';
const FIRST_PORT = 9001;

/**
 * Gives php-fpm a second pool of one worker, and sends the probes there. Unlike `pm.status_listen`,
 * which stops PHP 7 from starting, that works in every version.
 */
export function addProbePool(
  { pod, liveness, route, pools }: SharedProbe,
  { ping = '/ping', status }: OwnPaths,
  server: PhpFpmFiles,
): Remedy | undefined {
  if (pools.some(({ name }) => name === POOL)) return undefined;

  const taken = new Set([
    ...pools.flatMap(({ addresses, statusAddresses = [] }) => [...addresses, ...statusAddresses]),
    ...pod.containers.flatMap(({ ports }) => ports.map(({ number }) => `:${number}`)),
  ]);
  let port = FIRST_PORT;
  while (taken.has(`:${port}`)) port++;
  const address = `127.0.0.1:${port}`;

  const probeChanges = pod.containers.flatMap((container) =>
    [container.liveness, container.readiness].flatMap((probe) =>
      probe && areSameCheck(probe, liveness)
        ? retarget(container, probe, address, [ping, status])
        : [],
    ),
  );
  const pass = route.passes.at(-1);
  const isHttp = liveness.handler?.type === 'http';
  const pool = addPool(server, POOL, [
    'user = nobody',
    `listen = ${address}`,
    'pm = static',
    'pm.max_children = 1',
    'php_admin_value[memory_limit] = 16M',
    `ping.path = ${ping}`,
    ...(status === undefined || isHttp ? [] : [`pm.status_path = ${status}`]),
  ]);
  // A second proxy in front would need a route of its own.
  if (probeChanges.length === 0 || pool.length === 0 || route.passes.length !== Number(isHttp))
    return undefined;
  const routes = pass ? [pass.addFastCgiRoute({ path: PROXY_PATH, address, script: ping })] : [];
  return {
    summary: `answer the probes from a second pool of one worker, on ${address}`,
    changes: [...pool, ...routes, ...probeChanges],
    effect:
      'The probes then say nothing about the application, or about a main pool that is stuck. Only those that asked the same as the liveness probe were moved: a readiness probe that stays on the main pool fails in every pod at once at a peak. Roll out the settings and the manifest together.',
  };
}

/** @param served The paths that the new pool answers by itself. A probe may ask for no other. */
function retarget(
  container: Container,
  { field, handler }: Probe,
  address: string,
  served: readonly (string | undefined)[],
): Change[] {
  if (handler?.type === 'http') return [set(field.get('httpGet', 'path'), PROXY_PATH)];
  const words = field.get('exec', 'command').items();
  const line = words.map((word) => word.text()).join(' ');
  if (line.includes('php-fpm-healthcheck') && !line.includes('FCGI_CONNECT'))
    return [setVariable(container, 'FCGI_CONNECT', address)];
  const asked = /SCRIPT_NAME=["']?([^\s"']+)/.exec(line)?.[1];
  if (asked !== undefined && !served.includes(asked)) return [];
  return words.flatMap((word, index) => {
    const written = word.text() ?? '';
    const moved =
      words[index - 1]?.value === '-connect'
        ? address
        : written.replace(/(?<=-connect\s+|FCGI_CONNECT=)[^\s;]+/, address);
    return moved === written ? [] : set(word, moved);
  });
}
