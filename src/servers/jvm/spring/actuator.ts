import { posix } from 'node:path';
import { isKnown } from '../../../container/text.ts';
import type { Cause, HealthCheck } from '../../health.ts';
import type { HttpRequest } from '../../http-proxy.ts';
import { artifactIn } from '../build/build.ts';
import { isAtLeast, serverPortOf, type SpringApplication } from './application.ts';

export const ACTUATOR = /:spring-boot-(starter-)?actuator$/;
const PROBE_GROUPS = new Set(['liveness', 'readiness']);
/** The indicators that Spring Boot adds by itself, and the starters that bring them. */
const INDICATORS: readonly (readonly [id: string, title: string, starter: RegExp])[] = [
  ['db', 'the database', /:(spring-boot-starter-(data-jpa|(data-)?jdbc|jooq)|mybatis.*-starter)$/],
  ['r2dbc', 'the database', /:spring-boot-starter-data-r2dbc$/],
  ['mongo', 'MongoDB', /:spring-boot-starter-data-mongodb/],
  ['redis', 'Redis', /:spring-boot-starter-data-redis/],
  ['rabbit', 'RabbitMQ', /:spring-boot-starter-amqp$/],
  ['cassandra', 'Cassandra', /:spring-boot-starter-data-cassandra/],
  ['elasticsearch', 'Elasticsearch', /:spring-boot-starter-data-elasticsearch$/],
  ['mail', 'the mail server', /:spring-boot-starter-mail$/],
];

export function managementPortOf(application: SpringApplication): number {
  const port = application.settings.get('management.server.port');
  return port ? Number(port.value) : serverPortOf(application);
}

/** Returns what the actuator checks for a request, or undefined if it is not the actuator's or we cannot tell. */
export function healthCheckAt(
  application: SpringApplication,
  { port, path }: HttpRequest,
): HealthCheck | undefined {
  const { settings, build } = application;
  if (!artifactIn(build, ACTUATOR) || settings.unseen || !isAtLeast(application, 2, 0))
    return undefined;
  const [serverPort, managementPort] = [serverPortOf(application), managementPortOf(application)];
  const root = healthPathOf(application, managementPort !== serverPort);
  if (!isKnown(root) || !managementPort || ![serverPort, managementPort].includes(port))
    return undefined;
  const asked = path.replace(/\/?(\?.*)?$/s, '');
  const hasProbes =
    isAtLeast(application, 2, 3) &&
    !settings.is('management.endpoint.health.probes.enabled', 'false');
  const alias = { '/livez': 'liveness', '/readyz': 'readiness' }[asked];
  if (alias && settings.is('management.endpoint.health.probes.add-additional-paths', 'true'))
    return { isServed: port === serverPort, dependencies: dependenciesOf(application, alias) };
  if (asked !== root && posix.dirname(asked) !== root) return undefined;

  const group = asked === root ? undefined : posix.basename(asked);
  const isProbe = PROBE_GROUPS.has(group ?? '');
  const isDeclared =
    settings.get(`management.endpoint.health.group.${group}.include`) !== undefined;
  if (group !== undefined && !isProbe && !isDeclared) return undefined;
  const exposed = settings.list('management.endpoints.web.exposure.include');
  const isExposed =
    exposed.length === 0 || exposed.some((id) => /^(health|\*)$/.test(id) || !isKnown(id));
  const isServed = port === managementPort && isExposed && (!isProbe || hasProbes || isDeclared);
  if (!isServed) return settings.isOpen ? undefined : { isServed, dependencies: [] };
  const livenessPath = hasProbes ? `${root}/liveness` : undefined;
  return { isServed, dependencies: dependenciesOf(application, group), livenessPath };
}

function healthPathOf({ settings }: SpringApplication, hasOwnPort: boolean): string {
  const prefix = hasOwnPort
    ? settings.get('management.server.base-path')
    : (settings.get('server.servlet.context-path') ?? settings.get('spring.webflux.base-path'));
  return posix.join(
    '/',
    prefix?.value ?? '',
    settings.get('management.endpoints.web.base-path')?.value ?? 'actuator',
    settings.get('management.endpoints.web.path-mapping.health')?.value ?? 'health',
  );
}

/** The endpoint itself asks every indicator, and a group only those that it includes. */
function dependenciesOf(application: SpringApplication, group: string | undefined): Cause[] {
  const { settings, build } = application;
  const prefix = `management.endpoint.health.group.${group}`;
  const included = group === undefined ? ['*'] : settings.list(`${prefix}.include`);
  return INDICATORS.flatMap(([id, title, starter]) => {
    const artifact = artifactIn(build, starter);
    // Spring Boot 4 renamed the switch of this indicator, but not the indicator.
    const key = id === 'mongo' && isAtLeast(application, 4, 0) ? 'mongodb' : id;
    const enabled =
      settings.get(`management.health.${key}.enabled`) ??
      settings.get('management.health.defaults.enabled');
    const isAsked =
      (included.includes('*') || included.includes(id)) &&
      !settings.list(`${prefix}.exclude`).includes(id) &&
      (enabled?.value ?? 'true') === 'true';
    return artifact && isAsked
      ? { title, at: (settings.get(`${prefix}.include`) ?? artifact).at }
      : [];
  });
}
