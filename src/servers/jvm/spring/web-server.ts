import { wholeNumber } from '../../../container/text.ts';
import type { ServerSetting } from '../../server.ts';
import type { WorkerPool } from '../../worker-pool.ts';
import { artifactIn } from '../build/build.ts';
import { durationIn } from '../settings/settings.ts';
import { ACTUATOR, managementPortOf } from './actuator.ts';
import { serverPortOf, type SpringApplication } from './application.ts';

/** The settings that end an idle connection, of which the first that is set counts. */
const IDLE_TIMEOUTS = {
  tomcat: ['server.tomcat.keep-alive-timeout', 'server.tomcat.connection-timeout'],
  jetty: ['server.jetty.connection-idle-timeout'],
  undertow: ['server.undertow.no-request-timeout'],
  netty: ['server.netty.idle-timeout'],
} as const;
const TOMCAT_IDLE_SECONDS = 60;
const TOMCAT_THREADS = 200;

function webServerOf({ build }: SpringApplication): keyof typeof IDLE_TIMEOUTS {
  if (artifactIn(build, /:spring-boot-starter-jetty$/)) return 'jetty';
  if (artifactIn(build, /:spring-boot-starter-undertow$/)) return 'undertow';
  if (artifactIn(build, /:spring-boot-starter-(web(mvc)?|tomcat)$/)) return 'tomcat';
  return artifactIn(build, /:spring-(boot-starter-webflux|cloud-starter-gateway(?!.*mvc))/)
    ? 'netty'
    : 'tomcat';
}

export function keepAliveOf(application: SpringApplication): ServerSetting | undefined {
  const { settings, launch, build, sources } = application;
  if (settings.unseen) return undefined;
  const server = webServerOf(application);
  const names: readonly string[] = IDLE_TIMEOUTS[server];
  const name = names.find((each) => settings.get(each));
  if (name !== undefined) {
    const seconds = durationIn(settings.get(name), 'ms');
    return seconds?.value ? { ...seconds, name, isDefault: false } : undefined;
  }
  const mayBeSet =
    settings.isOpen ||
    sources.mentioning(/[kK]eepAliveTimeout|TomcatConnectorCustomizer/).length > 0;
  return server === 'tomcat' && build && !mayBeSet
    ? { value: TOMCAT_IDLE_SECONDS, at: launch.at, name: IDLE_TIMEOUTS.tomcat[0], isDefault: true }
    : undefined;
}

/** Tomcat's threads count as a pool only where they were cut down, since its default seldom fills. */
export function threadPoolsOf(application: SpringApplication): WorkerPool[] {
  const { settings, build } = application;
  const workers = wholeNumber(
    settings.get('server.tomcat.threads.max') ?? settings.get('server.tomcat.max-threads'),
  );
  const isBounded =
    webServerOf(application) === 'tomcat' && !settings.is('spring.threads.virtual.enabled', 'true');
  if (!workers || workers.value >= TOMCAT_THREADS || !isBounded || settings.unseen) return [];
  const [port, managementPort] = [serverPortOf(application), managementPortOf(application)];
  return [
    {
      title: "Tomcat's thread pool",
      at: workers.at,
      addresses: [port ? `:${port}` : undefined],
      statusAddresses: managementPort === port ? [] : [`:${managementPort}`],
      speaksHttp: true,
      workers,
      hasMetrics: artifactIn(build, ACTUATOR) !== undefined,
      probeRemedy: {
        help: "set management.server.port, which has threads of its own, and probe the actuator's liveness path there",
        fix: () => undefined,
      },
    },
  ];
}
